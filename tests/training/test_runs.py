import errno
import json
import os
import re
import shutil
import signal
import time
from pathlib import Path

import pandas as pd
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training_kit import LEAGUE, QUICK, checkpoints, quick, weights

import agents
from agents import ppo
from agents.apps.cli.main import main
from agents.networks.mlp import MLP
from agents.training.folder import RunFolder, fresh_path

TINY = Path(__file__).parents[2] / "configs/tiny.yaml"


def logged(folder):
    events = EventAccumulator(str(folder)).Reload()
    return {tag: events.Scalars(tag) for tag in events.Tags()["scalars"]}


def overrides(settings):
    return [f"{key}={json.dumps(value)}" for key, value in settings.items()]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return ppo.train(ppo.Config.of(LEAGUE), tmp_path_factory.mktemp("unbroken")).folder


def test_the_tiny_config_learns_and_reports(tmp_path, capsys):
    folder = tmp_path / "run"
    settings = ["eval_opponents=[random, greedy]", "evaluations=2", "final_deals=300"]
    assert main(["train", "--config", str(TINY), "--out", str(folder), *settings]) == 0

    results = pd.read_csv(folder / "results.csv", index_col="opponent")
    assert (results.win_rate_low > 0.5).all()
    config = ppo.load_config(folder / "config.yaml")
    again = agents.evaluate(folder, "greedy", config.game_rules(), deals=300)
    assert results.win_rate["greedy"] == pytest.approx(again.win_rate)

    curve = pd.read_csv(folder / "evaluations.csv")
    assert curve.opponent.tolist() == ["random", "greedy"] * 3
    tuning = agents.evaluate(
        folder, "greedy", config.game_rules(), deals=config.eval_deals, tuning=True
    )
    assert curve.mean_score.iloc[-1] == pytest.approx(tuning.mean_score)

    tags = {"charts/SPS", "losses/approx_kl", "losses/value_loss", "win_rate/greedy", "time/update"}
    assert tags <= logged(folder).keys()
    assert json.loads((folder / "versions.json").read_text())["torch"] == torch.__version__
    printed = capsys.readouterr().out
    assert re.search(r"a second.*environment.*opponents.*inference.*update", printed, re.DOTALL)
    assert f"{again.win_rate:.1%}" in printed


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_resuming_ends_as_if_unbroken(unbroken, tmp_path, monkeypatch, number):
    handler = signal.getsignal(number)
    with monkeypatch.context() as patch:
        patch.setenv("SABOTAGE", f"0 {number}")
        settings = overrides(LEAGUE | {"checkpoint_seconds": 999})
        assert main(["train", "--out", str(tmp_path), *settings]) == 128 + number
    assert signal.getsignal(number) == handler
    assert not torch.equal(weights(tmp_path), weights(unbroken))
    assert len(checkpoints(tmp_path)) == 2

    assert main(["train", "--resume", str(tmp_path)]) == 0
    assert torch.equal(weights(tmp_path), weights(unbroken))
    curves = [
        pd.read_csv(f / "evaluations.csv").drop(columns="seconds") for f in (tmp_path, unbroken)
    ]
    pd.testing.assert_frame_equal(*curves)


def test_a_cut_off_checkpoint_is_named_and_the_one_before_serves(unbroken, tmp_path):
    ppo.train(ppo.Config.of(LEAGUE), tmp_path)
    before, last = checkpoints(tmp_path)
    last.write_bytes(last.read_bytes()[:5000])
    with pytest.raises(ValueError, match=f"{last.name} is cut off.*resume from {before.name}"):
        ppo.resume(tmp_path)
    last.unlink()
    time.sleep(1)  # TensorBoard orders its files by the second in their names.
    ppo.resume(tmp_path)
    assert torch.equal(weights(tmp_path), weights(unbroken))
    steps = [[event.step for event in logged(f)["charts/SPS"]] for f in (tmp_path, unbroken)]
    assert steps[0] == steps[1]


def test_a_run_killed_before_its_first_checkpoint_starts_over(unbroken, tmp_path):
    (tmp_path / "config.yaml").write_bytes((unbroken / "config.yaml").read_bytes())
    ppo.resume(tmp_path)
    assert torch.equal(weights(tmp_path), weights(unbroken))


def test_another_seed_is_another_run(unbroken, tmp_path):
    ppo.train(ppo.Config.of(LEAGUE | {"seed": 1}), tmp_path)
    assert not torch.equal(weights(tmp_path), weights(unbroken))


def test_a_full_disk_spares_the_last_checkpoint(tmp_path, monkeypatch, capsys):
    ppo.train(quick(steps=300), tmp_path)
    kept = {path: path.read_bytes() for path in [*checkpoints(tmp_path), tmp_path / "policy.pt"]}

    def fsync(descriptor):
        if os.fstat(descriptor).st_size > 10_000:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    assert main(["train", "--resume", str(tmp_path), "--steps", "600"]) == 2
    assert re.search(r"\nerror: .*No space left.*step-\d+.pt'\n$", capsys.readouterr().err)
    assert {path: path.read_bytes() for path in kept} == kept
    assert len(checkpoints(tmp_path)) == 2


@pytest.mark.parametrize("output", [0, 1], ids=["logits", "value"])
def test_numbers_that_are_not_finite_spare_the_last_checkpoint(tmp_path, monkeypatch, output):
    ppo.train(quick(steps=300), tmp_path)
    good, forward = weights(tmp_path), MLP.forward

    def spoiled(*arguments):
        outputs = list(forward(*arguments))
        outputs[output] = outputs[output] * torch.nan
        return outputs

    monkeypatch.setattr(MLP, "forward", spoiled)
    with pytest.raises(ValueError, match=r"not finite after step .* untouched"):
        ppo.resume(tmp_path, overrides=["steps=600"])
    assert torch.equal(weights(checkpoints(tmp_path)[-1]), good)
    assert torch.equal(weights(tmp_path), good)


@pytest.mark.parametrize("rate", ["1e30", "1e6"])
def test_ruined_weights_are_never_saved_and_the_advice_works(tmp_path, capsys, rate):
    settings = ["update_epochs=1", "num_minibatches=1", "checkpoint_seconds=0", "final_deals=0"]
    start = ["train", "--config", str(TINY), "--out", str(tmp_path), "--steps", "9000", *settings]
    assert main([*start, "evaluations=0", f"learning_rate={rate}"]) == 2
    assert f"step 0 is untouched: try --resume {tmp_path}" in capsys.readouterr().err
    assert weights(tmp_path).abs().max() < 10
    assert main(["train", "--resume", str(tmp_path), "learning_rate=1e-3"]) == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("reward: win", "reward: score"),
        ("seed: 0", "seed: 1"),
        ("num_games: 16", "num_games: 32"),
        ("opening_points: 9", "opening_points: 10"),
        ("greedy: 1.0", "greedy: 2.0"),
        ("optimiser: adam", "optimiser: muon"),
        ("all_seats: true", "all_seats: false"),
    ],
)
def test_an_edit_of_what_is_fixed_is_noticed(unbroken, tmp_path, old, new):
    path = shutil.copytree(unbroken, tmp_path / "run") / "config.yaml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=r"\w+ cannot change: .* Put that back"):
        ppo.resume(path.parent)


def test_other_edits_are_taken_and_a_cut_file_is_not(unbroken, tmp_path):
    path = shutil.copytree(unbroken, tmp_path / "run") / "config.yaml"
    text = path.read_text()
    for length in range(0, text.index("keep_checkpoints"), 7):
        path.write_text(text[:length])
        with pytest.raises(ValueError, match=r"config\.yaml"):
            ppo.resume(path.parent)
    path.write_text(text.replace("steps: 1500", "steps: 2000"))
    assert ppo.resume(path.parent).steps >= 2000


def test_a_run_from_before_checkpoints_held_settings_is_checked_as_far_as_can_be(tmp_path):
    path = shutil.copytree(Path(__file__).with_name("run-v1"), tmp_path / "run") / "config.yaml"
    path.write_text(re.sub(r"num_games: \d+", "num_games: 99", path.read_text()))
    with pytest.raises(ValueError, match=r"num_games cannot change: .* now has 99"):
        ppo.resume(path.parent)


def test_a_run_is_never_overwritten_changed_or_shared(unbroken, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="already holds"):
        ppo.train(quick(), unbroken)
    with pytest.raises(ValueError, match="seed cannot change"):
        ppo.resume(unbroken, overrides=["seed=9"])
    with (
        RunFolder(unbroken).locked(resuming=True),
        pytest.raises(ValueError, match="another run is using"),
    ):
        ppo.resume(unbroken)
    monkeypatch.chdir(tmp_path)
    assert len({ppo.train(quick(steps=1)).folder for _ in range(3)}) == 3


def test_an_agent_with_arguments_reaches_workers_logs_tables_and_a_resumed_run(tmp_path):
    name = "training_kit:Tuned(path='a=b/x.pt', k=3)"
    settings = overrides(QUICK | {"steps": 600, "evaluations": 1, "final_deals": 2, "processes": 2})
    named = [f"opponents.{name}=9", f"eval_opponents=[greedy, {name}]"]
    assert main(["train", "--out", str(tmp_path), *settings, *named]) == 0
    assert ppo.resume(tmp_path, overrides=["steps=900", "processes=1"]).steps >= 900
    assert {f"win_rate/{name}", f"return_against/{name}"} <= logged(tmp_path).keys()
    for table in "evaluations.csv", "results.csv":
        assert set(pd.read_csv(tmp_path / table).opponent) == {"greedy", name}


def test_a_budget_in_minutes_ends_and_can_be_extended(tmp_path):
    first = ppo.train(quick(steps=None, minutes=0.001), tmp_path)
    assert ppo.resume(tmp_path).steps == first.steps
    assert ppo.resume(tmp_path, overrides=[f"steps={first.steps + 1}"]).steps > first.steps


def test_runs_that_start_in_the_same_second_get_folders_of_their_own(monkeypatch):
    monkeypatch.setattr(time, "strftime", lambda _: "20270101-120000")
    assert len({fresh_path("tiny-v0") for _ in range(100)}) == 100  # before any has been made


def test_a_run_keeps_what_it_was_trained_with_change_by_change(tmp_path):
    first = ppo.train(quick(steps=300, final_deals=2), tmp_path).steps
    assert not (tmp_path / "changes.json").exists()
    with pytest.raises(ValueError, match="would not train with the new learning_rate"):
        ppo.resume(tmp_path, overrides=["learning_rate=1e-6"])
    assert ppo.load_config(tmp_path / "config.yaml").learning_rate == 3e-3

    second = ppo.resume(tmp_path, overrides=["steps=600", "learning_rate=1e-4"]).steps
    config = tmp_path / "config.yaml"
    config.write_text(config.read_text().replace("vf_coef: 0.5", "vf_coef: 0.25"))
    ppo.resume(tmp_path, overrides=["steps=900", "final_deals=0"])
    assert json.loads((tmp_path / "changes.json").read_text()) == [
        {
            "steps": first,
            "settings": {"steps": 600, "learning_rate": 1e-4},
            "before": {"steps": 300, "learning_rate": 3e-3},
        },
        {
            "steps": second,
            "settings": {"steps": 900, "final_deals": 0, "vf_coef": 0.25},
            "before": {"steps": 600, "final_deals": 2, "vf_coef": 0.5},
        },
    ]
    assert not (tmp_path / "results.csv").exists()  # which were of 600 steps


def test_a_setting_that_was_never_trained_with_is_not_kept(tmp_path):
    ppo.train(quick(steps=300), tmp_path)
    with pytest.raises(ValueError, match="with a lower learning rate"):
        ppo.resume(tmp_path, overrides=["steps=600", "learning_rate=1e30"])
    ppo.resume(tmp_path, overrides=["learning_rate=3e-3"])
    (change,) = json.loads((tmp_path / "changes.json").read_text())
    assert change["settings"] == {"steps": 600}


def test_with_no_closing_table_the_results_are_the_last_evaluation(tmp_path):
    (row,) = ppo.train(quick(steps=300, evaluations=2), tmp_path).results
    last = pd.read_csv(tmp_path / "evaluations.csv").iloc[-1]
    assert (row["steps"], row["standard"]) == (300, False)
    assert (row["win_rate"], row["mean_score"]) == pytest.approx((last.win_rate, last.mean_score))


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_full_disk_under_tensorboard_is_one_line(tmp_path, monkeypatch, capfd):
    def full(writer, data):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("tensorboard.summary.writer.record_writer.RecordWriter.write", full)
    assert main(["train", "--out", str(tmp_path), *overrides(QUICK)]) == 2
    printed = capfd.readouterr().err
    assert re.search(r"error: .*No space left.*\n$", printed) and "Traceback" not in printed

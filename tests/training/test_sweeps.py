import os
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest
import torch
import yaml
from scipy import stats
from training_kit import QUICK, quick, weights

import agents
from agents import ppo
from agents.apps.cli.main import main
from agents.curves import plot
from agents.methods import PPO
from agents.training.evaluator import Evaluator
from agents.training.folder import RunFolder

SMALL = QUICK | {"steps": 600, "evaluations": 2, "final_deals": 8, "checkpoint_seconds": 999}
SMALL |= {"learning_rate": 0.1}  # so that the seeds soon play differently
SEEDS = 4, 0, 2


def runs(folder):
    return [folder / f"seed-{seed}" for seed in SEEDS]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def meddle(monkeypatch, seed, deed):
    """Do the deed in that seed's second update."""
    iterate = PPO.iterate

    def meddled(learner, progress):
        if (learner.config.seed, learner.updates) == (seed, 1):
            deed()
        return iterate(learner, progress)

    monkeypatch.setattr(PPO, "iterate", meddled)


def terminate():
    os.kill(os.getpid(), signal.SIGTERM)


def crash():
    raise OSError("out of power")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return ppo.sweep(ppo.Config.of(SMALL), SEEDS, tmp_path_factory.mktemp("sweep"))


@pytest.fixture
def copy(unbroken, tmp_path):
    return shutil.copytree(unbroken.folder, tmp_path / "copy")


def test_a_seed_is_the_run_that_it_would_be_alone_and_unmeasured(unbroken, tmp_path):
    ppo.train(ppo.Config.of(SMALL | {"seed": 2, "evaluations": 0, "final_deals": 0}), tmp_path)
    assert [run.folder for run in unbroken.runs] == runs(unbroken.folder)
    same = [torch.equal(weights(run), weights(tmp_path)) for run in runs(unbroken.folder)]
    assert same == [False, False, True]


def test_curves_begin_at_step_0_and_lie_on_common_steps(unbroken):
    curves = [pd.read_csv(run / "evaluations.csv") for run in runs(unbroken.folder)]
    mean = pd.read_csv(unbroken.folder / "evaluations.csv")
    assert [curve.steps.tolist() for curve in (*curves, mean)] == [[0, 300, 600]] * 4
    trained = [curve.steps_trained.iloc[-1] for curve in curves]
    assert trained == [run.steps for run in unbroken.runs]
    assert len(set(trained)) > 1
    assert mean.mean_score.tolist() == pytest.approx(list(sum(c.mean_score for c in curves) / 3))


def test_it_closes_with_students_t_and_repeats_no_finished_seed(unbroken, copy, capsys):
    before = files(copy)
    assert ppo.resume(copy).results == unbroken.results
    assert files(copy) == before
    scores = [pd.read_csv(run / "results.csv").mean_score.item() for run in runs(copy)]
    assert len(set(scores)) == 3
    low, high = stats.ttest_1samp(scores, 0).confidence_interval()
    (row,) = pd.read_csv(copy / "results.csv").itertuples()
    assert (row.seeds, row.games) == (3, 16)
    assert (row.mean_score_low, row.mean_score_high) == pytest.approx((low, high))
    assert row.mean_score == pytest.approx(sum(scores) / 3)
    printed = capsys.readouterr().out
    assert f"({low:+.1f}, {high:+.1f})" in printed
    assert "Student's t over the seeds' figures" in printed


@pytest.mark.parametrize(("seed", "deed", "status"), [(0, terminate, 143), (4, crash, 2)])
def test_a_stopped_sweep_resumes_as_one(unbroken, tmp_path, capsys, seed, deed, status):
    (config := tmp_path / "small.yaml").write_text(yaml.safe_dump(SMALL))
    out = tmp_path / "sweep"
    with pytest.MonkeyPatch.context() as patch:
        meddle(patch, seed, deed)
        line = ["train", "--config", str(config), "--seeds", "4,0, 2", "--out", str(out)]
        assert main(line) == status
    assert (f"--resume {out}\n" in capsys.readouterr().out) == (deed is terminate)
    assert not (out / "seed-2").exists()
    assert plot(out).axes[0].lines[0].get_xdata()[0] == 0

    assert main(["train", "--resume", str(out)]) == 0
    for ours, theirs in zip(runs(out), runs(unbroken.folder), strict=True):
        assert torch.equal(weights(ours), weights(theirs))
    for table in "results.csv", "evaluations.csv":
        assert (out / table).read_text() == (unbroken.folder / table).read_text()


def test_a_signal_in_a_seeds_last_evaluation_stops_the_sweep(tmp_path, monkeypatch):
    examine, calls = Evaluator.evaluate, []

    def signalled(*arguments, **options):
        calls.append(None)
        if len(calls) == 2:
            terminate()
        return examine(*arguments, **options)

    monkeypatch.setattr(Evaluator, "evaluate", signalled)
    outcome = ppo.sweep(quick(steps=1, evaluations=1), [0, 1], tmp_path)
    assert (outcome.signal, len(outcome.runs)) == (signal.SIGTERM, 1)


def test_overrides_and_new_seeds_outlast_another_stop(copy):
    with pytest.MonkeyPatch.context() as patch:
        meddle(patch, 7, terminate)
        assert ppo.resume(copy, overrides=["steps=900"], seeds=[4, 7, 0, 2]).signal
    assert not list(copy.glob("*.csv"))  # which were of three seeds and 600 steps
    outcome = ppo.resume(copy)
    assert [run.steps >= 900 for run in outcome.runs] == [True] * 4
    assert outcome.results[0]["seeds"] == 4


def test_seeds_of_different_budgets_are_not_averaged(copy):
    with pytest.raises(ValueError, match=r"seed-4 has trained .* past this budget"):
        ppo.resume(copy, overrides=["steps=300"])
    ppo.resume(copy / "seed-0", overrides=["steps=900"])
    before = files(copy)
    with pytest.raises(ValueError, match=r"seed-0 has trained .* past this budget"):
        ppo.resume(copy)
    assert files(copy) == before
    assert min(run.steps for run in ppo.resume(copy, overrides=["steps=900"]).runs) >= 900


def test_seeds_of_different_settings_are_not_averaged(copy):
    before = files(copy)
    for more in [], ["steps=900"]:
        with pytest.raises(ValueError, match="learning_rate"):
            ppo.resume(copy, overrides=["learning_rate=1e-6", *more], seeds=[*SEEDS, 1])
    assert files(copy) == before


def test_nor_is_a_seed_that_was_resumed_alone_while_the_sweep_ran(tmp_path, monkeypatch):
    meddle(monkeypatch, 1, lambda: ppo.resume(tmp_path / "seed-0", overrides=["steps=900"]))
    with pytest.raises(ValueError, match="cannot be averaged, since they differ in steps"):
        ppo.sweep(quick(steps=300, final_deals=2), [0, 1], tmp_path)
    assert not (tmp_path / "results.csv").exists()


def test_with_no_closing_tables_the_last_evaluations_are_shown(tmp_path, capsys):
    config = quick(steps=None, minutes=0.001, evaluations=1)
    (row,) = ppo.sweep(config, [3], tmp_path).results
    last = pd.read_csv(tmp_path / "seed-3/evaluations.csv").iloc[-1]
    assert (row["seeds"], row["mean_score"]) == (1, pytest.approx(last.mean_score))
    assert ppo.resume(tmp_path).results[0]["mean_score"] == row["mean_score"]
    assert "at the last evaluation" in (printed := capsys.readouterr().out)
    assert "One seed gives no interval" in printed
    assert "nan" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--seeds 0-2", "as in 0,1,2"),
        ("--seeds=", "as in 0,1,2"),
        ("--seeds 1,2,1", "seed 1 is given twice"),
        (f"--seeds 1,{2**62}", "a seed must be a whole number"),
        ("--seeds 0,1 --seed 2", "one of --seed and --seeds"),
        ("--seeds 0,1 opponents=gredy network=mlp", "did you mean 'greedy'"),
        ("--seeds 0,1 --resume .", "no sweep in"),
    ],
)
def test_a_refused_sweep_writes_nothing(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(["train", "processes=1", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("seeds", [3, "0,1", [], [0.5], range(10**12)], ids=str)
def test_bad_seeds_in_python(tmp_path, seeds):
    with pytest.raises(ValueError, match="seed"):
        ppo.sweep(quick(), seeds, tmp_path)


def test_a_sweep_is_never_overwritten_changed_or_shared(copy):
    before = files(copy)
    for message, attempt in {
        "already holds sweep.yaml": lambda: ppo.train(quick(), copy),
        "already holds config.yaml": lambda: ppo.sweep(quick(), [0], copy / "seed-0"),
        "num_games cannot change": lambda: ppo.resume(copy, overrides=["num_games=32"]),
        "name one of its runs": lambda: agents.load(copy),
        "can only be added": lambda: ppo.resume(copy, seeds=[0, 2]),
        "did you mean": lambda: ppo.resume(copy, overrides=["eval_opponents=gredy"]),
    }.items():
        with pytest.raises(ValueError, match=message):
            attempt()
    with (
        RunFolder(copy).locked(resuming=True),
        pytest.raises(ValueError, match="another run is using"),
    ):
        ppo.resume(copy, overrides=["steps=900"])
    assert files(copy) == before

    text = (path := copy / "sweep.yaml").read_text()
    edits = {text.replace("num_games: 16", "num_games: 32"): "num_games cannot change"}
    for edited, message in (edits | dict.fromkeys([text[:-4], text[:-12]], "sweep.yaml")).items():
        path.write_text(edited)
        with pytest.raises(ValueError, match=message):
            ppo.resume(copy)


@pytest.mark.parametrize("name", ["run-v1", "run-v1-released"])
def test_a_run_of_the_first_release_resumes_and_plots(tmp_path, name):
    folder = shutil.copytree(Path(__file__).with_name(name), tmp_path / "run")
    ppo.resume(folder, overrides=["steps=600", "evaluations=2"])
    assert plot(folder).axes[0].lines[0].get_xdata().tolist() == [300, 600]

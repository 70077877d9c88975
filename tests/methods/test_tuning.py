"""examples/tune.py"""

import os
import shutil
import signal

import pytest
import yaml

import agents
from agents import ppo
from agents.methods import METHODS, PPO, RunConfig
from agents.training import report
from examples import tune

SMALL = "network=mlp network_options.width=8 num_games=16 update_epochs=1 processes=1"


def run(out, capsys, methods=("ppo",), trials=3, space=None, deals=5):
    tune.main("tiny-v0", [*methods], trials, 0.002, deals, space, SMALL.split(), out)
    printed = capsys.readouterr().out
    return printed[printed.rindex("# For agents/methods/tuned") :]


@pytest.fixture(autouse=True)
def no_closing_games(monkeypatch):
    monkeypatch.setattr(report, "conclude", lambda *_: None)


def test_every_method_has_a_space_of_its_own_keys():
    assert tune.SPACES.keys() == METHODS.keys()
    for task in "tiny-v0", "duel-v0":
        for method, space in tune.SPACES.items():
            config = ppo.load_config(base={"task": task, "method": method})
            for key, span in space.items():
                assert not tune.distribution(key, span, getattr(config, key)).single()


def test_a_stopped_study_ends_as_an_unbroken_one_and_prints_what_ran(tmp_path, capsys, monkeypatch):
    played, scorecard, iterate = [], agents.scorecard, PPO.iterate
    monkeypatch.setattr(agents, "scorecard", lambda *a, **k: played.append(k) or scorecard(*a, **k))
    printed = run(tmp_path / "unbroken", capsys)
    assert played == [{"tuning": True}] * 3 and not [*tmp_path.rglob("results.csv")]

    def stop_the_second(method, progress):
        if method.config.learning_rate != ppo.Config(task="tiny-v0").learning_rate:
            os.kill(os.getpid(), signal.SIGTERM)
        return iterate(method, progress)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="Stopped"):
        patch.setattr(PPO, "iterate", stop_the_second)
        run(tmp_path / "stopped", capsys)
    assert len(played) == 4
    assert run(tmp_path / "stopped", capsys) == printed and len(played) == 6
    with pytest.raises(ValueError, match="has other settings"):
        run(tmp_path / "stopped", capsys, deals=6)

    best = yaml.safe_load(printed)["ppo"]
    trials = [ppo.load_config(path) for path in (tmp_path / "stopped").rglob("config.yaml")]
    assert sum(best.items() <= trial.model_dump().items() for trial in trials) == 1
    tuned = shutil.copytree(RunConfig.tuned, tmp_path / "tuned")
    (tuned / "tiny-v0.yaml").write_text(printed)
    monkeypatch.setattr(RunConfig, "tuned", tuned)
    assert best.items() <= ppo.Config(task="tiny-v0").model_dump().items()


def test_a_users_method_needs_a_space_and_a_bad_draw_is_a_failed_trial(tmp_path, capsys):
    mine = ["agents.methods.dmc:DMC"]
    for space, message in (
        (None, "needs a space"),
        ("{eps: 2}", "no key"),
        ("{epsilon: 1}", "above"),
    ):
        with pytest.raises(ValueError, match=message):
            run(tmp_path, capsys, mine, space=space)
    printed = run(tmp_path, capsys, mine, trials=2, space="{epsilon: [2, 3, 4, 5, 6, 7]}")
    assert yaml.safe_load(printed) == {mine[0]: {"epsilon": 0.004}}
    assert not (tmp_path / "tiny-v0/DMC/trial-1").exists()

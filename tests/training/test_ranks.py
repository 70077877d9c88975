import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch
import training_kit
import yaml
from training_kit import LEAGUE, checkpoints, weights

from agents import ppo
from agents.ppo.algorithm import PPO
from agents.training import launch

TRAIN = Path(__file__).parents[2] / "train.py"
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
TWO_RANKS = LEAGUE | {"processes": 2, "keep_checkpoints": 99}


def python(folder, *arguments, **variables):
    """Returns only once the process and all that share its output have gone."""
    paths = [str(Path(training_kit.__file__).parent), str(TRAIN.parent)]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(paths)} | variables
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=300)


def torchrun(folder, *arguments):
    done = python(folder, *TORCHRUN, "--nproc-per-node=2", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("torchrun")
    (folder / "two.yaml").write_text(yaml.safe_dump(TWO_RANKS))
    torchrun(folder, training_kit.__file__, "--config", "two.yaml", "--out", "run")
    return folder / "run"


def test_torchrun_ranks_play_their_own_games_and_hold_equal_weights(unbroken):
    first, second = (torch.load(unbroken.parent / f"rank-{rank}.pt") for rank in (0, 1))
    torch.testing.assert_close(first["weights"], second["weights"], rtol=0, atol=0)
    assert not set(first["deals"]) & set(second["deals"])
    assert not torch.equal(weights(checkpoints(unbroken)[0]), weights(unbroken))


def test_torchrun_resumes(unbroken, tmp_path):
    folder = shutil.copytree(unbroken, tmp_path / "run")
    for path in [*checkpoints(folder)[5:], folder / "policy.pt"]:
        path.unlink()
    assert torchrun(tmp_path, TRAIN, "--resume", folder).count("Resuming") == 1
    assert torch.equal(weights(folder), weights(unbroken))


def test_kill_9_leaves_no_orphan_and_every_way_of_stopping_resumes(unbroken, tmp_path, monkeypatch):
    folder, config = tmp_path / "run", unbroken.parent / "two.yaml"
    killed = python(tmp_path, TRAIN, "--config", config, "--out", folder, SABOTAGE="0 9")
    assert killed.returncode == -signal.SIGKILL
    assert "Traceback" not in killed.stderr
    assert len(checkpoints(folder)) == 6

    for path in checkpoints(folder)[2:]:  # leaves room for another six rollouts
        path.unlink()
    with monkeypatch.context() as patch:
        patch.setenv("SABOTAGE", f"1 {signal.SIGTERM}")
        assert ppo.resume(folder).signal == signal.SIGTERM
    assert ppo.resume(folder).signal == 0
    assert torch.equal(weights(folder), weights(unbroken))
    assert not [child for child in psutil.Process().children() if "worker" in str(child.cmdline())]


def test_a_lost_worker_is_one_error_and_one_process_can_go_on(tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setenv("SABOTAGE", "1 9")
        with pytest.raises(OSError, match="lost touch with another training process"):
            ppo.train(ppo.Config.of(TWO_RANKS), tmp_path)
    assert ppo.resume(tmp_path, overrides=["processes=1"]).steps >= TWO_RANKS["steps"]
    assert "dealt anew" in capsys.readouterr().out


def test_a_method_in_the_running_script_is_told_that_workers_cannot_import_it(tmp_path):
    method = type("Mine", (PPO,), {"__module__": "__main__"})
    with pytest.raises(ValueError, match=r"cannot import Mine .* processes=1"):
        launch.train(method, training_kit.quick(processes=2), tmp_path)
    assert launch.train(method, training_kit.quick(steps=100), tmp_path).steps >= 100

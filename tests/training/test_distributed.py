import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
import torch
import training_kit
import yaml
from training_kit import LEAGUE, checkpoints, weights

from agents import ppo
from agents.training.distributed import with_workers

TRAIN = Path(__file__).parents[2] / "train.py"
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
TWO_RANKS = LEAGUE | {"processes": 2, "keep_checkpoints": 99}


def start(folder, *arguments, **variables):
    paths = [str(Path(training_kit.__file__).parent), str(TRAIN.parent)]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(paths)} | variables
    command, pipe = [sys.executable, *map(str, arguments)], subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, env=env, stdout=pipe, stderr=pipe, text=True)


def finish(process, seconds=300):
    """Returns only once the process and all that share its output have gone."""
    try:
        output = process.communicate(timeout=seconds)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, *output)


def python(folder, *arguments, **variables):
    return finish(start(folder, *arguments, **variables))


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


def test_torchrun_runs_a_sweep(unbroken, tmp_path):
    sweep = "--config", unbroken.parent / "two.yaml", "--seeds", "1,0", "--out", "sweep"
    assert torchrun(tmp_path, TRAIN, *sweep).count("Student's t") == 1
    assert torch.equal(weights(tmp_path / "sweep/seed-0"), weights(unbroken))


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
    assert not [child for child in psutil.Process().children() if "_work" in str(child.cmdline())]


def test_a_lost_worker_is_one_error_and_one_process_can_go_on(tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setenv("SABOTAGE", "1 9")
        with pytest.raises(OSError, match="lost touch with another training process"):
            ppo.train(ppo.Config.of(TWO_RANKS), tmp_path)
    assert ppo.resume(tmp_path, overrides=["processes=1"]).steps >= TWO_RANKS["steps"]
    assert "dealt anew" in capsys.readouterr().out


def test_two_nodes_with_a_folder_each_train_and_resume(unbroken, tmp_path):
    def on_two_nodes(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as free:
            meeting = ["--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"]
        launcher = ["-m", "torch.distributed.run", "--nnodes=2", "--nproc-per-node=1", *meeting]
        nodes = [
            start(folder, *launcher, f"--node-rank={rank}", TRAIN, *arguments)
            for rank, folder in enumerate((first, second))
        ]
        for done in list(map(finish, nodes)):
            assert done.returncode == 0, done.stderr
        assert torch.equal(weights(first / "run"), weights(unbroken))
        assert not any(second.iterdir())

    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir(), second.mkdir()
    on_two_nodes("--config", unbroken.parent / "two.yaml", "--out", "run")
    for path in [*checkpoints(first / "run")[5:], first / "run/policy.pt"]:
        path.unlink()
    on_two_nodes("--resume", "run")


@pytest.mark.skipif(sys.platform != "linux", reason="reads the names of threads from /proc")
def test_no_thread_of_gloo_outlives_a_run(unbroken):
    """One that is still at work when Python exits aborts the process, now and then."""
    for rank in 0, 1:
        names = (unbroken.parent / f"threads-{rank}.txt").read_text()
        assert "python" in names and "gloo" not in names


def test_a_rank_waits_out_anothers_long_evaluation(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "torch.distributed.distributed_c10d.default_pg_timeout", timedelta(seconds=2)
    )
    monkeypatch.setenv("SLEEP", "1 4")
    slow = {"eval_opponents": ["random", "training_kit:Sleeper"], "final_deals": 1, "steps": 1}
    assert len(ppo.train(training_kit.quick(processes=2, **slow), tmp_path).results) == 2


@pytest.mark.parametrize(
    ("hanging", "number"), [(0, signal.SIGTERM), (1, signal.SIGTERM), (1, signal.SIGINT)]
)
def test_a_second_signal_ends_a_run_whose_bot_hangs(tmp_path, hanging, number):
    settings = training_kit.QUICK | {"opponents": "training_kit:Sleeper", "processes": hanging + 1}
    (tmp_path / "hang.yaml").write_text(yaml.safe_dump(settings))
    run = start(tmp_path, TRAIN, "--config", "hang.yaml", "--out", "run", SLEEP=f"{hanging} 999")
    assert "asleep\n" in run.stdout
    run.send_signal(number)
    time.sleep(2.5)
    assert run.poll() is None
    run.send_signal(number)
    assert finish(run, seconds=60).returncode == 128 + number
    assert len(checkpoints(tmp_path / "run")) == 1


def test_no_thread_of_a_worker_waits_on_its_input():
    """On Windows that hangs later imports. So a worker's input is empty, and it must live on."""
    with with_workers(2, lambda ranks: ranks.gather(sys.stdin.read())) as ranks:
        assert ranks.gather("first") == ["first", ""]


def test_where_gloo_cannot_start_a_default_run_takes_one_process(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "absent0")
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    assert (
        ppo.train(training_kit.quick(processes=None, num_games=64, steps=100), tmp_path).steps
        >= 100
    )
    assert "Using 1 x cpu" in capsys.readouterr().out
    with pytest.raises(OSError, match="gloo cannot start, so use processes=1"):
        ppo.resume(tmp_path, overrides=["processes=2"])

    monkeypatch.delenv("GLOO_SOCKET_IFNAME")
    monkeypatch.setattr("agents.training.distributed._TIMEOUT", timedelta(seconds=60))
    assert ppo.resume(tmp_path, overrides=["processes=2", "steps=700"]).steps >= 700

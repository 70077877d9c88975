"""What a run takes of machines that this one is made to seem like."""

import os
import sys

import pytest
import torch

from agents import ppo
from agents.training import machine
from agents.training.machine import allowed_cores, choose_device, count_processes

BATCH = {"num_games": 1024, "rollout_steps": 8, "num_minibatches": 8}


@pytest.fixture
def workstation(monkeypatch):
    """16 cores, 64 GiB and one GPU."""
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    monkeypatch.setattr(machine, "_memory_bytes", lambda: 64 * 2**30)
    monkeypatch.setattr(machine, "can_start_workers", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "set_device", lambda index: None)
    for name in "SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE":
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("settings", "processes"),
    [
        ({}, 16),
        ({"processes": 3}, 3),
        ({"threads": 4}, 4),
        ({"threads": 32}, 1),
        ({"num_games": 128}, 4),
        ({"num_minibatches": 128}, 2),
        ({"device": "cuda"}, 4),
    ],
)
def test_a_run_takes_the_cores_that_its_batch_can_use(workstation, settings, processes):
    assert count_processes(ppo.Config(**BATCH | settings)) == processes


def test_it_keeps_to_slurms_cores_and_to_the_memory(workstation, monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "12")
    assert count_processes(ppo.Config(**BATCH)) == 12
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "6")
    assert count_processes(ppo.Config(**BATCH)) == 6
    monkeypatch.setattr(machine, "_memory_bytes", lambda: 3 * 2**30)
    assert count_processes(ppo.Config(**BATCH)) == 3


@pytest.mark.parametrize(
    ("slurm", "cgroup", "mebibytes"),
    [
        ({"MEM_PER_NODE": 300}, "max", 300),
        ({"MEM_PER_CPU": 50, "CPUS_ON_NODE": 4}, "max", 200),
        ({"MEM_PER_NODE": 0}, 100 * 2**20, 100),
    ],
)
def test_its_memory_is_what_slurm_or_a_container_allows(
    slurm, cgroup, mebibytes, tmp_path, monkeypatch
):
    (tmp_path / "limit").write_text(f"{cgroup}\n")
    monkeypatch.setattr(machine, "_MEMORY_LIMITS", [tmp_path / "absent", tmp_path / "limit"])
    for name in "MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE":
        monkeypatch.setenv(f"SLURM_{name}", str(slurm.get(name, "")))
    assert machine._memory_bytes() == mebibytes * 2**20


@pytest.mark.skipif(sys.platform != "linux", reason="sets the affinity")
def test_it_keeps_to_its_affinity():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert allowed_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_ranks_take_the_gpus_in_turn_and_only_if_asked(workstation, monkeypatch):
    assert choose_device("auto", 0).type == "cpu"
    assert [choose_device("cuda", rank).index for rank in range(4)] == [0, 0, 0, 0]
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert [choose_device("cuda", rank).index for rank in range(4)] == [0, 1, 0, 1]
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    with pytest.raises(ValueError, match="finds no GPU"):
        choose_device("cuda", 0)

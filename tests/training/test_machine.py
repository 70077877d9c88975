"""The choice of device, on a machine that is made to seem to have one GPU."""

import pytest
import torch
from training_kit import quick

from agents import ppo
from agents.training.distributed import Ranks
from agents.training.machine import choose_device, count_processes

LARGE = {"network_options": {"width": 512}}


@pytest.fixture
def one_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "set_device", lambda index: None)
    monkeypatch.setattr("os.sched_getaffinity", lambda process: range(8), raising=False)


def devices(**settings):
    """Each rank's choice, once it has heard from the others."""
    config, said = ppo.Config(**settings), {}
    size = count_processes(config)

    class Heard(Ranks):
        def gather(self, value):
            said[self.rank] = value
            return list(said.values())

    choose_device(config, Heard(size - 1, size))
    return [choose_device(config, Heard(rank, size)).type for rank in range(size)]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["cpu"] * 2),
        ({"processes": 4}, ["cpu"] * 4),
        (LARGE, ["cuda"]),
        (LARGE | {"processes": 2}, ["cpu"] * 2),
        (LARGE | {"device": "cpu"}, ["cpu"] * 2),
        ({"device": "cuda"}, ["cuda"]),
    ],
)
def test_auto_takes_a_gpu_where_it_can_and_where_it_pays(one_gpu, settings, expected):
    assert devices(**settings) == expected


def test_asking_for_more_gpus_than_there_are_is_refused(one_gpu):
    with pytest.raises(ValueError, match="finds 1 GPUs, and each process needs one"):
        devices(device="cuda", processes=2)


def test_a_run_of_two_processes_resumes_beside_one_gpu(tmp_path, monkeypatch, capsys):
    ppo.train(quick(device="auto", processes=2, steps=100), tmp_path)
    monkeypatch.setattr("agents.training.machine._wants_gpu", lambda config: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert ppo.resume(tmp_path, overrides=["steps=400"]).steps >= 400
    assert capsys.readouterr().out.count("on 2 x cpu") == 2

"""What this machine offers a run: processes, devices and memory."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import torch
import torch.distributed as dist

from agents.networks.registry import make_network
from agents.training.config import RunConfig
from agents.training.distributed import Ranks, can_start_workers

GPU_WEIGHTS = 250_000
"""A smaller network is a small part of a run's time, and a GPU could only speed up that part."""


def count_processes(config: RunConfig) -> int:
    """torchrun's count, else the config's, else two where there are cores and no use for a GPU."""
    if dist.is_torchelastic_launched():
        return int(os.environ["WORLD_SIZE"])
    if config.processes is not None:
        return config.processes
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    two_fit = cores >= 2 * config.threads and config.num_games >= 2
    return 2 if two_fit and not _wants_gpu(config) and can_start_workers() else 1


def choose_device(config: RunConfig, ranks: Ranks) -> torch.device:
    """A GPU of its own for every rank, or else the CPU for all. All ranks must call this."""
    index = int(os.environ["LOCAL_RANK"]) if dist.is_torchelastic_launched() else ranks.rank
    if all(ranks.gather(_wants_gpu(config) and index < torch.cuda.device_count())):
        torch.cuda.set_device(index)
        return torch.device("cuda", index)
    if config.device == "cuda":
        raise ValueError(
            f"device: torch finds {torch.cuda.device_count()} GPUs, and each process needs one; "
            "use --device auto, or fewer processes"
        )
    return torch.device("cpu")


def _wants_gpu(config: RunConfig) -> bool:
    if config.device != "auto" or not torch.cuda.is_available():
        return config.device == "cuda"
    network = make_network(config.network, config.game_rules(), **config.all_network_options)
    return sum(weights.numel() for weights in network.parameters()) >= GPU_WEIGHTS


def require_memory(config: RunConfig, decision_bytes: int) -> None:
    """Refuse a batch that this machine's share of the ranks could not hold."""
    share = 1.0
    if dist.is_torchelastic_launched():
        share = int(os.environ["LOCAL_WORLD_SIZE"]) / int(os.environ["WORLD_SIZE"])
    stored = config.batch_size + 4 * config.num_games * max(config.players)
    # A minibatch is copied, and widened to floats for the first layer and its gradient.
    needed, have = (
        share * (stored + 9 * config.batch_size / config.num_minibatches) * decision_bytes,
        _memory_bytes(),
    )
    if needed > have:
        raise ValueError(
            f"num_games x rollout_steps = {config.batch_size:,} decisions need at least "
            f"{needed / 2**30:,.0f} GiB of memory, and this machine has {have / 2**30:.0f} GiB"
        )


def _memory_bytes() -> int:
    """The machine's memory, or a container's limit if that is lower."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # no cgroup, or "max"
        return min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total

"""What this machine offers a run: processes, devices and memory."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import torch
import torch.distributed as dist

from agents.training.config import RunConfig


def count_processes(config: RunConfig) -> int:
    """torchrun's count, else the config's, else two where there are cores for them."""
    if dist.is_torchelastic_launched():
        return int(os.environ["WORLD_SIZE"])
    if config.processes is not None:
        return config.processes
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    two_fit = cores >= 2 * config.threads and config.num_games >= 2
    return 2 if two_fit and not uses_gpu(config) else 1


def uses_gpu(config: RunConfig) -> bool:
    return config.device == "cuda" or (config.device == "auto" and torch.cuda.is_available())


def require_memory(config: RunConfig, decision_bytes: int) -> None:
    """Refuse a batch that this machine's share of the ranks could not hold."""
    share = 1.0
    if dist.is_torchelastic_launched():
        share = int(os.environ["LOCAL_WORLD_SIZE"]) / int(os.environ["WORLD_SIZE"])
    stored = config.batch_size + 4 * config.num_games * max(config.players)
    # A minibatch is copied, and widened to floats for the first layer and its gradient.
    needed, have = share * (stored + 9 * config.minibatch_size) * decision_bytes, _memory_bytes()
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

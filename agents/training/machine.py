"""What this machine offers a run: cores, devices and memory."""

import ctypes
import os
import platform
from contextlib import suppress
from pathlib import Path

import joblib
import psutil
import torch
import torch.distributed as dist

from agents.training.config import RunConfig
from agents.training.distributed import can_start_workers

_GAMES_PER_PROCESS = 32  # With fewer, a process spends most of its time on PyTorch's overhead.
_BYTES_PER_PROCESS = 2**30
_PROCESSES_PER_GPU = 4  # Each holds its own CUDA context.
_MEMORY_LIMITS = [  # of cgroups v2 and v1
    Path("/sys/fs/cgroup", name) for name in ("memory.max", "memory/memory.limit_in_bytes")
]


def allowed_cores() -> int:
    """By this process's affinity, a container's quota, and what SLURM has granted."""
    return min([int(joblib.cpu_count()), *_granted("CPUS_PER_TASK", "CPUS_ON_NODE")])


def count_processes(config: RunConfig) -> int:
    """torchrun's count, else the config's, else as many as the machine and the batch can use."""
    if dist.is_torchelastic_launched():
        return int(os.environ["WORLD_SIZE"])
    if config.processes is not None:
        return config.processes
    limits = [
        allowed_cores() // config.threads,
        _memory_bytes() // _BYTES_PER_PROCESS,
        config.num_games // _GAMES_PER_PROCESS,
        config.batch_size // config.num_minibatches // _GAMES_PER_PROCESS,
    ]
    if config.device == "cuda":
        limits.append(_PROCESSES_PER_GPU * torch.cuda.device_count())
    return min(limits) if min(limits) > 1 and can_start_workers() else 1


def choose_device(device: str, rank: int) -> torch.device:
    """With `cuda`, the ranks of a machine take its GPUs in turn, and so may share one."""
    if device != "cuda":
        return torch.device("cpu")
    if not torch.cuda.device_count():
        raise ValueError("device: torch finds no GPU; use --device cpu")
    torch.cuda.set_device(
        index := int(os.environ.get("LOCAL_RANK", rank)) % torch.cuda.device_count()
    )
    return torch.device("cuda", index)


def keep_freed_memory() -> None:
    """glibc would hand large tensors back to the system, and fault their pages in at every step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 2**28)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)


def require_memory(config: RunConfig, decision_bytes: int) -> None:
    """Refuse a batch that this machine's share of the ranks could not hold."""
    share = 1.0
    if dist.is_torchelastic_launched():
        share = int(os.environ["LOCAL_WORLD_SIZE"]) / int(os.environ["WORLD_SIZE"])
    stored = config.batch_size + 4 * config.num_games * max(config.players)
    # A minibatch is copied, and widened to floats for the first layer and its gradient.
    rows = stored + 9 * config.batch_size / config.num_minibatches
    needed, have = share * rows * decision_bytes, _memory_bytes()
    if needed > have:
        raise ValueError(
            f"num_games x rollout_steps = {config.batch_size:,} decisions need at least "
            f"{needed / 2**30:,.0f} GiB of memory, and this machine has {have / 2**30:.0f} GiB"
        )


def _memory_bytes() -> int:
    """The machine's memory, or less by a container's limit or what SLURM has granted."""
    limits = [psutil.virtual_memory().total]
    for path in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # no such cgroup, or "max"
            limits.append(int(path.read_text()))
    limits += [2**20 * size for size in _granted("MEM_PER_NODE")]
    for cores in _granted("CPUS_ON_NODE"):
        limits += [2**20 * size * cores for size in _granted("MEM_PER_CPU")]
    return int(min(limits))


def _granted(*names: str) -> list[int]:
    """Those of SLURM's variables that set a limit. Zero stands for all that there is."""
    values = [os.environ.get(f"SLURM_{name}", "") for name in names]
    return [int(value) for value in values if value.isdecimal() and int(value)]

"""Data parallelism. Every rank plays its own games, and all apply the same averaged gradient.

Ranks come from torchrun, or from `processes`: then this process is rank 0 and starts the others.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil
import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed import FileStore, Store  # type: ignore[attr-defined]

from agents.training.config import Config

T = TypeVar("T")
FAILURE_KEY = "failure"  # in the store: why a worker gave up


class RankLost(OSError):
    """Another process of the run has gone."""


@dataclass(frozen=True)
class Ranks:
    """This process's place among `size`."""

    rank: int
    size: int
    device: torch.device

    def gather(self, value: T) -> list[T]:
        """Every rank's value, on every rank."""
        values = [value] * self.size
        if self.size > 1:
            with _exchanging():
                dist.all_gather_object(values, value)
        return values

    def average_gradients(self, network: nn.Module, loss: Tensor) -> Tensor:
        """Replace the gradients by their means over the ranks, and return the mean loss."""
        if self.size == 1:
            return loss.detach()
        gradients = [p.grad for p in network.parameters() if p.grad is not None]
        flat = torch.cat([part.reshape(-1) for part in (*gradients, loss.detach())])
        with _exchanging():
            dist.all_reduce(flat)
        flat /= self.size
        means = torch.split(flat[:-1], [gradient.numel() for gradient in gradients])
        for gradient, mean in zip(gradients, means, strict=True):
            gradient.copy_(mean.view(gradient.shape))
        return flat[-1]


def count_processes(config: Config) -> int:
    """torchrun's count, else the config's, else two where there are cores for them."""
    if dist.is_torchelastic_launched():
        return int(os.environ["WORLD_SIZE"])
    if config.processes is not None:
        return config.processes
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    two_fit = cores >= 2 * config.threads and config.num_games >= 2
    return 2 if two_fit and not _uses_gpu(config) else 1


def require_memory(config: Config, decision_bytes: int) -> None:
    """Refuse a batch that this machine's share of the ranks could not hold."""
    share = 1.0
    if dist.is_torchelastic_launched():
        share = int(os.environ["LOCAL_WORLD_SIZE"]) / int(os.environ["WORLD_SIZE"])
    stored = config.batch_size + 4 * config.num_games * max(config.players)
    # A minibatch is copied, and widened to floats for the first layer and its gradient.
    in_use = 9 * config.batch_size / config.num_minibatches
    needed, have = share * (stored + in_use) * decision_bytes, _memory_bytes()
    if needed > have:
        raise ValueError(
            f"num_games x rollout_steps = {config.batch_size:,} decisions need at least "
            f"{needed / 2**30:,.0f} GiB of memory, and this machine has {have / 2**30:.0f} GiB"
        )


@contextmanager
def start_ranks(config: Config, job: dict[str, Any]) -> Iterator[Ranks]:
    """Join torchrun's ranks, or start workers that are given `job`. None outlives the block."""
    size = count_processes(config)
    if dist.is_torchelastic_launched():
        rank, local_rank = int(os.environ["RANK"]), int(os.environ["LOCAL_RANK"])
        with joined(Ranks(rank, size, device_for(config, local_rank))) as ranks:
            yield ranks
        return
    device_for(config, size - 1)
    ranks = Ranks(0, size, device_for(config, 0))
    if size == 1:
        yield ranks
        return
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        store = open_store(folder)
        workers = [_start_worker(rank, job | {"store": folder}, stack) for rank in range(1, size)]
        try:
            while not store.check([str(rank) for rank in range(1, size)]):
                if any(worker.poll() is not None for worker in workers):
                    raise RankLost("a training process could not start")
                time.sleep(0.02)
            with joined(ranks, store):
                yield ranks
        except RankLost:
            if store.check([FAILURE_KEY]):
                raise ValueError(store.get(FAILURE_KEY).decode()) from None
            raise


def open_store(folder: str) -> Store:
    """Where the ranks of one machine meet: a file, so that no port is open to others."""
    return FileStore(os.path.join(folder, "store"), -1)


@contextmanager
def joined(ranks: Ranks, store: Store | None = None) -> Iterator[Ranks]:
    if store is not None:
        for _, name in socket.if_nameindex():
            if name in ("lo", "lo0"):
                os.environ.setdefault("GLOO_SOCKET_IFNAME", name)
    if ranks.device.type == "cuda":
        torch.cuda.set_device(ranks.device)
    backend = "nccl" if ranks.device.type == "cuda" else "gloo"
    with _exchanging(), _starting_patient_threads():
        dist.init_process_group(backend, store=store, rank=ranks.rank, world_size=ranks.size)
    try:
        yield ranks
    finally:
        dist.destroy_process_group()


def device_for(config: Config, local_rank: int) -> torch.device:
    if not _uses_gpu(config):
        return torch.device("cpu")
    if local_rank >= torch.cuda.device_count():
        raise ValueError(
            f"device: torch finds {torch.cuda.device_count()} GPUs, and each process needs one; "
            "use --device cpu, or fewer processes"
        )
    return torch.device("cuda", local_rank)


def _memory_bytes() -> int:
    """The machine's memory, or a container's limit if that is lower."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # no cgroup, or "max"
        return min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total


def _uses_gpu(config: Config) -> bool:
    return config.device == "cuda" or (config.device == "auto" and torch.cuda.is_available())


def _start_worker(rank: int, job: dict[str, Any], stack: ExitStack) -> subprocess.Popen[bytes]:
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "agents.training.worker", str(rank)],
        stdin=subprocess.PIPE,  # held open: when it closes, the worker knows that we have died
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
        start_new_session=True,  # Ctrl-C is rank 0's to handle
    )
    stack.enter_context(worker)
    stack.callback(worker.kill)
    assert worker.stdin is not None
    worker.stdin.write(json.dumps(job).encode() + b"\n")
    worker.stdin.flush()
    return worker


@contextmanager
def _starting_patient_threads() -> Iterator[None]:
    """Threads started in here do not interrupt others when they wake, where Linux allows that.

    With no core to spare, gloo's threads otherwise take turns badly, at milliseconds an exchange.
    """
    with ExitStack() as stack:
        with suppress(OSError):
            if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield


@contextmanager
def _exchanging() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise RankLost(f"lost touch with another training process: {error!s:.200}") from error

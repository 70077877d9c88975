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
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed import FileStore, Store  # type: ignore[attr-defined]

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
        """Replace the gradients by their means over the ranks, and return the mean loss.

        DistributedDataParallel cannot carry the loss along, by which all ranks learn of one's
        overflow and stop together, and by default it refuses a network with unused weights.
        """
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


@contextmanager
def start_ranks(size: int, on_gpu: bool, job: dict[str, Any]) -> Iterator[Ranks]:
    """Join torchrun's ranks, or start workers that are given `job`. None outlives the block."""
    if dist.is_torchelastic_launched():
        rank, local_rank = int(os.environ["RANK"]), int(os.environ["LOCAL_RANK"])
        with joined(Ranks(rank, size, device_for(on_gpu, local_rank))) as ranks:
            yield ranks
        return
    device_for(on_gpu, size - 1)
    ranks = Ranks(0, size, device_for(on_gpu, 0))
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


def device_for(on_gpu: bool, local_rank: int) -> torch.device:
    if not on_gpu:
        return torch.device("cpu")
    if local_rank >= torch.cuda.device_count():
        raise ValueError(
            f"device: torch finds {torch.cuda.device_count()} GPUs, and each process needs one; "
            "use --device cpu, or fewer processes"
        )
    return torch.device("cuda", local_rank)


def _start_worker(rank: int, job: dict[str, Any], stack: ExitStack) -> subprocess.Popen[bytes]:
    # torch.multiprocessing would run the user's script again in the worker, guarded or not.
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

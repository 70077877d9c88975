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
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar, cast

import torch
import torch.distributed as dist

# The first optimizer would import this, and its default arguments would then hold on to the process
# group for good. A thread of the group that is still at work when Python exits aborts the process.
import torch.distributed.nn
from torch import Tensor, nn
from torch.distributed import FileStore, Store  # type: ignore[attr-defined]

T = TypeVar("T")
FAILURE_KEY = "failure"  # in the store: why a worker gave up
# A rank may wait out another's long evaluation. One that dies is noticed by its closed sockets.
_PATIENCE = timedelta(days=14)


class RankLost(OSError):
    """Another process of the run has gone."""


@dataclass(frozen=True)
class Ranks:
    """This process's place among `size`."""

    rank: int
    size: int
    device: torch.device = torch.device("cpu")  # noqa: RUF009

    def gather(self, value: T) -> list[T]:
        """Every rank's value, on every rank."""
        values = [value] * self.size
        if self.size > 1:
            with _exchanging():
                dist.all_gather_object(values, value)
        return values

    def share_out(self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        """Every job's result, on every rank. Each does its share of them."""
        by_rank = self.gather([job() for job in jobs[self.rank :: self.size]])
        return [by_rank[job % self.size][job // self.size] for job in range(len(jobs))]

    def ask_first(self, question: Callable[[], T]) -> T:
        """Rank 0's answer or refusal, on every rank. Others may not see the same files."""
        if self.size == 1:
            return question()
        reply: list[Any] = [None]
        try:
            reply[0] = question() if self.rank == 0 else None
        except (ValueError, OSError) as error:
            reply[0] = error
        with _exchanging():
            dist.broadcast_object_list(reply, src=0)
        if isinstance(reply[0], Exception):
            raise reply[0]
        return cast(T, reply[0])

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
def launched_ranks() -> Iterator[Ranks]:
    """Those that torchrun started, or else this process alone."""
    if not dist.is_torchelastic_launched():
        yield Ranks(0, 1)
        return
    with joined(Ranks(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))) as ranks:
        yield ranks


@contextmanager
def with_workers(ranks: Ranks, size: int, job: dict[str, Any]) -> Iterator[Ranks]:
    """Make up `size` ranks with workers that are given `job`. None outlives the block."""
    if ranks.size == size:
        yield ranks
        return
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        store = open_store(folder)
        job = job | {"store": folder, "parent": os.getpid()}
        workers = [_start_worker(rank, job, stack) for rank in range(1, size)]
        try:
            while not store.check([str(rank) for rank in range(1, size)]):
                if any(worker.poll() is not None for worker in workers):
                    raise RankLost("a training process could not start")
                time.sleep(0.02)
            with joined(Ranks(0, size), store) as together:
                yield together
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
    has_nccl = torch.cuda.is_available() and dist.is_nccl_available()
    backend = "cpu:gloo,cuda:nccl" if has_nccl else "gloo"  # each tensor goes by its device
    with _exchanging(), _starting_patient_threads():
        dist.init_process_group(
            backend, store=store, rank=ranks.rank, world_size=ranks.size, timeout=_PATIENCE
        )
    try:
        yield ranks
    finally:
        dist.destroy_process_group()


def _start_worker(rank: int, job: dict[str, Any], stack: ExitStack) -> subprocess.Popen[bytes]:
    # torch.multiprocessing would run the user's script again in the worker, guarded or not.
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "agents.training.worker", str(rank)],
        stdin=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
        start_new_session=True,  # Ctrl-C is rank 0's to handle
    )
    stack.enter_context(worker)
    stack.callback(worker.kill)
    assert worker.stdin is not None
    worker.stdin.write(json.dumps(job).encode())
    worker.stdin.close()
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

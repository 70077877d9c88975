"""Data parallelism. Every rank plays its own games, and all apply the same averaged gradient.

Ranks come from torchrun, or from `processes`: then this process is rank 0 and starts the others.
"""

import os
import pickle
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar, cast

import cloudpickle
import psutil
import torch
import torch.distributed as dist

# The first optimizer would import this, and its default arguments would then hold on to the process
# group for good. A thread of the group that is still at work when Python exits aborts the process.
import torch.distributed.nn
from torch import Tensor
from torch.distributed import FileStore, Store  # type: ignore[attr-defined]

T = TypeVar("T")
# A rank may wait out another's long evaluation. One that dies is noticed by its closed sockets.
_TIMEOUT = timedelta(days=14)


class RankLost(OSError):
    """Another process of the run has gone."""


@dataclass(frozen=True)
class Ranks:
    """This process's place among `size`. All ranks must call its methods together."""

    rank: int = 0
    size: int = 1
    device: torch.device = torch.device("cpu")  # noqa: RUF009

    def gather(self, value: T) -> list[T]:
        """Every rank's value, on every rank."""
        values = [value] * self.size
        if self.size > 1:
            with _communicating():
                dist.all_gather_object(values, value)
        return values

    def map(self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        """Every job's result, on every rank. Each rank does its share of the jobs."""
        by_rank = self.gather([job() for job in jobs[self.rank :: self.size]])
        return [by_rank[job % self.size][job // self.size] for job in range(len(jobs))]

    def broadcast_from_rank0(self, function: Callable[[], T]) -> T:
        """Its result or error on rank 0, on every rank. The others may not see the same files."""
        if self.size == 1:
            return function()
        try:
            result: Any = function() if self.rank == 0 else None
        except (ValueError, OSError) as error:
            result = error
        if isinstance(result := self.gather(result)[0], Exception):
            raise result
        return cast(T, result)

    def average_gradients(self, parameters: Sequence[Tensor], loss: Tensor) -> Tensor:
        """Replace the gradients by their means over the ranks, and return the mean loss.

        DistributedDataParallel cannot carry the loss along, by which all ranks learn of one's
        overflow and stop together, and by default it refuses a network with unused weights.
        """
        if self.size == 1:
            return loss.detach()
        gradients = [each.grad for each in parameters if each.grad is not None]
        flat = torch.cat([part.reshape(-1) for part in (*gradients, loss.detach())])
        with _communicating():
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
        yield Ranks()
        return
    with _process_group(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])) as ranks:
        yield ranks


def can_start_workers() -> bool:
    """Whether gloo works here. A sandbox or a wrong GLOO_SOCKET_IFNAME can stop it."""
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    with suppress(RankLost), scratch as folder, _process_group(0, 1, _store_in(folder)):
        return True
    return False


@contextmanager
def with_workers(size: int, work: Callable[[Ranks], object]) -> Iterator[Ranks]:
    """Be rank 0 of `size`, while new processes call `work`. None of them outlives the block.

    torch.multiprocessing would run the user's script again in each, guarded or not.
    """
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        (store := _store_in(folder)).set("work", cloudpickle.dumps(work))
        workers = []
        for rank in range(1, size):
            code = f"from {__name__} import _work; _work{folder, rank, size, os.getpid()!a}"
            worker = subprocess.Popen(
                [sys.executable, "-P", "-c", code],
                stdin=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
                start_new_session=True,  # Ctrl-C is rank 0's to handle
            )
            workers.append(stack.enter_context(worker))
            stack.callback(worker.kill)
        try:
            while not store.check([f"ready {rank}" for rank in range(1, size)]):
                if any(worker.poll() is not None for worker in workers):
                    raise RankLost("a training process could not start")
                time.sleep(0.02)
            with _process_group(0, size, store) as ranks:
                yield ranks
        except RankLost:
            if store.check(["failure"]):
                raise ValueError(store.get("failure").decode()) from None
            raise


def _work(folder: str, rank: int, size: int, parent: int) -> None:
    """A worker's whole life."""

    def die_with_parent() -> None:  # By polling: on Windows, waiting on a pipe can hang imports.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.25)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=die_with_parent, daemon=True).start()
    work = pickle.loads((store := _store_in(folder)).get("work"))
    store.set(f"ready {rank}", "")
    try:
        with _process_group(rank, size, store) as ranks:
            try:
                work(ranks)
            except RankLost:
                raise
            except (ValueError, OSError) as error:
                store.set("failure", str(error))  # for rank 0, which is about to lose touch
    except RankLost:
        die_with_parent()


def _store_in(folder: str) -> Store:
    """Where the ranks of one machine meet: a private file, so that no port is open to others."""
    for _, name in socket.if_nameindex():
        if name in ("lo", "lo0"):
            os.environ.setdefault("GLOO_SOCKET_IFNAME", name)
    return FileStore(os.path.join(folder, "store"), -1)


@contextmanager
def _process_group(rank: int, size: int, store: Store | None = None) -> Iterator[Ranks]:
    # NCCL needs a GPU for each rank. Gloo carries their tensors too, by way of the CPU.
    has_own_gpu = int(os.environ.get("LOCAL_WORLD_SIZE", size)) <= torch.cuda.device_count()
    backend = "cpu:gloo,cuda:nccl" if has_own_gpu and dist.is_nccl_available() else "gloo"
    with ExitStack() as stack, _communicating("gloo cannot start, so use processes=1"):
        # Gloo's threads inherit a policy under which they do not interrupt others when they wake.
        # With no core to spare, they otherwise take turns badly, at milliseconds an exchange.
        with suppress(OSError):
            if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        # Keys in the store are named by a count of groups, which a failed start leaves raised.
        # This process would then wait for good under another name than its new workers.
        if not dist.is_initialized():
            dist.distributed_c10d._world.group_count = 0
        dist.init_process_group(backend, store=store, rank=rank, world_size=size, timeout=_TIMEOUT)
    try:
        yield Ranks(rank, size)
    finally:
        dist.destroy_process_group()


@contextmanager
def _communicating(failure: str = "lost touch with another training process") -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise RankLost(f"{failure}: {error!s:.200}") from error

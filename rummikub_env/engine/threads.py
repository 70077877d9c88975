"""Sharing a batch's step among threads."""

import os
import threading
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeAlias

import numpy as np

from rummikub_env.engine import codec
from rummikub_env.kernel import advance
from rummikub_env.kernel.jit import Array

#: Words from one thread's counter to the next, so that no two share a line of a processor's cache.
_SPACING = 16

_Errors: TypeAlias = SimpleQueue[BaseException | None]
_Jobs: TypeAlias = SimpleQueue[tuple[tuple[Any, ...], _Errors]]


def advance_in_threads(threads: int, *arrays: Array) -> None:
    """Run `advance` on its `arrays`. It releases the GIL, so plain threads do."""
    taken = np.zeros((threads, _SPACING), np.int64)
    if threads == 1:
        advance.advance(codec.workspace(), 0, taken, *arrays)
        return
    errors: _Errors = SimpleQueue()
    for thread in range(1, threads):
        _worker(thread, os.getpid()).put(((thread, taken, *arrays), errors))
    try:
        advance.advance(codec.workspace(), 0, taken, *arrays)
    finally:
        for error in [errors.get() for _ in range(1, threads)]:
            if error:
                raise error


@cache
def _worker(thread: int, process: int) -> _Jobs:
    """Start a thread. None survives a fork, so each process has its own.

    A pool of `concurrent.futures` takes several times as long to hand a job over and back.
    """
    jobs: _Jobs = SimpleQueue()
    threading.Thread(target=_serve, args=(jobs,), name=f"rummikub-{thread}", daemon=True).start()
    return jobs


def _serve(jobs: _Jobs) -> None:
    while True:
        _run(*jobs.get())  # a function of its own, so that no array is held between jobs


def _run(arguments: tuple[Any, ...], errors: _Errors) -> None:
    try:
        advance.advance(codec.workspace(), *arguments)
    except BaseException as error:
        errors.put(error)
    else:
        errors.put(None)

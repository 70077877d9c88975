"""Sharing a batch's step among threads."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from rummikub_env.engine import codec
from rummikub_env.kernel import advance
from rummikub_env.kernel.jit import Array

#: Threads take games in pieces, so that one slow position does not leave the others idle.
_PIECES_A_THREAD = 8
#: Each piece takes the GIL for a moment, so pieces are no smaller than this without need.
_SMALL_PIECE = 256


def share_out(threads: int, options: Array, arrays: tuple[Array, ...]) -> None:
    """Run the kernel over the rows of `arrays`. It releases the GIL, so plain threads do."""
    if threads == 1:
        advance.advance(codec.workspace(), options, *arrays)
        return
    count = len(arrays[0])
    share = math.ceil(count / threads)
    piece = max(math.ceil(share / _PIECES_A_THREAD), min(share, _SMALL_PIECE))
    starts = iter(range(0, count, piece))

    def work() -> None:
        for start in starts:
            advance.advance(codec.workspace(), options, *(a[start : start + piece] for a in arrays))

    others = [_pool(threads - 1, os.getpid()).submit(work) for _ in range(threads - 1)]
    try:
        work()
    finally:
        for other in others:
            other.result()


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(threads, "rummikub")

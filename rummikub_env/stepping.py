"""What a single game and a batch share: the kernel's options, and the checks on seeds."""

from functools import cache

import numpy as np

from rummikub_env.kernel.advance import Options
from rummikub_env.kernel.jit import Array, dtype_of
from rummikub_env.kernel.score import Report
from rummikub_env.rulebook.checks import require_known, whole_number

REPORT = dtype_of(Report)
_OPTIONS = dtype_of(Options)
SEEDS = 1 << 64


@cache
def options(
    reward: str, illegal: str, auto_reset: bool = False, skip_forced: bool = False
) -> Array:
    require_known("reward", [reward], ("win", "score"))
    require_known("way to treat illegal actions", [illegal], ("raise", "forfeit", "penalty"))
    return np.array([(reward == "score", auto_reset, skip_forced, illegal == "penalty")], _OPTIONS)


def checked_seed(seed: object) -> int:
    """A seed from 0 to 2**64 - 1, as the signed word that the kernel stores."""
    number = whole_number("seed", seed, 0, SEEDS - 1)
    return number - SEEDS if number >= SEEDS // 2 else number

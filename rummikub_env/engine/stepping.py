"""What a single game and a batch share: the kernel's options, and its form of a seed."""

from functools import cache

import numpy as np

from rummikub_env.kernel.advance import StepOptions
from rummikub_env.kernel.jit import Array, dtype_of
from rummikub_env.kernel.score import Report
from rummikub_env.support.checks import require_known
from rummikub_env.support.seeds import checked_seed

REPORT = dtype_of(Report)
_OPTIONS = dtype_of(StepOptions)


@cache
def options(
    reward: str, illegal: str, auto_reset: bool = False, skip_forced: bool = False
) -> Array:
    require_known("reward", [reward], ("win", "score"))
    require_known("way to treat illegal actions", [illegal], ("raise", "forfeit", "penalty"))
    return np.array([(reward == "score", auto_reset, skip_forced, illegal == "penalty")], _OPTIONS)


def seed_word(seed: object) -> int:
    """A seed as the signed word that the kernel stores."""
    return int(np.uint64(checked_seed(seed)).view(np.int64))

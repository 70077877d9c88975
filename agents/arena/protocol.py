"""The parts of an evaluation that must never change, or published figures lose their meaning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummikub_env.support.checks import whole_number
from rummikub_env.support.seeds import FIRST_RESERVED

VERSION = 1
RESERVED_DEALS = FIRST_RESERVED
TUNING_DEALS = FIRST_RESERVED * 3 // 2
MAX_DEALS = 2**20
MAX_SEED = 2**40
DEALS_AT_ONCE = 1000
"""An agent's random numbers depend on its batch, so the size of a batch is part of the protocol."""


def deal_seeds(deals: int, seed: int = 0, tuning: bool = False) -> NDArray[np.int64]:
    """The seeds of an evaluation's deals. Different values of `seed` or `tuning` share none."""
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    first = (TUNING_DEALS if tuning else RESERVED_DEALS) + seed * MAX_DEALS
    return first + np.arange(deals, dtype=np.int64)


def agent_seed(first_deal: int, seat: int) -> int:
    """Tied to the seat and not to who sits there, so an agent ties exactly with itself."""
    return int(np.random.SeedSequence([first_deal, seat]).generate_state(1)[0])


def win_shares(scores: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    """Each seat's share of the win: the top scorers split it, in a game that was cut off too."""
    top = scores == scores.max(axis=-1, keepdims=True)
    return np.asarray(top / top.sum(axis=-1, keepdims=True))

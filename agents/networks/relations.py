"""How tiles relate to each other, for batches of 53 counts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.tactics import LEFT, NEIGHBOURS, OWNER, RIGHT


def partners(tiles: NDArray[Any]) -> NDArray[np.int8]:
    """For each tile, how many kinds among `tiles` could share a meld of three with it, up to 3."""
    return np.asarray(np.minimum((tiles > 0).astype(np.float32) @ NEIGHBOURS, 3), np.int8)


def completions(held: NDArray[Any], others: NDArray[Any]) -> NDArray[np.int8]:
    """For each tile, the ways to meld it with a kind that is `held` and a tile of `others`."""
    # Tiles along the first axis, so that the look-ups copy whole rows.
    has, more = np.ascontiguousarray((held > 0).T), np.ascontiguousarray(others.T)
    ways = np.maximum(has[LEFT] * more[RIGHT], has[RIGHT] * more[LEFT])
    return np.asarray(ways.T.astype(np.float32) @ OWNER, np.int8)

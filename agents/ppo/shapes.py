"""How tiles relate to each other, for batches of 53 counts."""

from itertools import combinations, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk

JOKER = int(rk.Action.JOKER)
KINDS = JOKER + 1
VALUES = np.array([rk.Tile(tile).value for tile in range(KINDS)], np.float32)

_GRID = np.arange(JOKER).reshape(4, 13)
_THREES = [
    *(tuple(colour[low : low + 3]) for colour in _GRID for low in range(11)),
    *(three for number in _GRID.T for three in combinations(number, 3)),
]
# Each meld of three as seen from each of its tiles: that tile, and the other two.
_TILE, _FIRST, _SECOND = np.array(
    [(a, b, c) for three in _THREES for a, b, c in permutations(three) if b < c]
).T
_OWNER = np.eye(KINDS, dtype=np.float32)[_TILE]
_NEIGHBOURS = np.zeros((KINDS, KINDS), np.float32)
_NEIGHBOURS[_FIRST, _TILE] = _NEIGHBOURS[_SECOND, _TILE] = 1


def partners(tiles: NDArray[Any]) -> NDArray[np.int8]:
    """For each tile, how many kinds among `tiles` could share a meld of three with it, up to 3."""
    return np.asarray(np.minimum((tiles > 0).astype(np.float32) @ _NEIGHBOURS, 3), np.int8)


def completions(held: NDArray[Any], others: NDArray[Any]) -> NDArray[np.int8]:
    """For each tile, the ways to meld it with a kind that is `held` and a tile of `others`."""
    # Tiles along the first axis, so that the look-ups copy whole rows.
    has, more = np.ascontiguousarray((held > 0).T), np.ascontiguousarray(others.T)
    ways = np.maximum(has[_FIRST] * more[_SECOND], has[_SECOND] * more[_FIRST])
    return np.asarray(ways.T.astype(np.float32) @ _OWNER, np.int8)

"""What a row of tiles can be as a meld. The rule book's parser decides."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

import rummikub_env as rk


@lru_cache(maxsize=4096)
def readings(tiles: tuple[rk.Tile, ...], rules: rk.Rules) -> tuple[rk.Meld, ...]:
    """A meld for each meaning that the jokers can have. The one that keeps their order is first."""
    real = [tile for tile in tiles if not tile.is_joker]
    faces = sorted(face for face in set(rules.tiles) - set(real) if _is_like(face, real))
    melds: dict[object, rk.Meld] = {}
    for chosen in combinations(faces, len(tiles) - len(real)):
        with suppress(ValueError):
            words = [*map(str, real), *(f"j={face}" for face in chosen)]
            (meld,) = rk.parse_table([words], rules)
            melds.setdefault(meld.is_run and meld, meld)  # in a group any missing colour will do
    places = (tiles, tiles[::-1])
    return tuple(sorted(melds.values(), key=lambda m: ([m.tiles != p for p in places], -m.points)))


def why_no_meld(tiles: Sequence[rk.Tile], rules: rk.Rules) -> str:
    try:
        rk.parse_table([tiles], rules)
    except ValueError as error:
        return str(error).rpartition("not a valid meld: ")[2]
    return ""


def _is_like(face: rk.Tile, real: Sequence[rk.Tile]) -> bool:
    """A quick filter for the faces that could fit, since parsing is slow."""
    alike = all(t.colour == face.colour for t in real) or all(t.number == face.number for t in real)
    return bool(real) and alike and not face.is_joker

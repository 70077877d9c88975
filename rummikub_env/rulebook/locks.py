"""The referee's ruling on locked jokers.

A new table does not say where its jokers came from, so the player gets the benefit of the doubt:
it is legal if some account of swaps explains it. With two jokers there are few accounts to try.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from typing import NamedTuple

from rummikub_env.rulebook.melds import MIN_MELD, Meld, without
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import JOKER, Tile, format_tiles


class _Swap(NamedTuple):
    """Rack tiles put in for a locked meld's jokers (perhaps none), and the meld afterwards."""

    replacements: tuple[Tile, ...]
    meld: Meld


def judge_locks(
    rules: Rules, before: Sequence[Meld], after: Sequence[Meld], laid: Sequence[Tile]
) -> str | None:
    """The fault in turning `before` into `after` by laying `laid`, or None."""
    locked = [meld for meld in before if meld.has_joker]
    homes = [meld for meld in after if meld.has_joker]
    accounts = product(*(_swaps(rules, meld) for meld in locked))
    if any(_explains(swaps, homes, laid) for swaps in accounts):
        return None
    for meld in locked:
        others = [other for other in locked if other is not meld]
        excused = any(_explains([swap], homes, laid) for swap in _swaps(rules, meld))
        if not excused:
            return _describe_breach(rules, meld, [h for h in homes if h not in others], laid)
    first, second = locked
    if any(_grows_into(first, home) and _grows_into(second, home) for home in homes):
        return f"{first} and {second} each hold a joker, so they cannot be joined"
    return "each joker swapped needs its own tile from the rack, and its own new meld with two more"


def _stand_ins(rules: Rules, meld: Meld) -> list[Tile]:
    """The tiles that a meld's jokers stand for; in a group, every missing colour."""
    group = [Tile.of(colour, meld.faces[0].number) for colour in range(rules.colours)]
    return without(meld.faces if meld.is_run else group, meld.tiles)


def _swaps(rules: Rules, meld: Meld) -> Iterator[_Swap]:
    stand_ins = _stand_ins(rules, meld)
    for count in range(meld.tiles.count(JOKER) + 1):
        for replacements in combinations(stand_ins, count):
            real = [*(tile for tile in meld if tile != JOKER), *replacements]
            faces = sorted([*real, *without(stand_ins, replacements)][: len(meld)])
            tiles = [face if face in real else JOKER for face in faces]
            yield _Swap(replacements, Meld(tuple(tiles), tuple(faces)))


def _explains(swaps: Sequence[_Swap], homes: Sequence[Meld], laid: Sequence[Tile]) -> bool:
    """Whether every meld still locked, and every joker freed, has a home to itself."""
    still_locked = [swap.meld for swap in swaps if swap.meld.has_joker]
    replacements = [tile for swap in swaps for tile in swap.replacements]
    for order in permutations(homes, len(still_locked) + len(replacements)):
        if all(map(_grows_into, still_locked, order)):
            for pairs in product(*map(_companions, order[len(still_locked) :])):
                if not without([*replacements, *(tile for pair in pairs for tile in pair)], laid):
                    return True
    return False


def _grows_into(meld: Meld, home: Meld) -> bool:
    """Whether `home` is `meld` with nothing but additions."""
    if meld.is_run:
        places = set(zip(home.tiles, home.faces, strict=True))
        return places.issuperset(zip(meld.tiles, meld.faces, strict=True))
    return not home.is_run and not without(meld.tiles, home.tiles)


def _companions(home: Meld) -> list[list[Tile]]:
    """The pairs of tiles with which a freed joker can have begun `home` as a meld of three."""
    if home.is_run:
        threes = [home.tiles[i : i + MIN_MELD] for i in range(len(home) - MIN_MELD + 1)]
    else:
        threes = list(combinations(home.tiles, MIN_MELD))
    return [without(three, [JOKER]) for three in threes if JOKER in three]


def _describe_breach(rules: Rules, meld: Meld, homes: Sequence[Meld], laid: Sequence[Tile]) -> str:
    """Name the rule that the player most likely broke, going by where the joker is now."""
    stand_ins = _stand_ins(rules, meld)
    real = [tile for tile in meld if tile != JOKER]
    left_behind = min((without(real, home.tiles) for home in homes), key=len, default=real)
    if any(not without(meld.tiles, home.tiles) for home in homes):
        if not meld.is_run:
            return f"{meld} holds a joker, so it must stay a group"
        return f"{meld} is locked, so a joker in it keeps standing for {format_tiles(stand_ins)}"
    if any(tile in laid for tile in stand_ins):
        return (
            f"a joker freed from {meld} must at once make a new meld of three with two more tiles "
            "from the rack"
        )
    if 0 < len(left_behind) < len(real):
        return f"{meld} holds a joker, so {format_tiles(left_behind)} cannot leave it"
    wanted = " or ".join(map(str, stand_ins))
    return f"a joker can leave {meld} only in exchange for {wanted} from the rack"

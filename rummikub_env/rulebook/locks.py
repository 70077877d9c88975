"""The referee's ruling on locked jokers.

A new table does not say where its jokers came from. So a play is legal if any choice of swaps
explains it, and with two jokers there are few choices to try. A "home" is a meld of the new table
that holds a joker.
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


def identity(rules: Rules, meld: Meld) -> tuple[Tile, ...]:
    """Equal for melds that are the same in play: a joker's face counts only in a locked run."""
    if rules.locked_jokers and meld.is_run:
        return meld.tiles + meld.faces
    return tuple(sorted(meld.tiles))


def locks_of(rules: Rules, table: Sequence[Meld]) -> tuple[tuple[Tile, ...], ...]:
    """Equal for tables whose locked melds are the same in play."""
    return tuple(sorted(identity(rules, m) for m in table if rules.locked_jokers and m.has_joker))


def judge_locks(
    rules: Rules, before: Sequence[Meld], after: Sequence[Meld], laid: Sequence[Tile]
) -> str | None:
    """The fault in turning `before` into `after` by laying `laid`, or None."""
    locked = [meld for meld in before if meld.has_joker]
    homes = [meld for meld in after if meld.has_joker]
    choices = product(*(_swaps(rules, meld) for meld in locked))
    if any(_explains(swaps, homes, laid) for swaps in choices):
        return None
    for home, (first, second) in product(homes, combinations(locked, 2)):
        are_alike = _stand_ins(rules, first) == _stand_ins(rules, second)
        if _grows_into(first, home) and _grows_into(second, home) and home.is_run and not are_alike:
            return f"{first} and {second} each hold a joker, so they cannot be joined"

    # A home that is the remains of one locked meld must not excuse the other.
    matchings = permutations([*homes, None], len(locked))
    remains = max(matchings, key=lambda matched: sum(map(_overlap, locked, matched)))
    for index, meld in enumerate(locked):
        free = list(homes)
        for other, taken in enumerate(remains):
            if other != index and taken and _overlap(locked[other], taken):
                free.remove(taken)
        if not any(_explains([swap], free, laid) for swap in _swaps(rules, meld)):
            was_swapped = _shows_a_swap(rules, meld, before, after, laid)
            return _freed(meld) if was_swapped else _describe_breach(rules, meld, free, after, laid)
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
            yield _Swap(replacements, Meld.of(faces, real))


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


def _overlap(meld: Meld, home: Meld | None) -> int:
    """The tiles that the two share, if a joker stands for the same in both. Otherwise 0."""
    if home is None or home.is_run != meld.is_run:
        return 0
    if meld.is_run:
        stayed = bool({*without(meld.faces, meld.tiles)} & {*without(home.faces, home.tiles)})
    else:
        stayed = meld.faces[0].number == home.faces[0].number
    return len(meld) - len(without(meld.tiles, home.tiles)) if stayed else 0


def _shows_a_swap(
    rules: Rules, meld: Meld, before: Sequence[Meld], after: Sequence[Meld], laid: Sequence[Tile]
) -> bool:
    """Whether the play has left `meld` whole, with a rack tile in the place of a joker."""

    def count(swapped: Meld, table: Sequence[Meld]) -> int:
        jokers = swapped.tiles.count(JOKER)
        return sum(_grows_into(swapped, m) and m.tiles.count(JOKER) == jokers for m in table)

    return any(
        replacements and not without(replacements, laid) and count(new, after) > count(new, before)
        for replacements, new in _swaps(rules, meld)
    )


def _describe_breach(
    rules: Rules, meld: Meld, homes: Sequence[Meld], after: Sequence[Meld], laid: Sequence[Tile]
) -> str:
    """Name the rule that was broken, going by where the meld's jokers are now."""
    stand_ins, jokers = _stand_ins(rules, meld), meld.tiles.count(JOKER)
    real = without(meld.tiles, [JOKER] * jokers)
    if any(not without(meld.tiles, home.tiles) for home in homes):
        if not meld.is_run:
            return f"{meld} holds a joker, so it must stay a group"
        return f"{meld} is locked, so a joker in it keeps standing for {format_tiles(stand_ins)}"
    remains = max(homes, key=lambda home: _overlap(meld, home), default=None)
    if remains and _overlap(meld, remains):  # a joker has stayed in its place
        if gone := without(real, remains.tiles):
            return f"{meld} holds a joker, so {format_tiles(gone)} cannot leave it"
        stand_ins, jokers = without(stand_ins, without(remains.faces, remains.tiles)), 1
    wanted = without(stand_ins, laid)
    if len(stand_ins) - len(wanted) >= jokers:
        return _freed(meld)
    gone = min((without(real, home.tiles) for home in homes), key=len, default=real)
    if 0 < len(gone) < len(real) and all(without(real, other.tiles) for other in after):
        return f"{meld} holds a joker, so {format_tiles(gone)} cannot leave it"
    tiles = " or ".join(map(str, wanted))
    return f"a joker can leave {meld} only in exchange for {tiles} from the rack"


def _freed(meld: Meld) -> str:
    return (
        f"a joker freed from {meld} must at once make a new meld of three with two more tiles "
        "from the rack"
    )

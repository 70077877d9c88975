"""Melds as bits, and the listing of melds that given tiles can make."""

from typing import Annotated, NamedTuple

from ..rulebook.melds import MIN_MELD
from .jit import bit_index, count_bits, kernel
from .tiles import COLUMN, LANE, Tiles, joker_tiles, lane_of, level_of, lowest, plus, single

#: A longer run splits in two, so a search for melds can stop here.
LONGEST_NEEDED = 2 * MIN_MELD - 1
#: Above the longest list: 36 runs of five, each with 16 ways to hold up to two jokers.
_LIST_ROOM = 1024


class MeldBits(NamedTuple):
    """`faces` are the tiles that the meld shows, and `wild` those that jokers stand for.

    In a group the jokers take the first missing colours.
    """

    faces: int
    wild: int


NO_MELD = MeldBits(0, 0)


class Deck:
    """The extent of the tile set."""

    numbers: int
    colours: int


class MeldList:
    count: int
    melds: Annotated[list[MeldBits], _LIST_ROOM]


@kernel
def put_meld(field: MeldBits, meld: MeldBits) -> None:
    field.faces, field.wild = meld.faces, meld.wild  # type: ignore[misc]


@kernel
def get_meld(field: MeldBits) -> MeldBits:
    return MeldBits(field.faces, field.wild)


@kernel
def real(meld: MeldBits) -> int:
    return meld.faces & ~meld.wild


@kernel
def meld_tiles(meld: MeldBits) -> Tiles:
    return plus(single(real(meld)), joker_tiles(count_bits(meld.wild)))


@kernel
def is_run(meld: MeldBits) -> bool:
    return meld.faces & meld.faces >> 1 != 0


@kernel
def is_meld(meld: MeldBits) -> bool:
    unbroken = (meld.faces + lowest(meld.faces)) & meld.faces == 0
    shape = lane_of(meld.faces) if is_run(meld) and unbroken else COLUMN << level_of(meld.faces)
    return count_bits(meld.faces) >= MIN_MELD and meld.faces & ~shape == 0


@kernel
def column_of(deck: Deck, level: int) -> int:
    return (COLUMN & (1 << deck.colours * LANE) - 1) << level


@kernel
def missing_colours(deck: Deck, group: MeldBits) -> int:
    return column_of(deck, level_of(group.faces)) & ~real(group)


@kernel
def stood_for(deck: Deck, meld: MeldBits) -> int:
    """The tiles that can replace a joker of this meld."""
    return missing_colours(deck, meld) if meld.wild and not is_run(meld) else meld.wild


@kernel
def group_of(tiles: int, jokers: int) -> MeldBits:
    wild = 0
    for _ in range(jokers):
        wild |= lowest(COLUMN << level_of(tiles) & ~tiles & ~wild)
    return MeldBits(tiles | wild, wild)


@kernel
def list_melds(
    out: MeldList, deck: Deck, core: MeldBits, tiles: int, jokers: int, length: int
) -> None:
    """List the melds of one length that grow from `core` with `tiles` and up to so many jokers.

    The core is a meld, one tile or nothing. Runs come first, by colour and then by lowest number,
    and then groups by number.
    """
    out.count = 0
    any_kind = count_bits(core.faces) <= 1
    if any_kind or is_run(core):
        _list_runs(out, deck, core, tiles, jokers, length)
    if (any_kind or not is_run(core)) and length <= deck.colours:
        _list_groups(out, deck, core, tiles, jokers, length)


@kernel
def append(out: MeldList, meld: MeldBits) -> None:
    put_meld(out.melds[out.count], meld)
    out.count += 1


@kernel
def _list_runs(
    out: MeldList, deck: Deck, core: MeldBits, tiles: int, jokers: int, length: int
) -> None:
    for colour in range(deck.colours):
        if core.faces and bit_index(core.faces) // LANE != colour:
            continue
        for start in range(deck.numbers - length + 1):
            faces = ((1 << length) - 1) << colour * LANE + start
            added = faces & ~core.faces
            gaps = added & ~tiles
            if core.faces & ~faces == 0 and count_bits(gaps) <= jokers:
                run = MeldBits(faces, core.wild | gaps)
                _list_stand_ins(out, run, added & tiles, jokers - count_bits(gaps))


@kernel
def _list_stand_ins(out: MeldList, run: MeldBits, replaceable: int, jokers: int) -> None:
    """List a run, and then the same with jokers in place of tiles that are at hand."""
    append(out, run)
    while jokers > 0 and replaceable:
        wild = run.wild | lowest(replaceable)
        append(out, MeldBits(run.faces, wild))
        replaceable &= replaceable - 1
        others = replaceable if jokers > 1 else 0
        while others:
            append(out, MeldBits(run.faces, wild | lowest(others)))
            others &= others - 1


@kernel
def _list_groups(
    out: MeldList, deck: Deck, core: MeldBits, tiles: int, jokers: int, length: int
) -> None:
    for level in range(deck.numbers):
        if core.faces and level_of(core.faces) != level:
            continue
        at_hand = column_of(deck, level) & tiles & ~real(core)
        added = 0
        while True:
            members = real(core) | added
            wild = length - count_bits(members)
            if members and 0 <= wild - count_bits(core.wild) <= jokers:
                append(out, group_of(members, wild))
            added = (added - at_hand) & at_hand  # the next subset
            if not added:
                break

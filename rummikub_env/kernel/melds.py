"""Melds as bits, and the listing of melds that given tiles can make."""

from typing import Annotated, NamedTuple

from ..rulebook.melds import MIN_MELD
from .jit import bit_index, count_bits, kernel
from .tiles import COLUMN, LANE, Tiles, joker_tiles, lane_of, level_of, levels, lowest, plus, single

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
    starts = _run_starts(deck, tiles | core.faces, jokers, length)
    if core.faces:
        starts &= lane_of(core.faces)
    while starts:
        faces = lowest(starts) * ((1 << length) - 1)
        starts &= starts - 1
        if core.faces & ~faces == 0:
            added = faces & ~core.faces
            gaps = added & ~tiles
            run = MeldBits(faces, core.wild | gaps)
            _list_stand_ins(out, run, added & tiles, jokers - count_bits(gaps))


@kernel
def _run_starts(deck: Deck, tiles: int, jokers: int, length: int) -> int:
    """The first tiles of the runs of this length that lack no more tiles than there are jokers."""
    whole = lack_one = lack_two = column_of(deck, 0) * ((1 << deck.numbers) - 1 >> length - 1)
    for offset in range(length):
        held = tiles >> offset
        whole, lack_one, lack_two = (
            whole & held,
            lack_one & held | whole,
            lack_two & held | lack_one,
        )
    return lack_two if jokers > 1 else lack_one if jokers else whole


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
    numbers = levels(core.faces if core.faces else tiles)
    while numbers:
        at_hand = column_of(deck, bit_index(numbers)) & tiles & ~real(core)
        numbers &= numbers - 1
        if count_bits(core.faces) + count_bits(at_hand) + jokers < length:
            continue
        added = 0
        while True:
            members = real(core) | added
            wild = length - count_bits(members)
            if members and 0 <= wild - count_bits(core.wild) <= jokers:
                append(out, group_of(members, wild))
            added = (added - at_hand) & at_hand  # the next subset
            if not added:
                break

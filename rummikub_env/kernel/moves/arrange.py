"""From tiles to melds: where jokers are locked, and a whole table for people to look at.

Both take one meld after another, each the first of a stated order that leaves a legal rest, so
the result does not depend on how the DP runs.
"""

from typing import Annotated

from ...rulebook.melds import MIN_MELD
from ...rulebook.tiles import MAX_JOKERS, MAX_TILES
from ..jit import Byte, count_bits, kernel
from ..melds import (
    LONGEST_NEEDED,
    NO_MELD,
    MeldBits,
    MeldList,
    append,
    get_meld,
    list_melds,
    meld_tiles,
    put_meld,
)
from ..tiles import (
    JOKER,
    LANE,
    NUMBERED,
    copies,
    levels,
    lowest,
    minus,
    put,
    single,
    sum_of_numbers,
)
from .case import Case, lock, needed, unlock_all
from .search import CaseSearch, has_play, last_joker_levels
from .split import split, swap_is_open

MAX_MELDS = MAX_TILES // MIN_MELD


class Table:
    """Melds in their places, the empty places last."""

    melds: Annotated[list[MeldBits], MAX_MELDS]


class Arranger:
    #: The tiles not yet in a meld.
    rest: Case
    candidates: MeldList
    trial: Annotated[list[MeldBits], MAX_JOKERS]
    #: The answer of `settle_jokers`.
    locked: Annotated[list[MeldBits], MAX_JOKERS]
    #: The melds of a table that are not there yet.
    new: MeldList
    #: For each place of a table, whether its meld has been broken up.
    vacant: Annotated[list[Byte], MAX_MELDS]


@kernel
def settle_jokers(arranger: Arranger, search: CaseSearch, base: int) -> None:
    """Choose the locked melds after the legal play that lays just the picks of the case at `base`.

    Of the ways to swap, no swap first, the first is taken whose joker melds come out shortest.
    """
    stack = search.cases.stack
    shortest, top = MAX_TILES, base + 1
    stack[base].hope = 0
    while top > base:
        top -= 1
        case = stack[top]
        if max(case.hope, _least_length(case)) >= shortest:
            continue
        if swap_is_open(case):
            top = split(search.cases, top)
            continue
        if not _grow_locked(arranger, search, top, shortest):
            continue
        if case.freed:
            case.hope = _length_bound(arranger, case)
            stack[top + 1] = case
            case.joker_levels = last_joker_levels(search, top + 1)
            top = split(search.cases, top)
        elif _place_loose(arranger, search, top, shortest):
            shortest = _total_length(arranger.trial)
            arranger.locked = arranger.trial


@kernel
def _total_length(melds: list[MeldBits]) -> int:
    return _length(melds[0]) + _length(melds[1])


@kernel
def _length(meld: MeldBits) -> int:
    """A meld counts once for each of its jokers."""
    return count_bits(meld.faces) * count_bits(meld.wild)


@kernel
def _least_length(case: Case) -> int:
    total = MIN_MELD * copies(needed(case), JOKER)
    for slot in range(MAX_JOKERS):
        meld = get_meld(case.locked[slot])
        total += MIN_MELD * count_bits(meld.wild) if case.swappable[slot] else _length(meld)
    return total


@kernel
def _length_bound(arranger: Arranger, case: Case) -> int:
    """After `_grow_locked`. With a joker to place there is one locked meld at most."""
    return count_bits(arranger.trial[0].faces) + MIN_MELD * copies(needed(case), JOKER)


@kernel
def _grow_locked(arranger: Arranger, search: CaseSearch, place: int, limit: int) -> bool:
    """Grow each locked meld of a case as little as can be, a freed joker going where it likes.

    False if even so the case has no play, or its joker melds cannot be shorter than `limit`.
    """
    rest, base = arranger.rest, place + 1
    arranger.rest = search.cases.stack[place]
    room = limit - _least_length(rest)
    put(rest.picks, needed(rest))
    put(rest.table, single(0))
    rest.freed = 0
    search.cases.stack[base] = rest
    if not has_play(search, base):
        return False
    unlock_all(arranger.trial)
    for slot in range(MAX_JOKERS):
        core = get_meld(rest.locked[slot])
        if core.faces:
            put_meld(rest.locked[slot], NO_MELD)
            length = count_bits(core.faces)
            lengths = range(length, min(length + room, LANE + 1))
            grown = _take_first(arranger, search, base, core, lengths, 0)
            if not grown.faces:
                return False
            room -= count_bits(grown.faces) - length
            lock(arranger.trial, grown)
    return True


@kernel
def _place_loose(arranger: Arranger, search: CaseSearch, base: int, limit: int) -> bool:
    """Give each joker of the rest its shortest meld. False unless all are shorter than `limit`."""
    while copies(arranger.rest.picks, JOKER):
        search.cases.stack[base] = arranger.rest
        possible = last_joker_levels(search, base)
        lengths = range(MIN_MELD, min(LONGEST_NEEDED + 1, limit - _total_length(arranger.trial)))
        meld = _take_first(arranger, search, base, NO_MELD, lengths, possible)
        if not meld.faces:
            return False
        lock(arranger.trial, meld)
    return _total_length(arranger.trial) < limit


@kernel
def _take_first(
    arranger: Arranger,
    search: CaseSearch,
    base: int,
    core: MeldBits,
    lengths: range,
    joker_levels: int,
) -> MeldBits:
    """Take the first meld around `core` that leaves a legal rest, if there is one.

    The core's own tiles are not among the rest. With no core, a joker must lie at `joker_levels`.
    """
    rest, listed = arranger.rest, arranger.candidates
    for length in lengths:
        list_melds(listed, rest.deck, core, rest.picks.ones, copies(rest.picks, JOKER), length)
        for place in range(listed.count):
            meld = get_meld(listed.melds[place])
            fits = core.faces or levels(meld.wild) & joker_levels
            if fits and _take(arranger, search, base, meld, core):
                return meld
    return NO_MELD


@kernel
def _take(
    arranger: Arranger, search: CaseSearch, base: int, meld: MeldBits, core: MeldBits
) -> bool:
    """Take a meld's tiles from the rest, if it holds them and stays legal without them."""
    rest, tiles = arranger.rest, minus(meld_tiles(meld), meld_tiles(core))
    if minus(tiles, rest.picks).ones:
        return False
    picks, points = minus(rest.picks, tiles), rest.points - sum_of_numbers(meld.faces)
    search.cases.stack[base] = rest
    trial = search.cases.stack[base]
    put(trial.picks, picks)
    trial.points = points
    if not has_play(search, base):
        return False
    put(rest.picks, picks)
    rest.points = points
    return True


@kernel
def rearrange(arranger: Arranger, search: CaseSearch, table: Table, points: int) -> None:
    """Bring `table` up to date with `arranger.rest`: its picks are the unlocked tiles.

    Melds are kept where they can be. New ones are as long as can be, are worth `points` if they
    can be, and take the place of the broken meld that they share most with.
    """
    rest, arranger.new.count = arranger.rest, 0
    arranger.trial = rest.locked
    unlock_all(rest.locked)
    for place in range(MAX_MELDS):
        meld = get_meld(table.melds[place])
        arranger.vacant[place] = not meld.faces or not _keep(arranger, search, meld)
    for slot in range(MAX_JOKERS):
        if arranger.trial[slot].faces:
            append(arranger.new, get_meld(arranger.trial[slot]))
    search.cases.stack[0] = rest
    search.cases.stack[0].points = points
    rest.points = points if points and has_play(search, 0) else 0
    while rest.picks.ones:
        anchor = lowest(rest.picks.ones & NUMBERED)
        put(rest.picks, minus(rest.picks, single(anchor)))
        lengths = range(LANE, MIN_MELD - 1, -1)
        meld = _take_first(arranger, search, 0, MeldBits(anchor, 0), lengths, 0)
        if not meld.faces:
            raise AssertionError("a legal play has no arrangement")
        append(arranger.new, meld)
    _place_new(arranger, table)
    _close_gaps(arranger, table)


@kernel
def _keep(arranger: Arranger, search: CaseSearch, meld: MeldBits) -> bool:
    for locked in arranger.trial:
        if locked.faces == meld.faces and locked.wild == meld.wild:
            put_meld(locked, NO_MELD)
            return True
    return _take(arranger, search, 0, meld, NO_MELD)


@kernel
def _place_new(arranger: Arranger, table: Table) -> None:
    """Pair new melds with vacant places, the pair that shares most tiles first."""
    new = arranger.new
    while new.count:
        chosen, target, most_shared = 0, 0, -1
        for index in range(new.count):
            for place in range(MAX_MELDS):
                shared = count_bits(table.melds[place].faces & new.melds[index].faces)
                if arranger.vacant[place] and shared > most_shared:
                    chosen, target, most_shared = index, place, shared
        table.melds[target] = new.melds[chosen]
        arranger.vacant[target] = False
        new.count -= 1
        for index in range(chosen, new.count):
            new.melds[index] = new.melds[index + 1]


@kernel
def _close_gaps(arranger: Arranger, table: Table) -> None:
    """Fill each gap with the last meld, which moves one meld instead of all that follow."""
    last = MAX_MELDS - 1
    for place in range(MAX_MELDS):
        if arranger.vacant[place]:
            while last > place and arranger.vacant[last]:
                last -= 1
            put_meld(table.melds[place], get_meld(table.melds[last]) if last > place else NO_MELD)
            arranger.vacant[max(last, place)] = True

"""The two rules that the DP does not know, swaps and opening points, as splits into cases.

The children of a case hold exactly its plays. A case that needs no split is *plain*, and the DP
answers it exactly. For the others the DP allows too much, which makes it a bound.
"""

from typing import Annotated

from ...rulebook.melds import MIN_MELD
from ..jit import count_bits, kernel
from ..melds import (
    LONGEST_NEEDED,
    NO_MELD,
    MeldBits,
    MeldList,
    get_meld,
    group_of,
    is_run,
    list_melds,
    meld_tiles,
    put_meld,
    real,
    stood_for,
)
from ..tiles import (
    JOKER,
    JOKER_BIT,
    NUMBERED,
    copies,
    highest_numbered,
    levels,
    lowest,
    meldable,
    minus,
    numbered_value,
    only,
    plus,
    put,
    single,
    size,
    sum_of_numbers,
)
from .case import Case, lock, rack_of, surely_worth, take_from_rack

#: An opening is at most 35 melds deep, and a tile lies in under 200 melds. Swaps need far less,
#: and a search that starts above another's cases starts at most one such stack up.
_STACK = 2 * 35 * 200


class Cases:
    """A stack. A split replaces the top case by its children, the first to be tried uppermost."""

    stack: Annotated[list[Case], _STACK]
    parent: Case
    melds: MeldList


@kernel
def swap_is_open(case: Case) -> bool:
    """Whether it is undecided which jokers are swapped. Until then the DP is no bound."""
    return case.swappable[0] | case.swappable[1] != 0


@kernel
def is_plain(case: Case) -> bool:
    return not swap_is_open(case) and not case.freed and surely_worth(case.picks, case.points)


@kernel
def replacements(case: Case, meld: MeldBits) -> int:
    """The rack tiles that can replace a joker of this meld."""
    return stood_for(case.deck, meld) & rack_of(case).ones


@kernel
def split(cases: Cases, place: int) -> int:
    """Split the case on top of the stack, at `place`, and give the new height."""
    cases.parent = cases.stack[place]
    if swap_is_open(cases.parent):
        top = _split_swap(cases, place)
    elif cases.parent.freed:
        top = _split_new_meld(cases, place)
    else:
        top = _split_opening(cases, place)
    for offset in range((top - place) // 2):
        first, last = place + offset, top - 1 - offset
        cases.parent = cases.stack[first]
        cases.stack[first] = cases.stack[last]
        cases.stack[last] = cases.parent
    return top


@kernel
def _child(cases: Cases, top: int) -> Case:
    cases.stack[top] = cases.parent
    return cases.stack[top]


@kernel
def _split_swap(cases: Cases, top: int) -> int:
    """One joker either stays, or is replaced by one of the rack tiles that it stands for."""
    parent = cases.parent
    slot = 0 if parent.swappable[0] else 1
    meld, undecided = get_meld(parent.locked[slot]), parent.swappable[slot]
    # A group's jokers are alike, so if one stays then trying the other adds nothing.
    tiles = lowest(undecided) if is_run(meld) else undecided
    _child(cases, top).swappable[slot] = undecided & ~tiles
    top += 1
    tiles &= rack_of(parent).ones
    while tiles:
        tile = lowest(tiles)
        tiles ^= tile
        child = _child(cases, top)
        take_from_rack(child, single(tile))
        rest = MeldBits(meld.faces, meld.wild ^ tile)
        if not is_run(meld):
            rest = group_of(real(meld) | tile, count_bits(meld.wild) - 1)
        unlocked = 0 if rest.wild else rest.faces
        put(child.table, plus(child.table, single(unlocked | JOKER_BIT)))
        put_meld(child.locked[slot], rest if rest.wild else NO_MELD)
        higher = ~(2 * tile - 1)
        child.swappable[slot] = undecided & higher if rest.wild else 0
        child.freed += 1
        top += _has_partners(child)
    return top


@kernel
def _has_partners(case: Case) -> bool:
    """Whether the rack may hold two tiles to go with each freed joker."""
    rack = rack_of(case)
    jokers = copies(rack, JOKER)
    return size(only(rack, meldable(rack.ones, 1 + jokers))) + jokers >= 2 * case.freed


@kernel
def _split_new_meld(cases: Cases, top: int) -> int:
    parent, listed = cases.parent, _list_new_melds(cases)
    for place in range(listed.count):
        meld = get_meld(listed.melds[place])
        if levels(meld.wild) & parent.joker_levels and meld.faces >= parent.least_faces:
            _make_new_meld(_child(cases, top), meld).least_faces = meld.faces
            top += 1
    return top


@kernel
def split_by_level(cases: Cases, place: int, hint: int) -> int:
    """Like `split` for a freed joker, in another order: its melds at some levels, and the rest.

    The levels are the `hint`, where the DP spent jokers. So a meld that serves is met soon, and
    if none does, a DP pass that must do without those levels often rules out all the others.
    """
    cases.parent = cases.stack[place]
    parent, listed = cases.parent, _list_new_melds(cases)
    possible = 0
    for index in range(listed.count):
        possible |= levels(listed.melds[index].wild) & parent.joker_levels
    chosen = hint & parent.joker_levels if hint & parent.joker_levels else lowest(possible)
    parent.joker_levels, top = possible, place
    if possible & ~chosen:
        _child(cases, top).joker_levels &= ~chosen
        top += 1
    for index in range(listed.count):
        meld = get_meld(listed.melds[index])
        if levels(meld.wild) & chosen and meld.faces >= parent.least_faces:
            _make_new_meld(_child(cases, top), meld)
            top += 1
    return top


@kernel
def _list_new_melds(cases: Cases) -> MeldList:
    rack = rack_of(cases.parent)
    jokers = 1 + copies(rack, JOKER)
    list_melds(cases.melds, cases.parent.deck, NO_MELD, rack.ones, jokers, MIN_MELD)
    return cases.melds


@kernel
def _make_new_meld(case: Case, meld: MeldBits) -> Case:
    """A freed joker makes a meld with two rack tiles, which is locked at once."""
    take_from_rack(case, minus(meld_tiles(meld), single(JOKER_BIT)))
    put(case.table, minus(case.table, single(JOKER_BIT)))
    lock(case.locked, meld)
    case.freed -= 1
    return case


@kernel
def _split_opening(cases: Cases, top: int) -> int:
    """The highest pick lies in one of its melds. With no pick, the highest tile does or is kept."""
    parent, listed = cases.parent, cases.melds
    rack = rack_of(parent)
    jokers = copies(rack, JOKER)
    picked = parent.picks.ones & NUMBERED
    anchor = highest_numbered(picked if picked else meldable(rack.ones, jokers))
    if not anchor:
        return top
    for length in range(MIN_MELD, LONGEST_NEEDED + 1):
        list_melds(listed, parent.deck, MeldBits(anchor, 0), rack.ones, jokers, length)
        for place in range(listed.count):
            meld = get_meld(listed.melds[place])
            child = _child(cases, top)
            top += 1
            take_from_rack(child, meld_tiles(meld))
            child.points -= sum_of_numbers(meld.faces)
            if meld.wild:
                lock(child.locked, meld)
    if not picked:
        put(_child(cases, top).spare, only(parent.spare, ~anchor))
        top += 1
    return top


@kernel
def falls_short(cases: Cases, case: Case) -> bool:
    """Whether an opening is plainly out of reach.

    It is worth at most the tiles that meld without a joker and, for each joker, its best meld.
    """
    rack, listed = rack_of(case), cases.melds
    jokers, natural = copies(rack, JOKER), meldable(rack.ones, 0)
    missing = case.points - numbered_value(only(rack, natural))
    if missing <= 0:
        return False
    for length in range(MIN_MELD, LONGEST_NEEDED + 1 if jokers else 0):
        list_melds(listed, case.deck, NO_MELD, rack.ones, jokers, length)
        for place in range(listed.count):
            meld = get_meld(listed.melds[place])
            if jokers * sum_of_numbers(meld.wild | real(meld) & ~natural) >= missing:
                return False
    return True

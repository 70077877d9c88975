"""The dynamic program (DP) for one case: walks over the numbers, and a look-ahead to prune them.

A *node* is a word: each colour's set of run states in its lane, and above them the set of counts
of jokers that may be left. Given the options taken, colours are independent, so a node stands for
every combination of its sets, and it is at least as good as any node that it contains.
"""

from typing import Annotated

from ...rulebook.tiles import COLOURS, MAX_JOKERS
from ..jit import count_bits, inlined, kernel
from ..melds import Deck, MeldBits, column_of, is_run, missing_colours
from ..tiles import (
    COLUMN,
    JOKER,
    LANE,
    Tiles,
    copies,
    lane_of,
    level_of,
    levels,
    lowest,
    minus,
    put,
    size,
    up,
)
from . import menus, runs
from .case import Case
from .menus import COSTS, Menu, Menus

LEVELS = LANE + 1


class DP:
    store: Menus
    numbers: int
    low: Tiles
    high: Tiles
    #: For each level, the kind and the place of its menu.
    kinds: Annotated[list[int], LANE]
    places: Annotated[list[int], LANE]
    #: For each locked run, its first tile and the tile after its last; and the levels of these.
    heads: Annotated[list[int], MAX_JOKERS]
    tails: Annotated[list[int], MAX_JOKERS]
    junctions: int
    #: For each level and count of jokers left, the states from which the walk might finish.
    ahead: Annotated[list[Annotated[list[int], COSTS]], LEVELS]
    #: The first node, and the counts of jokers that the last may have left.
    start: int
    goal: int


@kernel
def prepare(dp: DP, case: Case, low: Tiles, high: Tiles, flags: int) -> bool:
    """Set up the walk that lays from `low` to `high`. False if it plainly cannot finish."""
    put(dp.low, low)
    put(dp.high, high)
    owed, jokers = copies(low, JOKER), copies(high, JOKER)
    exact = flags & menus.EXACT != 0 or not has_room(case, low, high, owed)
    flags |= 0 if jokers else menus.NO_JOKERS  # such menus are far quicker to build
    admit(dp, case.deck, case.locked, flags | (menus.EXACT if exact else 0))
    if case.freed == jokers > 0:
        for level in range(dp.numbers):
            dp.kinds[level] |= 0 if case.joker_levels >> level & 1 else menus.NO_JOKERS
    # Most passes have no joker, and the constant compiles to a copy with no loops over them.
    if not (_look_ahead(dp, jokers) if jokers else _look_ahead(dp, 0)):
        return False
    dp.start = runs.CLOSED | (1 << jokers if exact else (2 << jokers) - 1) << JOKER
    dp.goal = (2 << jokers - owed) - 1 << JOKER
    return dp.ahead[0][jokers] & runs.CLOSED == runs.CLOSED


@kernel
def admit(dp: DP, deck: Deck, locked: list[MeldBits], flags: int) -> None:
    """Set the kind of each level's menu, and the junctions, for these locked melds."""
    menus.make_room(dp.store)
    dp.numbers, dp.junctions = deck.numbers, 0
    for level in range(dp.numbers):
        dp.kinds[level] = flags | (menus.THREE_COLOURS if deck.colours < COLOURS else 0)
    for slot in range(MAX_JOKERS):
        _admit_locked(dp, deck, slot, locked[slot])


@kernel
def has_room(case: Case, low: Tiles, high: Tiles, owed: int) -> bool:
    """Whether every table has room for the jokers that must be laid, so that none need counting.

    A free run always has. Without one, the tiles that no locked meld can take lie in groups, and
    each colour missing at their numbers is a joker's place, taken or free.
    """
    if not owed:
        return True
    bound = low.ones
    for meld in case.locked:
        if meld.faces:
            bound &= ~(lane_of(meld.faces) if is_run(meld) else COLUMN << level_of(meld.faces))
    column = column_of(case.deck, 0)
    places = Tiles(levels(bound) * column, levels(bound & low.twos) * column)
    return size(minus(places, high)) >= owed


@kernel
def _admit_locked(dp: DP, deck: Deck, slot: int, meld: MeldBits) -> None:
    dp.heads[slot] = dp.tails[slot] = 0
    if is_run(meld):
        dp.heads[slot] = lowest(meld.faces)
        dp.tails[slot] = up(meld.faces) & ~meld.faces
        dp.junctions |= levels(dp.heads[slot] | dp.tails[slot])
    elif 0 < count_bits(meld.faces) < deck.colours:
        level = level_of(meld.faces)
        dp.kinds[level] = menus.with_seat(dp.kinds[level], missing_colours(deck, meld) >> level)


@kernel
def _cross(sets: int, level: int, joined: list[int], left: list[int]) -> int:
    for tile in joined:
        if tile >> level & COLUMN:
            sets = runs.join_locked_run(sets, lane_of(tile))
    for tile in left:
        if tile >> level & COLUMN:
            sets = runs.leave_locked_run(sets, lane_of(tile))
    return sets


@inlined
def _look_ahead(dp: DP, jokers: int) -> bool:
    """Walk down from the top with all nodes of a level merged, which can only allow too much."""
    ahead = dp.ahead
    for left in range(jokers + 1):
        ahead[dp.numbers][left] = runs.CLOSED
    for level in range(dp.numbers - 1, -1, -1):
        low, high = menus.counts_at(dp.low, level), menus.counts_at(dp.high, level)
        dp.places[level] = menus.find_menu(dp.store, dp.kinds[level], low, high)
        menu = dp.store.menus[dp.places[level]]
        for left in range(jokers + 1):
            ahead[level][left] = 0
        for later in range(jokers + 1):
            packed = runs.successors(runs.mirror(ahead[level + 1][later]))
            for cost in range(jokers + 1 - later):
                ahead[level][later + cost] |= _merged(dp, level, menu, cost, packed)
        sets = 0
        for left in range(jokers + 1):
            sets |= ahead[level][left]
            ahead[level][left] = runs.mirror(cross_junction_downwards(dp, level, sets))
        if not sets:
            return False
    return True


@inlined
def _merged(dp: DP, level: int, menu: Menu, cost: int, packed: int) -> int:
    """The union of the children by options of one cost. It stops once it can grow no more."""
    merged, most = 0, runs.select(packed, menu.loosest[cost])
    if not runs.every_colour_lives(most):
        return 0
    if cost and not dp.kinds[level] & menus.COUNTED:
        return most  # so many options repay only a best play's search
    place = menu.bounds[cost]
    while merged != most and place < menu.bounds[cost + 1]:
        sets = runs.select(packed, dp.store.options[place])
        merged |= sets if runs.every_colour_lives(sets) else 0
        place += 1
    return merged


@kernel
def cross_junction(dp: DP, level: int, node: int) -> int:
    """Add the states that a locked run allows by beginning at this level, or ending below it."""
    return _cross(node, level, dp.heads, dp.tails) if dp.junctions >> level & 1 else node


@kernel
def cross_junction_downwards(dp: DP, level: int, sets: int) -> int:
    return _cross(sets, level, dp.tails, dp.heads) if dp.junctions >> level & 1 else sets


@kernel
def unfold(dp: DP, level: int, node: int) -> int:
    """A node's successors, packed for `select`."""
    return runs.successors(cross_junction(dp, level, node))


@kernel
def best_node(dp: DP, level: int, left: int) -> int:
    """A node that contains all those of this level with at most so many jokers left."""
    return dp.ahead[level][left] | (2 << left) - 1 << JOKER


@kernel
def jokers_left(node: int) -> int:
    counts = node >> JOKER
    return int(counts >= 0b10) + int(counts >= 0b100)


@kernel
def spend(node: int, cost: int) -> int:
    """The joker part of a node, after spending so many."""
    return node >> JOKER + cost << JOKER


@kernel
def spends(node: int, child: int) -> int:
    """1 if a joker is spent on the way from a node to its child, and otherwise 0."""
    return int(node >> JOKER != child >> JOKER)

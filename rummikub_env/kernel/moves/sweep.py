"""One case as a walk over the numbers, and the look-ahead that prunes it.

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
from .case import Case
from .menus import (
    COSTS,
    COUNTED,
    EXACT,
    NO_JOKERS,
    THREE_COLOURS,
    Menu,
    Menus,
    counts_at,
    find_menu,
    make_room,
    with_seat,
)
from .runs import (
    CLOSED,
    every_colour_lives,
    join_locked_run,
    leave_locked_run,
    mirror,
    select,
    successors,
)

LEVELS = LANE + 1


class Sweep:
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
def prepare(sweep: Sweep, case: Case, low: Tiles, high: Tiles, flags: int) -> bool:
    """Set up the walk that lays from `low` to `high`. False if it plainly cannot finish."""
    put(sweep.low, low)
    put(sweep.high, high)
    owed, jokers = copies(low, JOKER), copies(high, JOKER)
    exact = flags & EXACT != 0 or not has_room(case, low, high, owed)
    flags |= 0 if jokers else NO_JOKERS  # such menus are far quicker to build
    admit(sweep, case.deck, case.locked, flags | (EXACT if exact else 0))
    if case.freed == jokers > 0:
        for level in range(sweep.numbers):
            sweep.kinds[level] |= 0 if case.joker_levels >> level & 1 else NO_JOKERS
    # Most sweeps have no joker, and the constant compiles to a copy with no loops over them.
    if not (_look_ahead(sweep, jokers) if jokers else _look_ahead(sweep, 0)):
        return False
    sweep.start = CLOSED | (1 << jokers if exact else (2 << jokers) - 1) << JOKER
    sweep.goal = (2 << jokers - owed) - 1 << JOKER
    return sweep.ahead[0][jokers] & CLOSED == CLOSED


@kernel
def admit(sweep: Sweep, deck: Deck, locked: list[MeldBits], flags: int) -> None:
    """Set the kind of each level's menu, and the junctions, for these locked melds."""
    make_room(sweep.store)
    sweep.numbers, sweep.junctions = deck.numbers, 0
    for level in range(sweep.numbers):
        sweep.kinds[level] = flags | (THREE_COLOURS if deck.colours < COLOURS else 0)
    for slot in range(MAX_JOKERS):
        _admit_locked(sweep, deck, slot, locked[slot])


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
def _admit_locked(sweep: Sweep, deck: Deck, slot: int, meld: MeldBits) -> None:
    sweep.heads[slot] = sweep.tails[slot] = 0
    if is_run(meld):
        sweep.heads[slot] = lowest(meld.faces)
        sweep.tails[slot] = up(meld.faces) & ~meld.faces
        sweep.junctions |= levels(sweep.heads[slot] | sweep.tails[slot])
    elif 0 < count_bits(meld.faces) < deck.colours:
        level = level_of(meld.faces)
        sweep.kinds[level] = with_seat(sweep.kinds[level], missing_colours(deck, meld) >> level)


@kernel
def _cross(sets: int, level: int, joined: list[int], left: list[int]) -> int:
    for tile in joined:
        if tile >> level & COLUMN:
            sets = join_locked_run(sets, lane_of(tile))
    for tile in left:
        if tile >> level & COLUMN:
            sets = leave_locked_run(sets, lane_of(tile))
    return sets


@inlined
def _look_ahead(sweep: Sweep, jokers: int) -> bool:
    """Walk down from the top with all nodes of a level merged, which can only allow too much."""
    ahead = sweep.ahead
    for left in range(jokers + 1):
        ahead[sweep.numbers][left] = CLOSED
    for level in range(sweep.numbers - 1, -1, -1):
        low, high = counts_at(sweep.low, level), counts_at(sweep.high, level)
        sweep.places[level] = find_menu(sweep.store, sweep.kinds[level], low, high)
        menu = sweep.store.menus[sweep.places[level]]
        for left in range(jokers + 1):
            ahead[level][left] = 0
        for later in range(jokers + 1):
            packed = successors(mirror(ahead[level + 1][later]))
            for cost in range(jokers + 1 - later):
                ahead[level][later + cost] |= _merged(sweep, level, menu, cost, packed)
        sets = 0
        for left in range(jokers + 1):
            sets |= ahead[level][left]
            ahead[level][left] = mirror(cross_junction_downwards(sweep, level, sets))
        if not sets:
            return False
    return True


@inlined
def _merged(sweep: Sweep, level: int, menu: Menu, cost: int, packed: int) -> int:
    """The union of the children by options of one cost. It stops once it can grow no more."""
    merged, most = 0, select(packed, menu.loosest[cost])
    if not every_colour_lives(most):
        return 0
    if cost and not sweep.kinds[level] & COUNTED:  # so many options repay only a best play's search
        return most
    place = menu.bounds[cost]
    while merged != most and place < menu.bounds[cost + 1]:
        sets = select(packed, sweep.store.options[place])
        merged |= sets if every_colour_lives(sets) else 0
        place += 1
    return merged


@kernel
def cross_junction(sweep: Sweep, level: int, node: int) -> int:
    """Add the states that a locked run allows by beginning at this level, or ending below it."""
    return _cross(node, level, sweep.heads, sweep.tails) if sweep.junctions >> level & 1 else node


@kernel
def cross_junction_downwards(sweep: Sweep, level: int, sets: int) -> int:
    return _cross(sets, level, sweep.tails, sweep.heads) if sweep.junctions >> level & 1 else sets


@kernel
def unfold(sweep: Sweep, level: int, node: int) -> int:
    """A node's successors, packed for `select`."""
    return successors(cross_junction(sweep, level, node))


@kernel
def best_node(sweep: Sweep, level: int, left: int) -> int:
    """A node that contains all those of this level with at most so many jokers left."""
    return sweep.ahead[level][left] | (2 << left) - 1 << JOKER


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

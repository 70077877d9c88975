"""Which spare tiles some walk over the numbers can lay, and whether any walk finishes.

A tile can be laid if a walk reaches its number, lays it there and goes on to the end. One search
finds the nodes that are reached and another whether a node can finish. Both remember their nodes,
so that all tiles share the work, and the search stops as soon as every tile is settled. If it drags
on, each tile still in doubt gets a walk of its own, whose look-ahead knows that it must be laid.
"""

from typing import Annotated

from ..jit import count_bits, kernel
from ..tiles import (
    COLUMN,
    JOKER,
    JOKER_BIT,
    NUMBERED,
    copies,
    levels,
    lowest,
    meldable,
    plus,
    single,
)
from .case import Case, available, needed
from .losses import BY_TILES, LOST, Losses, fill_losses
from .menus import MOST_OPTIONS, counts_at, find_menu
from .runs import every_colour_lives, select
from .sweep import LEVELS, Sweep, best_node, has_room, jokers_left, prepare, spend, spends, unfold

#: Asked for beside tiles: is there any play at all?
ANY_PLAY = JOKER_BIT << 1

#: Nodes opened before a search gives way to the next method, slower as a rule but with a lower
#: worst case: the shared search, a walk for each tile, its ends first, the exact look-ahead.
_PATIENCE, _PATIENCE_A_TILE, _LAST_PATIENCE = 18, 8, 1000
#: Only an opened node is remembered, so this is never full.
_MEMORY = 1024
#: Each of the two searches keeps at most one menu's children for each level.
_STACK = 2 * LEVELS * MOST_OPTIONS


class Nodes:
    count: int
    nodes: Annotated[list[int], _MEMORY]


class Reach:
    #: How many more nodes may be opened. At zero a search gives up, and its "no" means nothing.
    patience: int
    reached: Annotated[list[Nodes], LEVELS]
    #: Nodes that cannot finish (and those being tried), and nodes that can.
    dead: Annotated[list[Nodes], LEVELS]
    alive: Annotated[list[Nodes], LEVELS]
    stack_levels: Annotated[list[int], _STACK]
    stack_nodes: Annotated[list[int], _STACK]
    losses: Losses
    #: The levels at which the walks that finished spent jokers.
    spent: int


@kernel
def reachable(reach: Reach, sweep: Sweep, case: Case, wanted: int) -> int:
    """Those of `wanted` that a play can hold beyond the picks, leaving swaps and points aside."""
    low, high = needed(case), available(case)
    faces = high.ones | case.locked[0].faces | case.locked[1].faces
    fitting = meldable(faces, copies(high, JOKER))
    if low.ones & NUMBERED & ~fitting:
        return 0
    implied = wanted & (case.extra.ones | ANY_PLAY)
    open_tiles = wanted & ~implied & case.spare.ones & (fitting | JOKER_BIT)
    with_joker = plus(low, single(JOKER_BIT))
    if open_tiles & JOKER_BIT and has_room(case, with_joker, high, copies(with_joker, JOKER)):
        implied, open_tiles = implied | JOKER_BIT, open_tiles & NUMBERED
    found, doubtful = 0, open_tiles & JOKER_BIT
    if (implied or open_tiles & NUMBERED) and prepare(sweep, case, low, high, 0):
        _forget(reach, sweep, _PATIENCE + _PATIENCE_A_TILE * count_bits(open_tiles))
        found = _playable(reach, sweep, open_tiles & NUMBERED)
        if reach.patience <= 0:
            doubtful = open_tiles & ~found
        if found or (implied and _walk_finishes(reach, sweep)):
            found |= implied
        elif implied:
            return 0
    while doubtful:
        tile = lowest(doubtful)
        doubtful ^= tile
        if prepare(sweep, case, plus(low, single(tile)), high, 0) and _walk_finishes(reach, sweep):
            found |= tile
    return found


@kernel
def joker_hint(reach: Reach, sweep: Sweep, case: Case, hope: int) -> int:
    """Some or all of the levels at which a walk that meets one of these hopes spends jokers."""
    tile = 0 if hope & (ANY_PLAY | case.extra.ones) else lowest(hope)
    reach.spent = 0
    if prepare(sweep, case, plus(needed(case), single(tile)), available(case), 0):
        _walk_finishes(reach, sweep)
    return reach.spent


@kernel
def _forget(reach: Reach, sweep: Sweep, patience: int) -> None:
    reach.patience = patience
    for level in range(sweep.numbers + 1):
        reach.reached[level].count = reach.dead[level].count = reach.alive[level].count = 0


@kernel
def _remember(memory: Nodes, node: int) -> None:
    memory.nodes[memory.count] = node
    memory.count += 1


@kernel
def _supersede(memory: Nodes, node: int) -> None:
    """Remember a node in place of all that it contains."""
    kept = 0
    for place in range(memory.count):
        memory.nodes[kept] = memory.nodes[place]
        kept += memory.nodes[place] & ~node != 0
    memory.count = kept
    _remember(memory, node)


@kernel
def _within_any(node: int, memory: Nodes) -> bool:
    for place in range(memory.count - 1, -1, -1):  # the newest are the likeliest
        if node & ~memory.nodes[place] == 0:
            return True
    return False


@kernel
def _contains_any(node: int, memory: Nodes) -> bool:
    for place in range(memory.count):
        if memory.nodes[place] & ~node == 0:
            return True
    return False


@kernel
def _push_children(reach: Reach, sweep: Sweep, top: int, level: int, node: int, place: int) -> int:
    """Stack the children that the look-ahead allows, those that save jokers uppermost."""
    packed, menu, left = unfold(sweep, level, node), sweep.store.menus[place], jokers_left(node)
    reach.patience -= 1
    for cost in range(left, -1, -1):
        ahead, jokers = sweep.ahead[level + 1][left - cost], spend(node, cost)
        if not every_colour_lives(select(packed, menu.loosest[cost]) & ahead):
            continue
        for option in range(menu.bounds[cost], menu.bounds[cost + 1]):
            sets = select(packed, sweep.store.options[option]) & ahead
            reach.stack_levels[top], reach.stack_nodes[top] = level + 1, sets | jokers
            top += every_colour_lives(sets)
    return top


@kernel
def _walk_finishes(reach: Reach, sweep: Sweep) -> bool:
    _forget(reach, sweep, _PATIENCE)
    finishes = _finishes(reach, sweep, 0, 0, sweep.start, sweep.places[0])
    if finishes or reach.patience > 0:
        return finishes
    _forget(reach, sweep, _LAST_PATIENCE)
    finishes = _finishes_from_the_end(reach, sweep)
    if finishes or reach.patience > 0:
        return finishes
    return fill_losses(reach.losses, sweep, BY_TILES, LOST) < LOST


@kernel
def _finishes_from_the_end(reach: Reach, sweep: Sweep) -> bool:
    """Where the direct way drags on, something late in the walk is probably amiss.

    So each end of the walk is tried, shortest first, from the best node that it could start with.
    What fails from there fails from any node, and the jokers that it needs are kept for it.
    """
    kept = 0
    for level in range(sweep.numbers - 1, 0, -1):
        while not _finishes(
            reach, sweep, 0, level, best_node(sweep, level, kept), sweep.places[level]
        ):
            kept += 1
            if kept > jokers_left(sweep.start):
                return False
        for left in range(kept):
            sweep.ahead[level][left] = 0
    return _finishes(reach, sweep, 0, 0, sweep.start, sweep.places[0])


@kernel
def _finishes(reach: Reach, sweep: Sweep, base: int, first: int, start: int, place: int) -> bool:
    """Whether a walk finishes that leaves the node `start` by the menu at `place`."""
    top = _push_children(reach, sweep, base, first, start, place)
    while top > base and reach.patience > 0:
        top -= 1
        level, node = reach.stack_levels[top], reach.stack_nodes[top]
        at_end = level == sweep.numbers
        if (at_end and node & sweep.goal) or _contains_any(node, reach.alive[level]):
            _note_finish(reach, first, start, level, node)
            return True
        if not at_end and not _within_any(node, reach.dead[level]):
            _supersede(reach.dead[level], node)
            top = _push_children(reach, sweep, top, level, node, sweep.places[level])
    return False


@kernel
def _note_finish(reach: Reach, first: int, start: int, last: int, end: int) -> None:
    """The search is depth first, so the newest node of each level passed lies on this very walk."""
    node = start
    for level in range(first + 1, last):
        tried = reach.dead[level]
        tried.count -= 1
        reach.spent |= spends(node, tried.nodes[tried.count]) << level - 1
        node = tried.nodes[tried.count]
        _remember(reach.alive[level], node)
    reach.spent |= spends(node, end) << last - 1


@kernel
def _playable(reach: Reach, sweep: Sweep, wanted: int) -> int:
    unsettled = wanted
    reach.stack_levels[0], reach.stack_nodes[0] = 0, sweep.start
    top = 1
    while top and unsettled and reach.patience > 0:
        top -= 1
        level, node = reach.stack_levels[top], reach.stack_nodes[top]
        if not levels(unsettled) >> level:
            continue
        if _within_any(node, reach.reached[level]) or _within_any(node, reach.dead[level]):
            continue
        _supersede(reach.reached[level], node)
        unsettled &= ~_playable_here(reach, sweep, top, level, node, unsettled)
        if levels(unsettled) >> level + 1:
            top = _push_children(reach, sweep, top, level, node, sweep.places[level])
    return wanted & ~unsettled


@kernel
def _playable_here(reach: Reach, sweep: Sweep, top: int, level: int, node: int, tiles: int) -> int:
    """Those tiles of this level that a walk through `node` can lay once more than it must."""
    low, high = counts_at(sweep.low, level), counts_at(sweep.high, level)
    found, colours = 0, tiles >> level & COLUMN
    while colours:
        colour = lowest(colours)
        colours ^= colour
        place = find_menu(sweep.store, sweep.kinds[level], low + colour, high)
        if _finishes(reach, sweep, top, level, node, place):
            found |= colour << level
    return found

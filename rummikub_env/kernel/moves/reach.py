"""Which spare tiles some walk over the numbers can lay, and whether any walk finishes.

A tile can be laid if a walk reaches its number, lays it there and goes on to the end. One search
finds the nodes that are reached and another whether a node can finish. Both remember their nodes,
so that all tiles share the work, and the search stops as soon as every tile is settled.
"""

from typing import Annotated

from ..jit import kernel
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
from .menus import MOST_OPTIONS, counts_at, find_menu
from .runs import every_colour_lives, select
from .sweep import LEVELS, Sweep, has_room, jokers_left, prepare, spend, unfold

#: Asked for beside tiles: is there any play at all?
ANY_PLAY = JOKER_BIT << 1

#: A full memory forgets its newest node, which costs time and changes no answer.
_MEMORY = 1024
#: Each of the two searches keeps at most one menu's children for each level.
_STACK = 2 * LEVELS * MOST_OPTIONS


class Nodes:
    count: int
    nodes: Annotated[list[int], _MEMORY]


class Reach:
    reached: Annotated[list[Nodes], LEVELS]
    #: Nodes that cannot finish (and those being tried), and nodes that can.
    dead: Annotated[list[Nodes], LEVELS]
    alive: Annotated[list[Nodes], LEVELS]
    stack_levels: Annotated[list[int], _STACK]
    stack_nodes: Annotated[list[int], _STACK]


@kernel
def reachable(reach: Reach, sweep: Sweep, case: Case, wanted: int) -> int:
    """Those of `wanted` that a play can hold beyond the picks, leaving swaps and points aside."""
    low, high = needed(case), available(case)
    neighbours = high.ones | case.locked[0].faces | case.locked[1].faces
    fitting = meldable(neighbours, copies(high, JOKER))
    if low.ones & NUMBERED & ~fitting:
        return 0
    implied = wanted & (case.extra.ones | ANY_PLAY)
    open_tiles = wanted & ~implied & case.spare.ones & (fitting | JOKER_BIT)
    with_joker = plus(low, single(JOKER_BIT))
    if open_tiles & JOKER_BIT and has_room(case, with_joker, high, copies(with_joker, JOKER)):
        implied, open_tiles = implied | JOKER_BIT, open_tiles & NUMBERED
    found = 0
    if (implied or open_tiles & NUMBERED) and prepare(sweep, case, low, high, 0):
        _forget(reach, sweep)
        found = _playable(reach, sweep, open_tiles & NUMBERED)
        if found or (implied and _walk_finishes(reach, sweep)):
            found |= implied
    if open_tiles & JOKER_BIT and prepare(sweep, case, with_joker, high, 0):
        _forget(reach, sweep)
        if _walk_finishes(reach, sweep):
            found |= JOKER_BIT
    return found


@kernel
def _forget(reach: Reach, sweep: Sweep) -> None:
    for level in range(sweep.numbers + 1):
        reach.reached[level].count = reach.dead[level].count = reach.alive[level].count = 0


@kernel
def _remember(memory: Nodes, node: int) -> None:
    memory.count = min(memory.count + 1, _MEMORY)
    memory.nodes[memory.count - 1] = node


@kernel
def _within_any(node: int, memory: Nodes) -> bool:
    hits = 0  # counted to the end, which lets the processor compare several nodes at once
    for place in range(memory.count):
        hits += node & ~memory.nodes[place] == 0
    return hits > 0


@kernel
def _contains_any(node: int, memory: Nodes) -> bool:
    hits = 0
    for place in range(memory.count):
        hits += memory.nodes[place] & ~node == 0
    return hits > 0


@kernel
def _push_children(reach: Reach, sweep: Sweep, top: int, level: int, node: int, place: int) -> int:
    """Stack the children that the look-ahead allows, those that save jokers uppermost."""
    packed, menu, left = unfold(sweep, level, node), sweep.store.menus[place], jokers_left(node)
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
    return _finishes(reach, sweep, 0, 0, sweep.start, sweep.places[0])


@kernel
def _finishes(reach: Reach, sweep: Sweep, base: int, first: int, node: int, place: int) -> bool:
    """Whether a walk finishes that leaves `node` by the menu at `place`."""
    top = _push_children(reach, sweep, base, first, node, place)
    while top > base:
        top -= 1
        level, node = reach.stack_levels[top], reach.stack_nodes[top]
        at_end = level == sweep.numbers
        if (at_end and node & sweep.goal) or _contains_any(node, reach.alive[level]):
            # Depth first, so the newest node of each level passed lies on this very walk.
            for passed in range(first + 1, level):
                tried = reach.dead[passed]
                tried.count -= 1
                _remember(reach.alive[passed], tried.nodes[tried.count])
            return True
        if not at_end and not _within_any(node, reach.dead[level]):
            _remember(reach.dead[level], node)
            top = _push_children(reach, sweep, top, level, node, sweep.places[level])
    return False


@kernel
def _playable(reach: Reach, sweep: Sweep, wanted: int) -> int:
    unsettled = wanted
    reach.stack_levels[0], reach.stack_nodes[0] = 0, sweep.start
    top = 1
    while top and unsettled:
        top -= 1
        level, node = reach.stack_levels[top], reach.stack_nodes[top]
        if not levels(unsettled) >> level:
            continue
        if _within_any(node, reach.reached[level]) or _within_any(node, reach.dead[level]):
            continue
        _remember(reach.reached[level], node)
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

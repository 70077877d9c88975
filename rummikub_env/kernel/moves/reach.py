"""Which spare tiles some walk over the numbers can lay, and whether any walk finishes.

A tile can be laid if a walk reaches its number, lays it there and goes on to the end. One search
finds the nodes that are reached and another whether a node can finish. Both remember their nodes,
so that all tiles share the work, and the search stops as soon as every tile is settled. If it drags
on, each tile still in doubt gets a walk of its own, whose look-ahead knows that it must be laid.
"""

from typing import Annotated

from ..jit import count_bits, inlined, kernel
from ..tiles import (
    COLUMN,
    JOKER,
    JOKER_BIT,
    NUMBERED,
    Tiles,
    copies,
    in_own_melds,
    levels,
    lowest,
    meldable,
    plus,
    single,
)
from .case import Case, available, needed
from .dp import DP, LEVELS, best_node, has_room, jokers_left, prepare, spend, unfold
from .losses import BY_TILES, LOST, Losses, fill_losses
from .menus import counts_at, find_menu
from .runs import every_colour_lives, select

#: Asked for beside tiles: is there any play at all?
ANY_PLAY = JOKER_BIT << 1

#: Nodes opened before a search gives way to the next method, slower as a rule but with a lower
#: worst case: the shared search, a walk for each tile, its ends first, the exact look-ahead.
_PATIENCE, _PATIENCE_A_TILE, _LAST_PATIENCE = 48, 8, 1000
#: Only an opened node is remembered, and a DP pass opens at most 48 + 1,000 + (48 + 8 * 52).
_MEMORY = 1536


class Nodes:
    count: int
    nodes: Annotated[list[int], _MEMORY]


class Branch:
    """A node of the walk in hand, and how far its options have been tried."""

    node: int
    #: The node's successors, and the place of the menu that chooses among them.
    packed: int
    menu: int
    #: The option last taken, and the jokers that it spends. Options are tried from the last down.
    option: int
    cost: int


class Reach:
    #: How many more nodes may be opened. At zero a search gives up, and its "no" means nothing.
    patience: int
    reached: Annotated[list[Nodes], LEVELS]
    #: Nodes that cannot finish and nodes that can.
    dead: Annotated[list[Nodes], LEVELS]
    alive: Annotated[list[Nodes], LEVELS]
    #: By level, the walk that looks for nodes, and the one that tries to finish from a node.
    outward: Annotated[list[Branch], LEVELS]
    onward: Annotated[list[Branch], LEVELS]
    losses: Losses
    #: The levels at which the walks that finished spent jokers.
    spent: int


@kernel
def reachable(reach: Reach, dp: DP, case: Case, wanted: int) -> int:
    """Those of `wanted` that a play can hold beyond the picks, leaving swaps and points aside."""
    wanted, found = within_reach(case, wanted), 0
    if not needed(case).ones:  # any meld will do, and only a locked one can take other tiles
        found = wanted & (in_own_melds(case.spare) | case.extra.ones | ANY_PLAY)
        if not case.locked[0].faces | case.locked[1].faces:
            return found
    return found | _by_walks(reach, dp, case, wanted & ~found)


@kernel
def within_reach(case: Case, wanted: int) -> int:
    """A quick bound on `reachable`: a tile can only be laid if it has a meld of three."""
    high = available(case)
    faces = high.ones | case.locked[0].faces | case.locked[1].faces
    fitting = meldable(faces, copies(high, JOKER)) | JOKER_BIT
    if needed(case).ones & ~fitting:
        return 0
    return wanted & (case.extra.ones | ANY_PLAY | case.spare.ones & fitting)


@kernel
def _by_walks(reach: Reach, dp: DP, case: Case, wanted: int) -> int:
    low, high = needed(case), available(case)
    implied = wanted & (case.extra.ones | ANY_PLAY)
    open_tiles = wanted & ~implied
    with_joker = plus(low, single(JOKER_BIT))
    if open_tiles & JOKER_BIT and has_room(case, with_joker, high, copies(with_joker, JOKER)):
        implied, open_tiles = implied | JOKER_BIT, open_tiles & NUMBERED
    found, doubtful = 0, open_tiles & JOKER_BIT
    if (implied or open_tiles & NUMBERED) and prepare(dp, case, low, high, 0):
        _forget(reach, dp)
        if implied and not _walk_finishes(reach, dp):
            return 0
        reach.patience = _PATIENCE + _PATIENCE_A_TILE * count_bits(open_tiles)
        found = implied | _playable(reach, dp, open_tiles & NUMBERED)
        if reach.patience <= 0:
            doubtful = open_tiles & ~found
    while doubtful:
        tile = lowest(doubtful)
        doubtful ^= tile
        if _has_walk(reach, dp, case, plus(low, single(tile))):
            found |= tile
    return found


@kernel
def joker_hint(reach: Reach, dp: DP, case: Case, hope: int) -> int:
    """Some or all of the levels at which a walk that meets one of these hopes spends jokers."""
    tile = 0 if hope & (ANY_PLAY | case.extra.ones) else lowest(hope)
    reach.spent = 0
    _has_walk(reach, dp, case, plus(needed(case), single(tile)))
    return reach.spent


@kernel
def _has_walk(reach: Reach, dp: DP, case: Case, low: Tiles) -> bool:
    if not prepare(dp, case, low, available(case), 0):
        return False
    _forget(reach, dp)
    return _walk_finishes(reach, dp)


@kernel
def _forget(reach: Reach, dp: DP) -> None:
    for level in range(dp.numbers + 1):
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


@inlined
def _open(reach: Reach, dp: DP, branch: Branch, level: int, node: int, place: int) -> None:
    reach.patience -= 1
    branch.node, branch.packed, branch.menu = node, unfold(dp, level, node), place
    branch.cost, branch.option = 0, dp.store.menus[place].bounds[1]


@inlined
def _next_child(dp: DP, branch: Branch, level: int) -> int:
    """The next child that the look-ahead allows, or 0. Those that save jokers come first."""
    menu, left, option = dp.store.menus[branch.menu], jokers_left(branch.node), branch.option
    while True:
        cost = branch.cost
        ahead = dp.ahead[level + 1][left - cost]
        if every_colour_lives(select(branch.packed, menu.loosest[cost]) & ahead):
            while option > menu.bounds[cost]:
                option -= 1
                sets = select(branch.packed, dp.store.options[option]) & ahead
                if every_colour_lives(sets):
                    branch.option = option
                    return sets | spend(branch.node, cost)
        if cost == left:
            return 0
        branch.cost, option = cost + 1, menu.bounds[cost + 2]


@kernel
def _walk_finishes(reach: Reach, dp: DP) -> bool:
    reach.patience = _PATIENCE
    finishes = _finishes(reach, dp, 0, dp.start, dp.places[0])
    if finishes or reach.patience > 0:
        return finishes
    reach.patience = _LAST_PATIENCE
    finishes = _finishes_from_the_end(reach, dp)
    if finishes or reach.patience > 0:
        return finishes
    return fill_losses(reach.losses, dp, BY_TILES, LOST) < LOST


@kernel
def _finishes_from_the_end(reach: Reach, dp: DP) -> bool:
    """Where the direct way drags on, something late in the walk is probably amiss.

    So each end of the walk is tried, shortest first, from the best node that it could start with.
    What fails from there fails from any node, and the jokers that it needs are kept for it.
    """
    kept = 0
    for level in range(dp.numbers - 1, 0, -1):
        while not _finishes(reach, dp, level, best_node(dp, level, kept), dp.places[level]):
            kept += 1
            if kept > jokers_left(dp.start):
                return False
        for left in range(kept):
            dp.ahead[level][left] = 0
    return _finishes(reach, dp, 0, dp.start, dp.places[0])


@kernel
def _finishes(reach: Reach, dp: DP, first: int, start: int, place: int) -> bool:
    """Whether a walk finishes that leaves the node `start` by the menu at `place`."""
    walk, level = reach.onward, first
    _open(reach, dp, walk[level], level, start, place)
    while reach.patience > 0:
        child, at_end = _next_child(dp, walk[level], level), level + 1 == dp.numbers
        if not child and level == first:
            break
        if not child:
            _supersede(reach.dead[level], walk[level].node)
            level -= 1
        elif (at_end and child & dp.goal) or _contains_any(child, reach.alive[level + 1]):
            _note_finish(reach, first, level)
            return True
        elif not at_end and not _within_any(child, reach.dead[level + 1]):
            level += 1
            _open(reach, dp, walk[level], level, child, dp.places[level])
    return False


@kernel
def _note_finish(reach: Reach, first: int, last: int) -> None:
    for level in range(first, last + 1):
        branch = reach.onward[level]
        reach.spent |= int(branch.cost > 0) << level
        if level > first:  # the first may have taken another menu than its level's
            _remember(reach.alive[level], branch.node)


@kernel
def _playable(reach: Reach, dp: DP, wanted: int) -> int:
    """Try the tiles of each level at each node that a walk reaches there, depth first."""
    walk, unsettled, level, node = reach.outward, wanted, 0, dp.start
    while node and unsettled and reach.patience > 0:
        if not (_within_any(node, reach.reached[level]) or _within_any(node, reach.dead[level])):
            _supersede(reach.reached[level], node)
            unsettled &= ~_playable_here(reach, dp, level, node, unsettled)
            if levels(unsettled) >> level + 1:
                _open(reach, dp, walk[level], level, node, dp.places[level])
                level += 1
        while level and not levels(unsettled) >> level:
            level -= 1
        node = 0
        while level and not node:
            node = _next_child(dp, walk[level - 1], level - 1)
            if not node:
                level -= 1
    return wanted & ~unsettled


@kernel
def _playable_here(reach: Reach, dp: DP, level: int, node: int, tiles: int) -> int:
    """Those tiles of this level that a walk through `node` can lay once more than it must."""
    low, high = counts_at(dp.low, level), counts_at(dp.high, level)
    found, colours = 0, tiles >> level & COLUMN
    while colours:
        colour = lowest(colours)
        colours ^= colour
        place = find_menu(dp.store, dp.kinds[level], low + colour, high)
        if _finishes(reach, dp, level, node, place):
            found |= colour << level
    return found

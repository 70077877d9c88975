"""The walk over the numbers that leaves the least in the rack: branch and bound on the loss.

Of equal walks it is the first in the order of the menus, whichever way it is found.
"""

from typing import Annotated

from ..jit import kernel
from ..tiles import (
    JOKER,
    LANE_BITS,
    NUMBERED,
    Tiles,
    copies,
    joker_tiles,
    minus,
    numbered_value,
    only,
    plus,
    put,
    size,
)
from .case import Case, available, needed
from .dp import DP, LEVELS, jokers_left, prepare, spend, spends, unfold
from .losses import BY_FACES, LOST, TILES_FIRST, Losses, fill_losses, least_loss, prices, worth
from .menus import COUNTED, EXACT, MOST_OPTIONS, count_laid, laid_by
from .runs import every_colour_lives, select

#: Nodes opened before a search gives way to the exact look-ahead, which costs about as much. It
#: gives way sooner on a large rack, whose nodes cost more, and sooner yet after another search.
_PATIENCE, _LATER_PATIENCE, _LARGE_RACK = 2000, 100, 20
#: Nodes opened before the search for the levels of jokers gives up.
_LEVELS_PATIENCE = 500


class Visit:
    level: int
    node: int
    #: The worth of the tiles left out so far.
    loss: int
    option: int


class Visits:
    count: int
    nodes: Annotated[list[int], _PATIENCE]
    losses: Annotated[list[int], _PATIENCE]


class Best:
    #: One of those in `losses`, but not BY_FACES.
    measure: int
    patience: int
    #: The spare tiles of the best walk found.
    tiles: Tiles
    #: The levels at which it spends jokers.
    spent: int
    visited: Annotated[list[Visits], LEVELS]
    stack: Annotated[list[Visit], LEVELS * MOST_OPTIONS]
    #: The current walk.
    path: Annotated[list[Visit], LEVELS]
    losses: Losses


@kernel
def begin(best: Best, measure: int, spare: Tiles) -> None:
    best.measure = measure
    best.patience = 2 * _LATER_PATIENCE if size(spare) > _LARGE_RACK else _PATIENCE


@kernel
def most_worth(best: Best, dp: DP, case: Case, to_beat: int) -> int:
    """The most that spare tiles laid can be worth, leaving swaps and points aside.

    If that is above `to_beat`, `best.tiles` are those tiles; if not, the answer is `to_beat`.
    """
    low, high = needed(case), available(case)
    ceiling = worth(best.measure, case.spare)
    for laid in range(copies(high, JOKER), copies(low, JOKER) - 1, -1):
        jokers = joker_tiles(laid)
        if ceiling > to_beat and _prepare_laying(dp, case, low, jokers, COUNTED):
            limit = min(ceiling - to_beat, LOST)
            loss = _least_loss(best, dp, limit)
            if loss < limit:
                to_beat = ceiling - loss
                put(best.tiles, minus(plus(best.tiles, jokers), low))
        ceiling -= worth(best.measure, joker_tiles(1))
    return to_beat


@kernel
def joker_levels_beating(best: Best, dp: DP, case: Case, to_beat: int) -> int:
    """The levels at which a joker may lie, if the spare tiles laid are worth over `to_beat`."""
    low, high = needed(case), available(case)
    ceiling, found = worth(best.measure, case.spare), 0
    for laid in range(copies(high, JOKER), copies(low, JOKER) - 1, -1):
        if ceiling > to_beat and _prepare_laying(dp, case, low, joker_tiles(laid), COUNTED):
            found |= _levels_spent(best, dp, min(ceiling - to_beat, LOST))
        ceiling -= worth(best.measure, joker_tiles(1))
    return found


@kernel
def may_open(best: Best, dp: DP, case: Case, low: Tiles) -> bool:
    """Whether a walk that lays `low` is worth the case's points.

    That is exact, but for a joker that some run finds room for: its face there may be a lower one.
    """
    high = available(case)
    for laid in range(copies(high, JOKER), copies(low, JOKER) - 1, -1):
        limit = numbered_value(high) + laid * case.deck.numbers - case.points + 1
        if _prepare_laying(dp, case, low, joker_tiles(laid), COUNTED | EXACT) and (
            fill_losses(best.losses, dp, BY_FACES, limit) < limit
        ):
            return True
    return False


@kernel
def _prepare_laying(dp: DP, case: Case, low: Tiles, jokers: Tiles, flags: int) -> bool:
    """Set up the walk that lays just these jokers."""
    high = only(available(case), NUMBERED)
    return prepare(dp, case, plus(only(low, NUMBERED), jokers), plus(high, jokers), flags)


@kernel
def _least_loss(best: Best, dp: DP, limit: int) -> int:
    """The least loss below `limit`, with all the numbered tiles of its walk in `best.tiles`."""
    _start(best, dp)
    top, patience = 1, best.patience
    if best.measure == TILES_FIRST:  # it prunes less, having no ties to cut off
        patience = min(4 * patience, _PATIENCE)
    while top:
        if not patience:
            best.patience = _LATER_PATIENCE
            return _go_straight(best, dp, limit)
        top -= 1
        visit = best.stack[top]
        level, node, loss = visit.level, visit.node, visit.loss
        if loss >= limit:
            continue
        best.path[level] = visit
        if level < dp.numbers:
            if _is_new(best.visited[level], node, loss):
                top = _push_children(best, dp, top, level, node, loss, limit)
                patience -= 1
        elif node & dp.goal:
            limit = loss
            _note_walk(best, dp)
    return limit


@kernel
def _go_straight(best: Best, dp: DP, limit: int) -> int:
    """The walk that the search would have ended on: at each level, the first that can be best."""
    least = fill_losses(best.losses, dp, best.measure, limit)
    if least >= limit:
        return limit
    node, loss = dp.start, 0
    for level in range(1, dp.numbers + 1):
        for top in range(_push_children(best, dp, 0, level - 1, node, loss, limit) - 1, -1, -1):
            best.path[level] = best.stack[top]
            node, loss = best.path[level].node, best.path[level].loss
            if loss <= least and loss + least_loss(best.losses, level, node) == least:
                break
    _note_walk(best, dp)
    return least


@kernel
def _levels_spent(best: Best, dp: DP, limit: int) -> int:
    """The levels at which the walks that lose less than `limit` spend jokers.

    It is all of them if such a walk has a joker over, which may lie anywhere, or if they are many.
    """
    if fill_losses(best.losses, dp, best.measure, limit) >= limit:
        return 0
    _start(best, dp)
    top, spent, patience = 1, 0, _LEVELS_PATIENCE
    while top:
        top -= 1
        visit = best.stack[top]
        level, node, loss = visit.level, visit.node, visit.loss
        if loss + least_loss(best.losses, level, node) >= limit:
            continue
        if not patience or (level == dp.numbers and jokers_left(node)):
            return LANE_BITS
        best.path[level] = visit
        if level:
            spent |= spends(best.path[level - 1].node, node) << level - 1
        if level < dp.numbers and _is_new(best.visited[level], node, loss):
            top = _push_children(best, dp, top, level, node, loss, limit)
            patience -= 1
    return spent


@kernel
def _start(best: Best, dp: DP) -> None:
    for level in range(dp.numbers):
        best.visited[level].count = 0
    _push(best, 0, 0, dp.start, 0, 0)


@kernel
def _push(best: Best, top: int, level: int, node: int, loss: int, option: int) -> None:
    visit = best.stack[top]
    visit.level, visit.node, visit.loss, visit.option = level, node, loss, option


@kernel
def _is_new(visits: Visits, node: int, loss: int) -> bool:
    """Remember a visit, unless an earlier one had as good a node for as small a loss."""
    hits = 0  # counted to the end, which lets the processor compare several visits at once
    for place in range(visits.count):
        hits += (node & ~visits.nodes[place] == 0) & (visits.losses[place] <= loss)
    if hits:
        return False
    visits.nodes[visits.count], visits.losses[visits.count] = node, loss
    visits.count += 1
    return True


@kernel
def _push_children(
    best: Best, dp: DP, top: int, level: int, node: int, loss: int, limit: int
) -> int:
    packed, left = unfold(dp, level, node), jokers_left(node)
    menu = dp.store.menus[dp.places[level]]
    unlaid, a_tile, _ = prices(dp, level, best.measure)
    for cost in range(left, -1, -1):
        ahead, jokers = dp.ahead[level + 1][left - cost], spend(node, cost)
        if not every_colour_lives(select(packed, menu.loosest[cost]) & ahead):
            continue
        for place in range(menu.bounds[cost], menu.bounds[cost + 1]):
            option = dp.store.options[place]
            sets = select(packed, option) & ahead
            child_loss = loss + unlaid - count_laid(option) * a_tile
            _push(best, top, level + 1, sets | jokers, child_loss, option)
            top += every_colour_lives(sets) & (child_loss < limit)  # a branch here is a coin toss
    return top


@kernel
def _note_walk(best: Best, dp: DP) -> None:
    ones = twos = best.spent = 0
    for level in range(dp.numbers):
        best.spent |= spends(best.path[level].node, best.path[level + 1].node) << level
        laid = laid_by(best.path[level + 1].option)
        ones |= laid.ones << level
        twos |= laid.twos << level
    put(best.tiles, Tiles(ones, twos))

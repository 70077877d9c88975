"""The walk over the numbers that leaves the least in the rack: branch and bound on the loss."""

from typing import Annotated

from ..jit import kernel
from ..tiles import (
    COLUMN,
    JOKER,
    JOKER_VALUE,
    NUMBERED,
    Tiles,
    copies,
    joker_tiles,
    minus,
    only,
    plus,
    put,
    size,
    value,
)
from .case import Case, available, needed
from .menus import COUNTED, MOST_OPTIONS, count_laid, laid_by
from .runs import every_colour_lives, select
from .sweep import LEVELS, Sweep, jokers_left, prepare, spend, unfold

#: A full memory forgets its newest visit, which costs time and changes no score.
_MEMORY = 2048


class Visit:
    level: int
    node: int
    #: The worth of the tiles left out so far.
    loss: int
    option: int


class Visits:
    count: int
    nodes: Annotated[list[int], _MEMORY]
    losses: Annotated[list[int], _MEMORY]


class Best:
    #: Whether tiles are worth their value, or one each.
    by_points: bool
    #: The spare tiles of the best walk found.
    tiles: Tiles
    visited: Annotated[list[Visits], LEVELS]
    stack: Annotated[list[Visit], LEVELS * MOST_OPTIONS]
    #: The option that led to each level of the current walk.
    path: Annotated[list[int], LEVELS]


@kernel
def worth(best: Best, tiles: Tiles) -> int:
    return value(tiles) if best.by_points else size(tiles)


@kernel
def most_worth(best: Best, sweep: Sweep, case: Case, to_beat: int) -> int:
    """The most that spare tiles laid can be worth, leaving swaps and points aside.

    If that is above `to_beat`, `best.tiles` are those tiles; if not, the answer is `to_beat`.
    """
    low, high = needed(case), available(case)
    ceiling = worth(best, case.spare)
    for laid in range(copies(high, JOKER), copies(low, JOKER) - 1, -1):
        jokers = joker_tiles(laid)
        with_low, with_high = plus(only(low, NUMBERED), jokers), plus(only(high, NUMBERED), jokers)
        if ceiling > to_beat and prepare(sweep, case, with_low, with_high, COUNTED):
            loss = _least_loss(best, sweep, ceiling - to_beat)
            if ceiling - loss > to_beat:
                to_beat = ceiling - loss
                put(best.tiles, minus(plus(best.tiles, jokers), low))
        ceiling -= JOKER_VALUE if best.by_points else 1
    return to_beat


@kernel
def _least_loss(best: Best, sweep: Sweep, limit: int) -> int:
    """The least loss below `limit`, with all the numbered tiles of its walk in `best.tiles`."""
    for level in range(sweep.numbers):
        best.visited[level].count = 0
    _push(best, 0, 0, sweep.start, 0, 0)
    top = 1
    while top:
        top -= 1
        visit = best.stack[top]
        level, node, loss = visit.level, visit.node, visit.loss
        if loss >= limit:
            continue
        best.path[level] = visit.option
        if level < sweep.numbers:
            if _is_new(best.visited[level], node, loss):
                top = _push_children(best, sweep, top, level, node, loss, limit)
        elif node & sweep.goal:
            limit = loss
            _note_walk(best, sweep)
    return limit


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
    visits.count = min(visits.count + 1, _MEMORY)
    visits.nodes[visits.count - 1], visits.losses[visits.count - 1] = node, loss
    return True


@kernel
def _push_children(
    best: Best, sweep: Sweep, top: int, level: int, node: int, loss: int, limit: int
) -> int:
    packed, left = unfold(sweep, level, node), jokers_left(node)
    menu = sweep.store.menus[sweep.places[level]]
    at_hand = size(only(sweep.high, COLUMN << level))
    weight = level + 1 if best.by_points else 1
    for cost in range(left, -1, -1):
        ahead, jokers = sweep.ahead[level + 1][left - cost], spend(node, cost)
        for place in range(menu.bounds[cost], menu.bounds[cost + 1] if ahead else 0):
            option = sweep.store.options[place]
            sets = select(packed, option) & ahead
            if every_colour_lives(sets):
                child_loss = loss + weight * (at_hand - count_laid(option))
                _push(best, top, level + 1, sets | jokers, child_loss, option)
                top += child_loss < limit
    return top


@kernel
def _note_walk(best: Best, sweep: Sweep) -> None:
    ones = twos = 0
    for level in range(sweep.numbers):
        laid = laid_by(best.path[level + 1])
        ones |= laid.ones << level
        twos |= laid.twos << level
    put(best.tiles, Tiles(ones, twos))

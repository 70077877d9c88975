"""The exact look-ahead: for every single state of the DP, the least that the rest must lose.

It is the plain dynamic programme, whose work has the same ceiling in every position, so a search
that drags on gives way to it. A *grid* has an axis for each colour, the first changing fastest.
Between two numbers an axis lists a colour's six states. Within a number it lists its ten *moves*:
a state, together with how many tiles its runs then take.
"""

from typing import Annotated, Any

import numpy as np

from ...rulebook.tiles import COLOURS, JOKER_VALUE
from ..jit import Short, bit_index, inlined, kernel
from ..tiles import COLUMN, JOKER_BIT, LANE, Tiles, only, size, value
from .dp import DP, LEVELS, cross_junction, jokers_left, spend
from .menus import COSTS, count_laid
from .runs import TAKES

#: What tiles are worth: one each; their values; their values with a joker at its face, as in an
#: opening; one of the first two, with the other to break ties.
BY_TILES, BY_POINTS, BY_FACES, TILES_FIRST, POINTS_FIRST = range(5)
#: What a best play leaves holds no meld, and so at most four tiles of each number, the jokers and
#: a discard. Of two such racks, the one with fewer tiles is worth under 256 points more, and the
#: one worth less has under 32 tiles more. So these weights put one measure strictly first.
_A_TILE, _A_POINT = 256, 32
#: More than such a rack's numbered tiles are worth by any measure. Twice this still fits a `Short`.
LOST = (1 << 14) - 1

#: The states, by the lengths of their two unfinished runs, in the order of `runs`.
_STATES = 6
_00, _01, _02, _11, _12, _22 = range(_STATES)
#: A move is a state's number plus one of these. Only the first states can take fewer than two.
_TAKE_TWO, _TAKE_ONE, _TAKE_NONE, _MOVES = 0, 6, 9, 10
_COUNTS = len(TAKES)

Grid = Annotated[list[Short], _STATES**COLOURS]
#: The last axis is never spread into moves, so that the grids in use fit the processor's cache.
_LAST_STRIDE = _MOVES ** (COLOURS - 1)
MoveGrid = Annotated[list[Short], _STATES * _LAST_STRIDE]


class Losses:
    #: For each level and count of jokers left.
    grids: Annotated[list[Annotated[list[Grid], COSTS]], LEVELS]
    #: For each count of jokers spent, a level's own loss by each move. The last axis lists counts.
    own: Annotated[list[MoveGrid], COSTS]
    #: For each count of jokers left, the loss above after each move. The last axis lists states.
    above: Annotated[list[MoveGrid], COSTS]
    #: Grids on their way from one kind of axis to another.
    scratch: Annotated[list[MoveGrid], 2]


@kernel
def worth(measure: int, tiles: Tiles) -> int:
    return _weigh(measure, size(tiles), value(tiles))


@kernel
def worth_at_least(measure: int, least: int) -> int:
    """The kinds of tile that are each worth this much."""
    kinds = JOKER_BIT if _weigh(measure, 1, JOKER_VALUE) >= least else 0
    for level in range(LANE):
        kinds |= COLUMN << level if _weigh(measure, 1, level + 1) >= least else 0
    return kinds


@kernel
def _weigh(measure: int, tiles: int, points: int) -> int:
    if measure == TILES_FIRST:
        return tiles * _A_TILE + points
    if measure == POINTS_FIRST:
        return points * _A_POINT + tiles
    return tiles if measure == BY_TILES else points


@kernel
def prices(dp: DP, level: int, measure: int) -> tuple[int, int, int]:
    """At one level: the loss if no tile is laid, a tile's worth, and what a joker falls short."""
    a_tile = _weigh(measure, 1, level + 1)
    below_top = dp.numbers - (level + 1) if measure == BY_FACES else 0
    return size(only(dp.high, COLUMN << level)) * a_tile, a_tile, below_top


@kernel
def fill_losses(losses: Losses, dp: DP, measure: int, limit: int) -> int:
    """The least loss of a whole walk, or `limit` if that is less, with grids left unfilled."""
    jokers = jokers_left(dp.start)
    for left in range(jokers + 1):
        _fill(losses.grids[dp.numbers][left], _STATES**COLOURS)
        if spend(dp.start, jokers - left) & dp.goal:
            losses.grids[dp.numbers][left][_00] = 0
    for level in range(dp.numbers - 1, -1, -1):
        least = LOST
        for count in range(jokers + 1):
            _find_own(losses, dp, level, count, measure)
            _find_above(losses, losses.grids[level + 1][count], losses.above[count])
            grid = losses.grids[level][count]
            _choose_moves(losses, count, grid)
            if dp.junctions >> level & 1:
                _cross(dp, level, grid, losses.scratch[0])
            for place in range(len(grid)):
                least = min(least, grid[place])
        if least >= limit:
            return limit
    return min(least_loss(losses, 0, dp.start), limit)


@kernel
def least_loss(losses: Losses, level: int, node: int) -> int:
    """The least that a walk from any state of a node loses."""
    grid, least = losses.grids[level][jokers_left(node)], LOST
    for orange in range(_STATES):
        for blue in range(_STATES if node >> 3 * LANE + orange & 1 else 0):
            for red in range(_STATES if node >> 2 * LANE + blue & 1 else 0):
                row = ((orange * _STATES + blue) * _STATES + red) * _STATES
                for black in range(_STATES if node >> LANE + red & 1 else 0):
                    least = min(least, grid[row + black] if node >> black & 1 else LOST)
    return least


@inlined
def _fill(grid: list[int], length: int) -> None:
    for place in range(length):
        grid[place] = LOST


@kernel
def _find_own(losses: Losses, dp: DP, level: int, cost: int, measure: int) -> None:
    """The least loss for each count of tiles that the colours take, and so for each move."""
    menu = dp.store.menus[dp.places[level]]
    first, second = losses.scratch[0], losses.scratch[1]
    _fill(second, _COUNTS**COLOURS)
    unlaid, a_tile, below_top = prices(dp, level, measure)
    for index in range(menu.bounds[cost], menu.bounds[cost + 1]):
        option = dp.store.options[index]
        loss = unlaid - count_laid(option) * a_tile + cost * below_top
        for orange in _counts_allowed(option, 3):
            for blue in _counts_allowed(option, 2):
                for red in _counts_allowed(option, 1):
                    row = ((orange * _COUNTS + blue) * _COUNTS + red) * _COUNTS
                    for black in _counts_allowed(option, 0):
                        second[row + black] = min(second[row + black], loss)
    _counts_to_moves(second, first, _COUNTS**3, 1)
    _counts_to_moves(first, second, _COUNTS**2, _MOVES)
    _counts_to_moves(second, losses.own[cost], _COUNTS, _MOVES**2)


@kernel
def _counts_allowed(option: int, colour: int) -> range:
    lane = option >> colour * LANE
    fewest = 0 if lane & TAKES[0] else 1 if lane & TAKES[1] else 2
    return range(fewest, 3 if lane & TAKES[2] else 2 if lane & TAKES[1] else 1)


@kernel
def _find_above(losses: Losses, states: list[int], moves: list[int]) -> None:
    first, second = losses.scratch[0], losses.scratch[1]
    _states_to_moves(states, first, _STATES**3, 1)
    _states_to_moves(first, second, _STATES**2, _MOVES)
    _states_to_moves(second, moves, _STATES, _MOVES**2)


@kernel
def _choose_moves(losses: Losses, left: int, states: list[int]) -> None:
    first, second = losses.scratch[0], losses.scratch[1]
    _fill(first, len(first))
    for cost in range(COSTS):  # with a fixed count, LLVM vectorises the sums
        if cost <= left:
            _offer_sums(first, losses.own[cost], losses.above[left - cost])
    _moves_to_states(first, second, _STATES, _MOVES**2)
    _moves_to_states(second, first, _STATES**2, _MOVES)
    _moves_to_states(first, states, _STATES**3, 1)


@kernel
def _offer_sums(least: list[int], own: list[int], above: list[int]) -> None:
    """Add the two losses for each move of the last colour, and keep each state's least."""
    for offset in range(_LAST_STRIDE):
        later = _after_moves(above, offset, _LAST_STRIDE)
        for move in range(_MOVES):
            here = own[_count_of(move) * _LAST_STRIDE + offset]
            total: Any = np.int16(here + later[move])  # narrow, so that more fit a vector
            place = _state_of(move) * _LAST_STRIDE + offset
            least[place] = min(least[place], total)


@inlined
def _count_of(move: int) -> int:
    return int(move < _TAKE_NONE) + int(move < _TAKE_ONE)


@inlined
def _state_of(move: int) -> int:
    return move - (_TAKE_NONE if move >= _TAKE_NONE else _TAKE_ONE if move >= _TAKE_ONE else 0)


@inlined
def _after_moves(states: list[int], first: int, stride: int) -> tuple[int, ...]:
    """Along one axis, each move is as good as the best state that it leads to."""
    closed, one = states[first + _00 * stride], states[first + _01 * stride]
    two, ones = min(one, states[first + _02 * stride]), states[first + _11 * stride]
    one_two = min(ones, states[first + _12 * stride])
    twos = min(one_two, states[first + _22 * stride])
    take_two = ones, one_two, min(one_two, one), twos, min(twos, two), min(twos, two, closed)
    take_one = one, two, min(two, closed)
    return take_two + take_one + (closed,)


# Each of the next three changes one axis, with `stride` entries inside it and `blocks` outside.


@inlined
def _counts_to_moves(counts: list[int], moves: list[int], blocks: int, stride: int) -> None:
    for block in range(blocks):
        for move in range(_MOVES):
            count = _count_of(move)
            old, new = (block * _COUNTS + count) * stride, (block * _MOVES + move) * stride
            for offset in range(stride):
                moves[new + offset] = counts[old + offset]


@inlined
def _states_to_moves(states: list[int], moves: list[int], blocks: int, stride: int) -> None:
    for block in range(blocks):
        for offset in range(stride):
            after = _after_moves(states, block * _STATES * stride + offset, stride)
            for move in range(_MOVES):
                moves[(block * _MOVES + move) * stride + offset] = after[move]


@inlined
def _moves_to_states(moves: list[int], states: list[int], blocks: int, stride: int) -> None:
    """A state is as good as its best move."""
    for block in range(blocks):
        for offset in range(stride):
            old, new = block * _MOVES * stride + offset, block * _STATES * stride + offset
            for state in range(_STATES):
                least = moves[old + (_TAKE_TWO + state) * stride]
                if state <= _02:
                    least = min(least, moves[old + (_TAKE_ONE + state) * stride])
                if state == _00:
                    least = min(least, moves[old + _TAKE_NONE * stride])
                states[new + state * stride] = least


@kernel
def _cross(dp: DP, level: int, grid: list[int], before: list[int]) -> None:
    """Where a locked run begins or has ended, a state is as good as any that it may turn into."""
    stride = 1
    for colour in range(COLOURS):
        for place in range(len(grid)):
            before[place] = grid[place]
        for state in range(_STATES):
            own = 1 << colour * LANE + state
            others = (cross_junction(dp, level, own) & ~own) >> colour * LANE
            while others:
                shift = (bit_index(others) - state) * stride
                others &= others - 1
                for first in range(state * stride, len(grid), _STATES * stride):
                    for place in range(first, first + stride):
                        grid[place] = min(grid[place], before[place + shift])
        stride *= _STATES

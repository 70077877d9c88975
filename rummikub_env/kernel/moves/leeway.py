"""Every tile that a heap could gain, or lose, and then be melds: all from two walks.

One walk goes up the numbers and one down, and each keeps the nodes that it reaches. A tile's answer
is whether a changed menu at its number joins a node from below to one from above.

This describes positions, and no mask rests on it. Swaps are left aside, a joker may be left over,
and a level with too many nodes has some of them merged. The last two can only allow too much.
"""

from typing import Annotated

from ..jit import bit_index, inlined, kernel
from ..tiles import (
    COLUMN,
    JOKER,
    NUMBERED,
    Tiles,
    copies,
    highest_numbered,
    level_of,
    levels,
    lowest,
    put,
)
from .dp import DP, LEVELS, cross_junction, cross_junction_downwards
from .menus import COSTS, Menu, counts_at, find_menu
from .runs import CLOSED, every_colour_lives, leading_to, mirror, select, successors

_ROOM = 16
_PAIRS = (COSTS * _ROOM) ** 2


class Front:
    """The sets of run states that a walk reaches, none within another."""

    count: int
    sets: Annotated[list[int], _ROOM]


class Fronts:
    #: By the jokers spent.
    by_jokers: Annotated[list[Front], COSTS]


class Joints:
    """Each pair of nodes below and above one level: the successors that meet, and jokers left."""

    count: int
    packed: Annotated[list[int], _PAIRS]
    left: Annotated[list[int], _PAIRS]


class Leeway:
    low: Tiles
    high: Tiles
    jokers: int
    #: Just below each level, from below and from above. The second are as read downwards.
    rising: Annotated[list[Fronts], LEVELS]
    falling: Annotated[list[Fronts], LEVELS]
    #: The highest and the lowest level that they reach.
    top: int
    bottom: int
    #: After `amend`, the tiles whose answers may not be those of the heap before.
    affected: int


@kernel
def survey(leeway: Leeway, dp: DP, low: Tiles, high: Tiles) -> None:
    """Walk both ways, laying from `low` to `high`. The DP has admitted the locked melds."""
    _set_heap(leeway, low, high)
    leeway.top, leeway.bottom, leeway.affected = 0, dp.numbers, NUMBERED
    _begin(leeway.rising[0], cross_junction(dp, 0, CLOSED))
    _begin(leeway.falling[dp.numbers], CLOSED)
    while leeway.top < dp.numbers and _pass_level(leeway, dp, leeway.top, True):
        leeway.top += 1
    while leeway.bottom > 0 and _pass_level(leeway, dp, leeway.bottom - 1, False):
        leeway.bottom -= 1


@kernel
def amend(leeway: Leeway, before: Leeway, dp: DP, low: Tiles, high: Tiles) -> None:
    """As `survey`, but only from where the heap differs until the walks agree again."""
    changed = levels(_unlike(low, before.low) | _unlike(high, before.high))
    if copies(high, JOKER) != before.jokers or not changed:
        survey(leeway, dp, low, high)
        return
    first, last = level_of(changed), level_of(highest_numbered(changed))
    _set_heap(leeway, low, high)
    leeway.top, leeway.bottom = min(before.top, first), max(before.bottom, last + 1)
    for level in range(LEVELS):
        leeway.rising[level], leeway.falling[level] = before.rising[level], before.falling[level]
    leeway.affected = _between(_fall(leeway, before, dp, first), _rise(leeway, before, dp, last))


@kernel
def is_melds(leeway: Leeway, dp: DP) -> bool:
    if leeway.top == dp.numbers:
        for front in leeway.rising[leeway.top].by_jokers:
            for node in range(front.count):
                if front.sets[node] & CLOSED == CLOSED:
                    return True
    return False


@kernel
def could_gain(leeway: Leeway, dp: DP, joints: Joints, wanted: int) -> int:
    """Those of `wanted` of which one more copy could be laid."""
    return _changes(leeway, dp, joints, wanted & ~leeway.high.twos, 1)


@kernel
def could_lose(leeway: Leeway, dp: DP, joints: Joints, wanted: int) -> int:
    """Those of `wanted` of which one copy fewer would do."""
    return _changes(leeway, dp, joints, wanted & leeway.low.ones, -1)


@kernel
def _set_heap(leeway: Leeway, low: Tiles, high: Tiles) -> None:
    put(leeway.low, low)
    put(leeway.high, high)
    leeway.jokers = copies(high, JOKER)


@kernel
def _unlike(tiles: Tiles, others: Tiles) -> int:
    return tiles.ones ^ others.ones | tiles.twos ^ others.twos


@kernel
def _between(start: int, stop: int) -> int:
    """The tiles of these levels."""
    return COLUMN * ((1 << stop) - (1 << start)) if start < stop else 0


@kernel
def _rise(leeway: Leeway, before: Leeway, dp: DP, last: int) -> int:
    """Go on upwards, and give the level from which the walk is as it was before."""
    while leeway.top < dp.numbers and _pass_level(leeway, dp, leeway.top, True):
        level = leeway.top = leeway.top + 1
        if last < level <= before.top and _alike(leeway.rising[level], before.rising[level]):
            leeway.top = before.top
            return level
    return dp.numbers


@kernel
def _fall(leeway: Leeway, before: Leeway, dp: DP, first: int) -> int:
    while leeway.bottom > 0 and _pass_level(leeway, dp, leeway.bottom - 1, False):
        level = leeway.bottom = leeway.bottom - 1
        if before.bottom <= level <= first and _alike(leeway.falling[level], before.falling[level]):
            leeway.bottom = before.bottom
            return level
    return 0


@kernel
def _alike(these: Fronts, those: Fronts) -> bool:
    unlike = 0
    for spent in range(COSTS):
        one, other = these.by_jokers[spent], those.by_jokers[spent]
        unlike |= one.count ^ other.count
        for node in range(one.count):
            unlike |= one.sets[node] ^ other.sets[node]
    return unlike == 0


@kernel
def _changes(leeway: Leeway, dp: DP, joints: Joints, tiles: int, change: int) -> int:
    found = 0
    tiles &= _between(max(leeway.bottom - 1, 0), min(leeway.top + 1, dp.numbers))
    waiting = levels(tiles)
    while waiting:
        level = bit_index(waiting)
        waiting &= waiting - 1
        _list_joints(joints, leeway.rising[level], leeway.falling[level + 1], leeway.jokers)
        colours = tiles >> level & COLUMN if joints.count else 0
        while colours:
            colour = lowest(colours)
            colours ^= colour
            menu = _menu(leeway, dp, level, change * colour)
            found |= colour << level if _joins(joints, dp, menu) else 0
    return found


@inlined
def _menu(leeway: Leeway, dp: DP, level: int, more: int) -> Menu:
    low, high = counts_at(leeway.low, level) + more, counts_at(leeway.high, level) + more
    return dp.store.menus[find_menu(dp.store, dp.kinds[level], low, high)]


@kernel
def _begin(fronts: Fronts, sets: int) -> None:
    for front in fronts.by_jokers:
        front.count = 0
    fronts.by_jokers[0].sets[0], fronts.by_jokers[0].count = sets, int(sets != 0)


@kernel
def _pass_level(leeway: Leeway, dp: DP, level: int, upwards: bool) -> bool:
    """Take one walk across a level. False if no node is left."""
    if leeway.jokers:
        return _pass_with(leeway, dp, level, upwards, leeway.jokers)
    return _pass_with(leeway, dp, level, upwards, 0)  # a copy with no loops over jokers


@inlined
def _pass_with(leeway: Leeway, dp: DP, level: int, upwards: bool, jokers: int) -> bool:
    before = leeway.rising[level] if upwards else leeway.falling[level + 1]
    after = leeway.rising[level + 1] if upwards else leeway.falling[level]
    menu, lives = _menu(leeway, dp, level, 0), False
    _begin(after, 0)
    for spent in range(jokers + 1):
        front = before.by_jokers[spent]
        for node in range(front.count):
            packed = successors(front.sets[node])
            for cost in range(jokers + 1 - spent):
                for option in range(menu.bounds[cost], menu.bounds[cost + 1]):
                    sets = select(packed, dp.store.options[option])
                    if every_colour_lives(sets):
                        _keep(after, spent + cost, _crossed(dp, level, sets, upwards))
                        lives = True
    return lives


@inlined
def _crossed(dp: DP, level: int, sets: int, upwards: bool) -> int:
    if upwards:
        return cross_junction(dp, level + 1, sets)
    return cross_junction_downwards(dp, level, sets)


@inlined
def _keep(fronts: Fronts, spent: int, sets: int) -> None:
    """Add a node in place of all that it contains, unless one as cheap contains it."""
    for fewer in range(spent + 1):
        front = fronts.by_jokers[fewer]
        for node in range(front.count):
            if sets & ~front.sets[node] == 0:
                return
    front, kept = fronts.by_jokers[spent], 0
    for node in range(front.count):
        front.sets[kept] = front.sets[node]
        kept += front.sets[node] & ~sets != 0
    if kept == _ROOM:
        kept -= 1
        sets |= front.sets[kept]
    front.sets[kept], front.count = sets, kept + 1


@kernel
def _list_joints(joints: Joints, below: Fronts, above: Fronts, jokers: int) -> None:
    joints.count = 0
    for spent in range(jokers + 1):
        for node in range(below.by_jokers[spent].count):
            packed = successors(below.by_jokers[spent].sets[node])
            for later in range(jokers + 1 - spent):
                front = above.by_jokers[later]
                for other in range(front.count):
                    joints.packed[joints.count] = leading_to(packed, mirror(front.sets[other]))
                    joints.left[joints.count] = jokers - spent - later
                    joints.count += 1


@inlined
def _joins(joints: Joints, dp: DP, menu: Menu) -> bool:
    for pair in range(joints.count):
        for option in range(menu.bounds[0], menu.bounds[joints.left[pair] + 1]):
            if every_colour_lives(select(joints.packed[pair], dp.store.options[option])):
                return True
    return False

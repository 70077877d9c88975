"""The exact answers: sweeps over the cases of a position, skipping cases that can add nothing.

Each search starts from the case at `base` of the stack, uses it up, and leaves all below it alone.
"""

from ..jit import kernel
from ..tiles import JOKER, Tiles, copies, lowest, only, plus, put, single
from .best import Best, most_worth, worth
from .case import Case, available, needed, surely_worth
from .reach import ANY_PLAY, Reach, reachable
from .split import Cases, falls_short, is_plain, split, swap_is_open
from .sweep import Sweep, joker_levels


class Search:
    cases: Cases
    sweep: Sweep
    reach: Reach
    best: Best


@kernel
def playable(search: Search, base: int, wanted: int) -> int:
    """Those of `wanted` that some legal play holds beyond the picks."""
    stack = search.cases.stack
    stack[base].hope = wanted
    found, top = 0, base + 1
    while top > base and found != wanted:
        top -= 1
        case = stack[top]
        case.hope = _narrow(search, case, case.hope & ~found)
        if is_plain(case):
            found |= case.hope
        elif case.hope:
            _confine_last_joker(search, case, case.hope)
            top = split(search.cases, top)
    return found


@kernel
def has_play(search: Search, base: int) -> bool:
    return playable(search, base, ANY_PLAY) != 0


@kernel
def _narrow(search: Search, case: Case, hope: int) -> int:
    if not hope or swap_is_open(case):
        return hope
    if not surely_worth(case.picks, case.points) and falls_short(search.cases, case):
        return 0
    return reachable(search.reach, search.sweep, case, hope)


@kernel
def _confine_last_joker(search: Search, case: Case, hope: int) -> None:
    """With one joker left to place, its meld need only be tried where it can help a hope."""
    low, high = needed(case), available(case)
    if not case.freed or swap_is_open(case) or copies(high, JOKER) > 1:
        return
    if hope & (ANY_PLAY | case.extra.ones):
        case.joker_levels = joker_levels(search.sweep, case, low, high)
        return
    case.joker_levels = 0
    while hope:
        case.joker_levels |= joker_levels(search.sweep, case, plus(low, single(lowest(hope))), high)
        hope &= hope - 1


@kernel
def best_play(search: Search, base: int, by_points: bool, to_beat: int) -> Tiles:
    """The tiles that the best legal play lays beyond the picks; none unless it beats `to_beat`."""
    stack, best = search.cases.stack, search.best
    best.by_points = by_points
    stack[base].hope = worth(best, stack[base].spare)
    result, top = single(0), base + 1
    while top > base:
        top -= 1
        case = stack[top]
        if case.hope > to_beat and not swap_is_open(case):
            case.hope = _best_bound(search, case, to_beat)
            is_legal = not case.freed and surely_worth(plus(case.picks, best.tiles), case.points)
            if case.hope > to_beat and is_legal:
                result, to_beat = plus(case.extra, best.tiles), case.hope
        if case.hope > to_beat:
            _confine_last_joker(search, case, ANY_PLAY)
            top = split(search.cases, top)
    return result


@kernel
def _best_bound(search: Search, case: Case, to_beat: int) -> int:
    """The worth of the best walk. Dropping the tiles that no walk lays first tightens its bound."""
    possible = _narrow(search, case, case.spare.ones | ANY_PLAY)
    if not possible:
        return to_beat
    put(case.spare, only(case.spare, possible))
    laid = worth(search.best, case.extra)
    return laid + most_worth(search.best, search.sweep, case, to_beat - laid)

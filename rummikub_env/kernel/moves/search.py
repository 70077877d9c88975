"""The exact answers: sweeps over the cases of a position, skipping cases that can add nothing.

Each search starts from the case at `base` of the stack, uses it up, and leaves all below it alone.
"""

from ..jit import kernel
from ..tiles import JOKER, LANE_BITS, Tiles, copies, lowest, only, plus, put, single, size
from .best import Best, begin, may_open, most_worth
from .case import Case, available, needed, rack_of, surely_worth
from .losses import worth
from .reach import ANY_PLAY, Reach, joker_hint, reachable, within_reach
from .split import Cases, falls_short, is_plain, split, split_by_level, swap_is_open
from .sweep import Sweep

#: `may_open` is dear, and only an opening of some hundred points has enough cases to need it.
_PATIENCE = 2000
#: How many cases a search may make by splitting without a sweep, and the largest rack whose new
#: melds are few enough for that.
_UNSWEPT, _SMALL_RACK = 64, 14


class CaseSearch:
    cases: Cases
    sweep: Sweep
    reach: Reach
    best: Best
    #: The first choice of swaps that allows a best play, with that play's worth as its hope.
    swaps: Case
    #: How many more cases of an opening may be tried without `may_open`.
    patience: int


@kernel
def playable(search: CaseSearch, base: int, wanted: int) -> int:
    """Those of `wanted` that some legal play holds beyond the picks."""
    stack = search.cases.stack
    stack[base].hope, search.patience = wanted, _PATIENCE
    found, top, unswept = 0, base + 1, _UNSWEPT
    while top > base and found != wanted:
        top -= 1
        case = stack[top]
        if unswept > 0 and _splits_cheaply(case):
            case.hope = within_reach(case, case.hope & ~found)
            if case.hope and (case.freed or not falls_short(search.cases, case)):
                height = split(search.cases, top)
                top, unswept = height, unswept - (height - top)
            continue
        case.hope = _narrow(search, case, case.hope & ~found)
        if is_plain(case):
            found |= case.hope
            continue
        if search.patience < 0:
            case.hope = _in_openings(search, case, case.hope)
        if case.hope and case.freed and not swap_is_open(case):
            hint = joker_hint(search.reach, search.sweep, case, case.hope)
            top = split_by_level(search.cases, top, hint)
        elif case.hope:
            top = split(search.cases, top)
    return found


@kernel
def _splits_cheaply(case: Case) -> bool:
    """Whether a case is likely to have so few children that sweeping it first would not pay."""
    if swap_is_open(case) or is_plain(case):
        return False
    return not case.freed or size(rack_of(case)) <= _SMALL_RACK


@kernel
def has_play(search: CaseSearch, base: int) -> bool:
    return playable(search, base, ANY_PLAY) != 0


@kernel
def _narrow(search: CaseSearch, case: Case, hope: int) -> int:
    if not hope or swap_is_open(case):
        return hope
    if not surely_worth(case.picks, case.points):
        search.patience -= 1
        if falls_short(search.cases, case):
            return 0
        if search.patience < 0 and not may_open(search.best, search.sweep, case, needed(case)):
            return 0
    return reachable(search.reach, search.sweep, case, hope)


@kernel
def _in_openings(search: CaseSearch, case: Case, hope: int) -> int:
    """Drop hopes that cost the opening its points, until one is met that does not."""
    while hope and not hope & (ANY_PLAY | case.extra.ones):
        if may_open(search.best, search.sweep, case, plus(needed(case), single(lowest(hope)))):
            break
        hope &= hope - 1
    return hope


@kernel
def last_joker_levels(search: CaseSearch, base: int) -> int:
    """The levels at which a joker can lie, if it is the only one outside the locked melds.

    Each level at which a walk spends it is barred in turn, until no walk is left.
    """
    case = search.cases.stack[base]
    if copies(available(case), JOKER) != 1:
        return LANE_BITS
    case.freed, case.joker_levels = 1, LANE_BITS
    while reachable(search.reach, search.sweep, case, ANY_PLAY):
        hint = joker_hint(search.reach, search.sweep, case, ANY_PLAY) & case.joker_levels
        if not hint:
            return LANE_BITS
        case.joker_levels &= ~hint
    return LANE_BITS & ~case.joker_levels


@kernel
def best_play(search: CaseSearch, base: int, measure: int, to_beat: int) -> Tiles:
    """The tiles that the best legal play lays beyond the picks; none unless it beats `to_beat`.

    Of equal plays it is the first in the order of `split`.
    """
    stack, best = search.cases.stack, search.best
    _aim(search, base, measure)
    if swap_is_open(stack[base]):
        to_beat = max(to_beat, best_worth(search, base, measure, to_beat) - 1)
        stack[base] = search.swaps
    result, top = single(0), base + 1
    while top > base:
        top -= 1
        case = stack[top]
        if case.hope > to_beat and case.freed and case.least_faces:  # one of two is placed
            stack[top + 1] = case
            case.hope = _best_after_swaps(search, top + 1, to_beat)
        elif case.hope > to_beat and not case.freed:
            case.hope = _best_bound(search, case, to_beat)
            if case.hope > to_beat and _is_legal(case, best.tiles):
                result, to_beat = plus(case.extra, best.tiles), case.hope
        if case.hope > to_beat:
            top = split(search.cases, top)
    return result


@kernel
def best_worth(search: CaseSearch, base: int, measure: int, to_beat: int) -> int:
    """What `best_play` is worth, or else `to_beat`. It sets `search.swaps` too."""
    stack, top = search.cases.stack, base + 1
    _aim(search, base, measure)
    search.swaps.hope = to_beat
    while top > base:
        top -= 1
        if swap_is_open(stack[top]):
            top = split(search.cases, top)
            continue
        stack[top + 1] = stack[top]
        stack[top].hope = _best_after_swaps(search, top + 1, search.swaps.hope)
        if stack[top].hope > search.swaps.hope:
            search.swaps = stack[top]
    return search.swaps.hope


@kernel
def _aim(search: CaseSearch, base: int, measure: int) -> None:
    begin(search.best, measure, search.cases.stack[base].spare)
    search.patience = _PATIENCE
    search.cases.stack[base].hope = worth(measure, search.cases.stack[base].spare)


@kernel
def _best_after_swaps(search: CaseSearch, base: int, to_beat: int) -> int:
    """With no tie to break, the cases can come in whatever order is quickest."""
    stack, best, top = search.cases.stack, search.best, base + 1
    while top > base:
        top -= 1
        case = stack[top]
        if case.hope > to_beat:
            case.hope = _best_bound(search, case, to_beat)
        if case.hope <= to_beat:
            continue
        if _is_legal(case, best.tiles):
            to_beat = case.hope
        elif case.freed:
            top = split_by_level(search.cases, top, best.spent)
        else:
            top = split(search.cases, top)
    return to_beat


@kernel
def _is_legal(case: Case, laid: Tiles) -> bool:
    return not case.freed and surely_worth(plus(case.picks, laid), case.points)


@kernel
def _best_bound(search: CaseSearch, case: Case, to_beat: int) -> int:
    """The worth of the best walk. Dropping the tiles that no walk lays first tightens its bound."""
    possible = _narrow(search, case, case.spare.ones | ANY_PLAY)
    if not possible:
        return to_beat
    put(case.spare, only(case.spare, possible))
    laid = worth(search.best.measure, case.extra)
    return laid + most_worth(search.best, search.sweep, case, to_beat - laid)

"""The exact answers: a DP pass for each case of a position, but for those that add nothing.

Each search starts from the case at `base` of the stack, uses it up, and leaves all below it alone.
"""

from ..jit import kernel
from ..tiles import JOKER, LANE_BITS, Tiles, copies, lowest, only, plus, put, single, size
from .best import Best, begin, joker_levels_beating, may_open, most_worth
from .case import Case, available, insist_on, needed, rack_of, surely_worth
from .dp import DP
from .losses import worth, worth_at_least
from .reach import ANY_PLAY, Reach, joker_hint, reachable, within_reach
from .split import Cases, falls_short, is_plain, split, split_by_level, swap_is_open

#: `may_open` is costly, and only an opening of some hundred points has enough cases to need it.
_PATIENCE = 2000
#: `joker_levels_beating` costs as much as trying some new melds, so it waits until these have
#: failed, and for a rack with enough tiles to make many more.
_FIRST_MELDS, _MANY_TILES = 8, 20
#: How many cases a search may make by splitting without the DP, and the largest rack whose new
#: melds are few enough for that.
_EARLY_SPLITS, _SMALL_RACK = 64, 14


class CaseSearch:
    cases: Cases
    dp: DP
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
    found, top, early_splits = 0, base + 1, _EARLY_SPLITS
    while top > base and found != wanted:
        top -= 1
        case = stack[top]
        if early_splits > 0 and _splits_cheaply(case):
            case.hope = within_reach(case, case.hope & ~found)
            if case.hope and (case.freed or not falls_short(search.cases, case)):
                height = split(search.cases, top)
                top, early_splits = height, early_splits - (height - top)
            continue
        case.hope = _narrow(search, case, case.hope & ~found)
        if is_plain(case):
            found |= case.hope
            continue
        if search.patience < 0:
            case.hope = _in_openings(search, case, case.hope)
        if case.hope and case.freed and not swap_is_open(case):
            hint = joker_hint(search.reach, search.dp, case, case.hope)
            top = split_by_level(search.cases, top, hint)
        elif case.hope:
            top = split(search.cases, top)
    return found


@kernel
def _splits_cheaply(case: Case) -> bool:
    """Whether a case is likely to have so few children that a DP pass first would not pay."""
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
        if search.patience < 0 and not may_open(search.best, search.dp, case, needed(case)):
            return 0
    return reachable(search.reach, search.dp, case, hope)


@kernel
def _in_openings(search: CaseSearch, case: Case, hope: int) -> int:
    """Drop hopes that cost the opening its points, until one is met that does not."""
    while hope and not hope & (ANY_PLAY | case.extra.ones):
        if may_open(search.best, search.dp, case, plus(needed(case), single(lowest(hope)))):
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
    case.freed, case.joker_levels, search.reach.spent = 1, LANE_BITS, 0
    while reachable(search.reach, search.dp, case, ANY_PLAY):
        hint = search.reach.spent & case.joker_levels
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
        for _ in range(stack[base].freed if stack[base].hope > to_beat else 0):
            _place_freed(search, base, to_beat)
    result, top = single(0), base + 1
    while top > base:
        top -= 1
        case = stack[top]
        if case.hope <= to_beat or not _drop_unplayable(search, case):
            continue
        case.hope = _best_walk(search, case, to_beat)
        if case.hope > to_beat and _is_legal(case, best.tiles):
            result, to_beat = plus(case.extra, best.tiles), case.hope
        elif case.hope > to_beat:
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
        stack[top].hope = _best_after_swaps(search, top, search.swaps.hope)
        if stack[top].hope > search.swaps.hope:
            search.swaps = stack[top]
    return search.swaps.hope


@kernel
def _aim(search: CaseSearch, base: int, measure: int) -> None:
    begin(search.best, measure, search.cases.stack[base].spare)
    search.patience = _PATIENCE
    search.cases.stack[base].hope = worth(measure, search.cases.stack[base].spare)


@kernel
def _place_freed(search: CaseSearch, base: int, to_beat: int) -> None:
    """Give a freed joker its first meld with which the case still beats `to_beat`."""
    case = search.cases.stack[base]
    _drop_unplayable(search, case)
    if not _take_child(search, base, to_beat, _FIRST_MELDS):
        _narrow_levels(search, case, to_beat)
        _take_child(search, base, to_beat, len(search.cases.stack))


@kernel
def _take_child(search: CaseSearch, base: int, to_beat: int, most_tried: int) -> bool:
    """Replace a case by the first of its children that beats `to_beat`, if one is met."""
    stack = search.cases.stack
    stack[base + 1] = stack[base]
    top = split(search.cases, base + 1) - 1
    for place in range(top, max(base, top - most_tried), -1):
        if _best_after_swaps(search, place, to_beat) > to_beat:
            stack[base] = stack[place]
            return True
    return False


@kernel
def _best_after_swaps(search: CaseSearch, place: int, to_beat: int) -> int:
    """What the case at `place` is worth, or else `to_beat`. It is left as it is.

    With no tie to break, cases can come in any order, and be narrowed to what beats `to_beat`.
    """
    stack, best, base = search.cases.stack, search.best, place + 1
    stack[base], top = stack[place], base + 1
    while top > base:
        top -= 1
        case = stack[top]
        if case.hope <= to_beat or not _may_beat(search, case, to_beat):
            continue
        case.hope = _best_walk(search, case, to_beat)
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
def _may_beat(search: CaseSearch, case: Case, to_beat: int) -> bool:
    """Narrow a case to the plays that might beat `to_beat`. False if there are none."""
    if not (_insist_on_valuable(search, case, to_beat) and _drop_unplayable(search, case)):
        return False
    # The DP cannot bar levels to a freed joker alone, so it would go on allowing the same walks.
    if 0 < case.freed < copies(available(case), JOKER) and case.joker_levels != LANE_BITS:
        _narrow_levels(search, case, to_beat)
    return case.joker_levels != 0 and _insist_on_valuable(search, case, to_beat)


@kernel
def _insist_on_valuable(search: CaseSearch, case: Case, to_beat: int) -> bool:
    """Pick each tile without which no play beats `to_beat`. False if all tiles would not do."""
    lead = worth(search.best.measure, plus(case.extra, case.spare)) - to_beat
    insist_on(case, worth_at_least(search.best.measure, lead))
    return lead > 0


@kernel
def _drop_unplayable(search: CaseSearch, case: Case) -> bool:
    """Drop the spare tiles that no walk lays, which tightens every bound. False with no walk."""
    possible = _narrow(search, case, case.spare.ones | ANY_PLAY)
    put(case.spare, only(case.spare, possible))
    return possible != 0


@kernel
def _narrow_levels(search: CaseSearch, case: Case, to_beat: int) -> None:
    if size(rack_of(case)) >= _MANY_TILES:
        to_beat -= worth(search.best.measure, case.extra)
        case.joker_levels &= joker_levels_beating(search.best, search.dp, case, to_beat)


@kernel
def _is_legal(case: Case, laid: Tiles) -> bool:
    return not case.freed and surely_worth(plus(case.picks, laid), case.points)


@kernel
def _best_walk(search: CaseSearch, case: Case, to_beat: int) -> int:
    laid = worth(search.best.measure, case.extra)
    return laid + most_worth(search.best, search.dp, case, to_beat - laid)

"""Under `play_after_opening`, the opening that allows the best turn: branch and bound on its melds.

Melds past the threshold can as well come in the second play. And the rest of an opening and a
second play lay nothing that an opened player could not lay at once, which bounds each case.
"""

from .jit import kernel
from .moves.case import Case
from .moves.losses import worth
from .moves.search import has_play
from .moves.split import split
from .plays import Workspace, best_tiles, note_opening, pose
from .state import State, move_to_table, mover
from .tiles import get, minus, plus, put, single


@kernel
def plan_opening(work: Workspace, game: State, measure: int) -> bool:
    """Whether two plays beat every opening alone. If so, the best turn's opening is noted."""
    cases, rack = work.search.cases, get(mover(game).rack)
    alone = most = worth(measure, best_tiles(work, game, measure, True))
    pose(work, game, single(0), rack)
    cases.stack[0].hope, top = worth(measure, rack), 1
    while top:
        top -= 1
        opening = cases.stack[top]
        cases.stack[top + 1] = opening
        if opening.hope <= most or not has_play(work.search, top + 1):
            continue
        opening.hope = _best_after(work, game, opening, top + 1, measure)
        if opening.hope > most and opening.points <= 0 and opening.extra.ones:
            most, work.best_opening = opening.hope, opening
        elif opening.hope > most:
            top = split(cases, top)
    if most > alone:
        note_opening(work, game, work.best_opening)
    return most > alone


@kernel
def _best_after(work: Workspace, game: State, opening: Case, base: int, measure: int) -> int:
    """The worth of the melds chosen so far and of an opened player's best play after them."""
    note_opening(work, game, opening)
    work.trial = game
    move_to_table(work.trial, get(opening.extra), work.locked)
    put(work.trial.picks, minus(game.picks, opening.extra))
    work.base = base
    second = best_tiles(work, work.trial, measure, True)
    work.base = 0
    return worth(measure, plus(opening.extra, second)) if second.ones else 0

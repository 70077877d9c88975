"""Questions about a whole turn: whether the trump wins, and which opening allows the best turn.

Under `play_after_opening` a turn may have two plays, so both search the melds of the opening.
Melds past the threshold can as well come in the second play. And the rest of an opening and a
second play lay nothing that an opened player could not lay at once, which bounds each case.
"""

from .jit import kernel
from .melds import get_meld
from .moves.case import Case, lock
from .moves.losses import worth
from .moves.search import has_play
from .moves.split import split
from .plays import Workspace, best_tiles, next_tiles, pose, winning_discard
from .state import State, move_to_table, mover, whole_table
from .tiles import JOKER, NUMBERED, copies, get, meldable, minus, only, plus, put, single, size


@kernel
def plan_trump_win(work: Workspace, game: State) -> int:
    """The discard that wins after `take_trump`, or 0. Only then may the trump be taken."""
    if not _could_fit(game):
        return 0
    put(work.opening, single(0))
    opened = mover(game).opened
    discard = _try_trump(work, game, opened)
    if not discard and game.rules.play_after_opening and not opened:
        return _try_openings(work, game)
    return discard


@kernel
def take_trump(work: Workspace, game: State) -> None:
    """Take the trump, and lay the plan's separate opening if it has one."""
    seat = mover(game)
    put(seat.rack, plus(seat.rack, single(game.trump)))
    game.trump = 0
    if work.opening.ones:
        move_to_table(game, get(work.opening), work.locked)


@kernel
def _could_fit(game: State) -> bool:
    """A quick no: with every joker free, more than the discard would still be left over."""
    rack = plus(mover(game).rack, single(game.trump))
    tiles = plus(rack, whole_table(game))
    faces = tiles.ones | game.locked[0].faces | game.locked[1].faces
    return size(only(rack, NUMBERED & ~meldable(faces, copies(tiles, JOKER)))) <= 1


@kernel
def _try_trump(work: Workspace, game: State, opened: bool) -> int:
    work.trial = game
    take_trump(work, work.trial)
    mover(work.trial).opened = opened
    picks = minus(single(game.trump), work.opening)
    spare = minus(mover(work.trial).rack, picks)
    if size(mover(work.trial).rack) == 1:  # the opening left only the discard
        return spare.ones
    able = next_tiles(work, work.trial, picks, spare, spare.ones)
    return winning_discard(work, work.trial, picks, spare, able)


@kernel
def _try_openings(work: Workspace, game: State) -> int:
    """Try each opening, and give it up at the first meld after which the trump cannot win."""
    cases = work.search.cases
    pose(work, game, single(0), plus(mover(game).rack, single(game.trump)))
    cases.stack[0].hope, top = -1, 1  # how many tiles had been laid at the last try
    while top:
        top -= 1
        opening = cases.stack[top]
        cases.stack[top + 1] = opening
        if not has_play(work.search, top + 1):
            continue
        if opening.hope < size(opening.extra):
            opening.hope = size(opening.extra)
            discard = _try_after(work, game, opening, top + 1)
            if not discard:
                continue
            if opening.points <= 0 and opening.extra.ones:
                return discard
        top = split(cases, top)
    return 0


@kernel
def _try_after(work: Workspace, game: State, opening: Case, base: int) -> int:
    _note_opening(work, game, opening)
    work.base = base
    discard = _try_trump(work, game, True)
    work.base = 0
    return discard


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
        _note_opening(work, game, work.best_opening)
    return most > alone


@kernel
def _best_after(work: Workspace, game: State, opening: Case, base: int, measure: int) -> int:
    """The worth of the melds chosen so far and of an opened player's best play after them."""
    _note_opening(work, game, opening)
    work.trial = game
    move_to_table(work.trial, get(opening.extra), work.locked)
    put(work.trial.picks, minus(game.picks, opening.extra))
    work.base = base
    second = best_tiles(work, work.trial, measure, True)
    work.base = 0
    return worth(measure, plus(opening.extra, second)) if second.ones else 0


@kernel
def _note_opening(work: Workspace, game: State, opening: Case) -> None:
    """Set `work.opening` and `work.locked` to the melds that a case of an opening has chosen."""
    work.opening, work.locked = opening.extra, game.locked
    for meld in opening.locked:
        if meld.faces and game.rules.locked_jokers:
            lock(work.locked, get_meld(meld))

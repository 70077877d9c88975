"""Whether taking the trump wins, which is the only reason it may be taken."""

from .jit import kernel
from .melds import get_meld
from .moves.case import lock
from .moves.split import falls_short, split
from .plays import Workspace, next_tiles, pose, winning_discard
from .state import State, move_to_table, mover, whole_table
from .tiles import (
    JOKER,
    MAX_JOKERS,
    NUMBERED,
    copies,
    get,
    meldable,
    minus,
    only,
    plus,
    put,
    single,
    size,
)


@kernel
def plan_trump_win(work: Workspace, game: State) -> int:
    """The discard that wins after `take_trump`, or 0."""
    if not _could_fit(game):
        return 0
    put(work.opening, single(0))
    opened = mover(game).opened
    discard = _try_trump(work, game, opened)
    # An opening and a second play lay nothing that an opened player could not lay at once.
    if not discard and game.rules.play_after_opening and not opened:
        return _try_openings(work, game) if _try_trump(work, game, True) else 0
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
    """Try each opening as a play of its own. Melds past the threshold can as well come later."""
    cases = work.search.cases
    pose(work, game, single(0), plus(mover(game).rack, single(game.trump)))
    discard, top = 0, 1
    while top and not discard:
        top -= 1
        opening = cases.stack[top]
        if opening.points > 0 or not opening.extra.ones:
            if not falls_short(cases, opening):
                top = split(cases, top)
            continue
        work.opening = opening.extra
        for slot in range(MAX_JOKERS):
            work.locked[slot] = game.locked[slot]
        for meld in opening.locked:
            if meld.faces and game.rules.locked_jokers:
                lock(work.locked, get_meld(meld))
        work.base = top
        discard = _try_trump(work, game, True)
        work.base = 0
    return discard

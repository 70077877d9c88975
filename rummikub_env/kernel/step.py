"""What each action does. The mask is worked out afterwards, by `legal.refresh`."""

from ..rulebook.rules import DISCARD, DRAW, END_TURN, TAKE_DISCARD, TAKE_TRUMP
from .deal import draw_tiles
from .jit import kernel
from .plays import Workspace, lay, winning_discard
from .state import Ending, State, give_up, mover
from .tiles import Tiles, get, minus, plus, put, single
from .whole_turn import plan_trump_win, take_trump


@kernel
def act(work: Workspace, game: State, action: int) -> None:
    """Carry out a legal action."""
    if action < END_TURN:
        put(game.picks, plus(game.picks, single(1 << action)))
    elif action == TAKE_DISCARD:
        _take_discard(game)
    elif action == DRAW:
        _draw(game, 1)
        if game.rules.discards:
            _decline_discard(game)
        else:
            _end_turn(game, 0)
    else:
        was_open = mover(game).opened
        tiles, discard = _prepare_play(work, game, action)
        if tiles.ones:
            lay(work, game, tiles)
        finish_play(game, discard, was_open)


@kernel
def _prepare_play(work: Workspace, game: State, action: int) -> tuple[Tiles, int]:
    """The tiles that an action lays, and the tile that it discards or 0."""
    picks, discard = get(game.picks), 0
    if action == END_TURN:
        return picks, discard
    if action >= DISCARD:
        return picks, 1 << action - DISCARD
    if action == TAKE_TRUMP:
        discard = plan_trump_win(work, game)
        take_trump(work, game)
    elif game.rules.discards:
        discard = winning_discard(work, game, picks, minus(mover(game).rack, picks), game.actions)
    return minus(mover(game).rack, single(discard)), discard


@kernel
def finish_play(game: State, discard: int, was_open: bool) -> None:
    """End the turn after a play, unless it was an opening after which the seat goes on."""
    goes_on = game.just_opened and not was_open and not discard and mover(game).rack.ones != 0
    if not goes_on:
        _end_turn(game, discard)


@kernel
def penalise(game: State, tiles: int) -> None:
    _draw(game, tiles)
    _end_turn(game, 0)


@kernel
def _decline_discard(game: State) -> None:
    """The taking is over, and a discard still on offer leaves the game."""
    put(game.dead, plus(game.dead, single(game.discard)))
    game.discard = 0
    game.must_take = False


@kernel
def _take_discard(game: State) -> None:
    seat, tile = mover(game), single(game.discard)
    put(seat.rack, plus(seat.rack, tile))
    put(seat.taken, plus(seat.taken, tile))
    game.discard = 0
    game.must_take = False


@kernel
def _draw(game: State, tiles: int) -> None:
    """Draw what there is. On an empty pool that is a pass."""
    seat = mover(game)
    if not game.pool_size and game.rules.play_on_empty_pool:
        game.passes += 1
    drawn = min(tiles, game.pool_size)
    draw_tiles(game, seat, drawn)
    seat.drawn += drawn
    game.turn_drawn += drawn


@kernel
def _end_turn(game: State, discard: int) -> None:
    rules, seat = game.rules, mover(game)
    _decline_discard(game)
    give_up(seat, single(discard))
    game.discard = discard
    seat.last_laid, seat.last_drawn = game.turn_laid, game.turn_drawn
    put(game.picks, single(0))
    game.turn_laid = game.turn_drawn = 0
    game.just_opened = False
    game.turns += 1
    if not seat.rack.ones:
        game.ending = Ending.WENT_OUT.value
    elif not game.pool_size and not rules.play_on_empty_pool:
        game.ending = Ending.POOL_EMPTY.value
    elif game.passes >= rules.players:
        game.ending = Ending.ALL_PASSED.value
    elif game.turns >= rules.max_turns:
        game.ending = Ending.CUT_OFF.value
    else:
        game.player = (game.player + 1) % rules.players
        game.must_take = rules.discards

"""The exact action mask."""

from ..rulebook.rules import DISCARD, DRAW, END_TURN, GO_OUT, TAKE_DISCARD, TAKE_TRUMP
from .jit import bit_index, count_bits, kernel
from .moves.reach import ANY_PLAY
from .plays import Workspace, is_play, next_tiles, winning_discard
from .state import State, mover
from .tiles import (
    JOKER_BIT,
    NUMBERED,
    Tiles,
    get,
    in_own_melds,
    lowest,
    minus,
    only,
    put,
    single,
    size,
)
from .whole_turn import plan_trump_win

PICKS = NUMBERED | JOKER_BIT


@kernel
def is_legal(game: State, action: int) -> bool:
    bits = game.actions >> action if action < DISCARD else game.discardable >> action - DISCARD
    return bits & 1 != 0


@kernel
def forced_action(game: State) -> int:
    """The only legal action, or -1."""
    if count_bits(game.actions) + count_bits(game.discardable) != 1:
        return -1
    return bit_index(game.actions) if game.actions else DISCARD + bit_index(game.discardable)


@kernel
def refresh(work: Workspace, game: State, after_pick: bool, table_is_melds: bool) -> None:
    """Work out what is legal. A pick only narrows the plays, so `after_pick` reuses the mask.

    The table is melds in every real game, but need not be in an edited observation.
    """
    game.discardable = 0
    if game.ending:
        game.actions = 0
    elif game.must_take:
        game.actions = 1 << DRAW | int(game.discard != 0) << TAKE_DISCARD
        if game.trump and plan_trump_win(work, game):
            game.actions |= 1 << TAKE_TRUMP
    else:
        _refresh_play(work, game, after_pick, table_is_melds)


@kernel
def _refresh_play(work: Workspace, game: State, after_pick: bool, table_is_melds: bool) -> None:
    rules, seat = game.rules, mover(game)
    picks, spare = get(game.picks), minus(seat.rack, game.picks)
    able = spare.ones & (game.actions if after_pick else PICKS)
    if not picks.ones:
        sure = in_own_melds(spare) if seat.opened and table_is_melds else 0
        able, complete = _first_picks(work, game, sure), False
    elif after_pick and game.rack_is_play:
        complete = not able or is_play(work, game, picks)
    else:
        able, complete = _further_picks(work, game, picks, only(spare, able), after_pick)
    if not after_pick:
        game.rack_is_play = able == spare.ones and is_play(work, game, get(seat.rack))
    goes_out = game.rack_is_play
    if rules.discards:
        if game.rack_is_play:
            able = _keeping_one(work, game, picks, spare, able)
        could_go_out = not after_pick or is_legal(game, GO_OUT)
        goes_out = could_go_out and winning_discard(work, game, picks, spare, able) != 0

    must_play = able != 0 and 0 < rules.hold_limit <= size(seat.rack)
    may_rest = not picks.ones and (game.just_opened or not must_play)
    game.actions = able | int(goes_out) << GO_OUT
    if rules.discards:
        game.discardable = spare.ones if complete or may_rest else 0
        if complete and rules.play_after_opening and not seat.opened:
            game.actions |= 1 << END_TURN
    elif complete or may_rest:
        game.actions |= 1 << (END_TURN if complete or game.just_opened else DRAW)


@kernel
def _first_picks(work: Workspace, game: State, sure: int) -> int:
    """The playable tiles, `sure` among them. After a mere draw, each new play holds its tile."""
    seat = mover(game)
    rack, drawn = get(seat.rack), minus(seat.rack, seat.known_rack)
    if seat.known_rack.ones and size(drawn) == 1 and size(rack) == size(seat.known_rack) + 1:
        seat.known_playable |= sure
        wanted = rack.ones & ~seat.known_playable & ~drawn.ones
        if drawn.ones & ~seat.known_playable:
            wanted |= ANY_PLAY
        found = next_tiles(work, game, only(rack, drawn.ones), only(rack, ~drawn.ones), wanted)
        seat.known_playable |= found & PICKS | (drawn.ones if found else 0)
    else:
        seat.known_playable = sure | next_tiles(work, game, single(0), rack, rack.ones & ~sure)
    put(seat.known_rack, rack)
    return seat.known_playable


@kernel
def _further_picks(
    work: Workspace, game: State, picks: Tiles, spare: Tiles, after_pick: bool
) -> tuple[int, bool]:
    """Those of `spare` that a play holds with the picks, and whether the picks alone are a play."""
    in_melds = in_own_melds(spare)
    if after_pick and not in_melds:
        able = next_tiles(work, game, picks, spare, spare.ones)
        # Legal picks are part of some play, so if nothing can be added they are that play.
        return able, not able or is_play(work, game, picks)
    complete = is_play(work, game, picks)
    sure = in_melds if complete else 0  # a play can take any further meld
    return sure | next_tiles(work, game, picks, spare, spare.ones & ~sure), complete


@kernel
def picks_can_be_laid(work: Workspace, game: State) -> bool:
    """Whether a legal play holds the picks. With discards it must leave a tile."""
    picks, spare = get(game.picks), minus(mover(game).rack, game.picks)
    if game.rules.discards:
        return _keeping_one(work, game, picks, spare, ANY_PLAY) != 0
    return next_tiles(work, game, picks, spare, ANY_PLAY) != 0


@kernel
def _keeping_one(work: Workspace, game: State, picks: Tiles, spare: Tiles, wanted: int) -> int:
    """Those of `wanted` that lie in a play which leaves a tile to discard."""
    found, candidates = 0, spare.ones
    while candidates and found != wanted:
        kept = lowest(candidates)
        candidates ^= kept
        rest = minus(spare, single(kept))
        found |= next_tiles(work, game, picks, rest, wanted & (rest.ones | ANY_PLAY) & ~found)
    return found

"""All the facts of one position, in one pass."""

from ...rulebook.rules import DISCARD, DRAW, END_TURN
from ...rulebook.tiles import KINDS
from ..jit import Array, bit_index, kernel
from ..observe import Observation, read_counts
from ..plays import Workspace
from ..state import State, all_tiles, mover, whole_table
from ..tiles import JOKER, Tiles, copies, get, minus, only
from .aftermath import describe_plays
from .counting import (
    describe_clock,
    describe_race,
    describe_seat,
    describe_tile,
    strays_of,
    taken_by_next,
)
from .heaps import duel_is_ending
from .outlook import describe_outlook
from .records import ONE, Facts, Totals, flag, tally
from .threat import describe_threat


@kernel
def describe_position(
    work: Workspace, game: State, seen: Observation, mask: Array, out: Facts
) -> None:
    """Fill in facts that are all zero. `game` is what `read_turn` made of the observation."""
    totals, unseen = out.totals, read_counts(seen.unseen)
    spare = minus(mover(game).rack, game.picks)
    playable = read_counts(mask[:KINDS]).ones & spare.ones
    game.pool_size = max(seen.pool_size, 0)
    game.discard &= all_tiles(game.rules).ones
    _describe_choices(totals, game, mask, playable)

    fits = describe_plays(work, game, playable, unseen, out)
    loose = describe_outlook(work, game, playable, unseen, out)
    if duel_is_ending(game):
        describe_threat(work, game, playable, fits, unseen, out)

    strays, taken = strays_of(game, unseen), taken_by_next(game, seen)
    waiting = spare.ones if game.rules.discards and not game.must_take else playable
    while waiting:
        place = bit_index(waiting)
        waiting &= waiting - 1
        describe_tile(out.tiles[place], game, place, loose, unseen, strays.ones, taken)
        out.tiles[place].playable = (playable >> place & 1) * ONE
    if game.must_take and game.discard:
        out.offer = out.tiles[bit_index(game.discard)]
        describe_tile(out.offer, game, bit_index(game.discard), loose, unseen, strays.ones, taken)

    for seat in range(game.rules.players):
        describe_seat(totals.seats[seat], game, seen, seat)
    describe_clock(totals.clock, game, seen)
    describe_race(totals.race, game, seen, loose, unseen)
    _describe_heaps(totals, game, only(spare, ~playable), strays, unseen)


@kernel
def _describe_choices(out: Totals, game: State, mask: Array, playable: int) -> None:
    can_stop = mask[END_TURN] != 0 or mask[DRAW] != 0 or _can_discard(mask)
    out.can_end_turn, out.can_draw = flag(mask[END_TURN] != 0), flag(mask[DRAW] != 0)
    out.must_take, out.must_lay = flag(game.must_take), flag(playable != 0 and not can_stop)


@kernel
def _can_discard(mask: Array) -> bool:
    return read_counts(mask[DISCARD:]).ones != 0


@kernel
def _describe_heaps(
    out: Totals, game: State, unplayable: Tiles, strays: Tiles, unseen: Tiles
) -> None:
    tally(out.spare, minus(mover(game).rack, game.picks))
    tally(out.picks, get(game.picks))
    tally(out.unplayable, unplayable)
    tally(out.table, whole_table(game))
    tally(out.threat.strays, strays)
    out.unseen_jokers = copies(unseen, JOKER) * ONE

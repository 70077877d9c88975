"""What is wrong with an observation or a game that comes from outside.

The rest of the kernel checks nothing, so it is given only what has passed here.
docs/environment.md lists what each entry point refuses.
"""

from enum import IntEnum

from ..rulebook.tiles import COLOURS, KINDS, MAX_JOKERS, MAX_TILES
from .jit import Array, count_bits, kernel, overlay
from .melds import MeldBits, is_meld, meld_tiles
from .observe import MOST, OBSERVATION, Observation, read_counts, read_history, unseen_by
from .plays import Workspace, picks_can_be_laid, table_is_melds
from .state import Ending, State, all_tiles, mover, whole_table
from .tiles import (
    COLUMN,
    JOKER,
    LANE,
    NUMBERED,
    Tiles,
    copies,
    levels,
    minus,
    only,
    plus,
    same,
    single,
    size,
)


class Fault(IntEnum):
    """`engine/refusals.py` has the words for each."""

    NONE = 0
    COUNT = 1
    FOREIGN_TILES = 2
    SMALLER_SET = 3
    LOCKED = 4
    JOKERS = 5
    PICKS = 6
    DISCARDS = 7
    UNLIKE = 8
    SEATS = 9
    POOL = 10
    NOT_THE_SET = 11
    HISTORY = 12
    TURN = 13
    OVER = 14
    TABLE = 15
    DEAD_END = 16


_MIN_PLAYERS, _MIN_NUMBERS = 2, 5
#: An observation starts with these fields, whose every entry is 0, 1 or 2.
_TILE_FIELDS = ("rack", "picks", "table", "unseen", "locked")
_TILES_END = sum(OBSERVATION[name].itemsize for name in _TILE_FIELDS)


@kernel
def view_fault(game: State, row: Array) -> int:
    """What leaves questions about an observation with no answer. `read_turn` has read it.

    Tiles may be missing or be counted as unseen too, and the table need not be melds, since
    what-if edits leave them so.
    """
    seen: Observation = overlay(row, OBSERVATION)
    rack, unseen = game.seats[0].rack, read_counts(seen.unseen)
    if not _are_counts(row[:_TILES_END]):
        return Fault.COUNT.value
    if not _locks_are_sound(game):
        return Fault.LOCKED.value
    if count_bits(game.trump) > 1 or count_bits(game.discard) > 1:
        return Fault.DISCARDS.value
    trump = single(game.trump if game.must_take else 0)
    wild = count_bits(game.locked[0].wild) + count_bits(game.locked[1].wild)
    if wild + copies(game.table, JOKER) + copies(rack, JOKER) > MAX_JOKERS:
        return Fault.JOKERS.value
    in_play, count = plus(plus(whole_table(game), rack), trump), size(rack) + size(trump)
    supply = all_tiles(game.rules)
    if size(in_play) != count + _table_size(game) or not _holds(supply, in_play):
        return Fault.FOREIGN_TILES.value
    if not _holds(supply, unseen):
        return Fault.FOREIGN_TILES.value
    if not _holds(rack, game.picks):
        return Fault.PICKS.value
    if not _was_dealt_here(game, seen):
        read_history(game, row)
        if _lacks_whole_kinds(supply, minus(unseen_by(game, 0), unseen)):
            return Fault.SMALLER_SET.value
    return Fault.NONE.value


@kernel
def _are_counts(counts: Array) -> bool:
    stray = False
    for place in range(len(counts)):  # with no early way out, this is a few vector instructions
        stray |= (counts[place] < 0) | (counts[place] > 2)
    return not stray


@kernel
def _holds(whole: Tiles, part: Tiles) -> bool:
    """Whether `part` is a multiset, whatever its bits, and lies within `whole`."""
    return part.twos & ~part.ones | part.ones & ~whole.ones | part.twos & ~whole.twos == 0


@kernel
def _table_size(game: State) -> int:
    """Counted by its parts: `plus` would lose a third copy."""
    return size(game.table) + count_bits(game.locked[0].faces) + count_bits(game.locked[1].faces)


@kernel
def _locks_are_sound(game: State) -> bool:
    first, second = game.locked[0], game.locked[1]
    in_order = (first.faces, first.wild) >= (second.faces, second.wild)
    return in_order and _may_be_locked(game, first) and _may_be_locked(game, second)


@kernel
def _may_be_locked(game: State, meld: MeldBits) -> bool:
    if not meld.faces:
        return not meld.wild
    strays = meld.faces & ~(all_tiles(game.rules).ones & NUMBERED) | meld.wild & ~meld.faces
    return game.rules.locked_jokers and meld.wild != 0 and not strays and is_meld(meld)


@kernel
def _was_dealt_here(game: State, seen: Observation) -> bool:
    """Whether the deal, the draws and the pool add up to the set, with or without a trump.

    No edit of tiles changes that, so none is taken for a smaller set by chance.
    """
    rest = size(all_tiles(game.rules)) - int(seen.pool_size)
    for place in range(game.rules.players):
        rest -= game.rules.rack_size + seen.drawn[place]
    return 0 <= rest <= 1


@kernel
def _lacks_whole_kinds(supply: Tiles, missing: Tiles) -> bool:
    """Whether what is not missing is just a set of fewer numbers, colours or copies."""
    left = only(minus(supply, missing), NUMBERED)
    lane = levels(left.ones)
    all_colours = lane * COLUMN
    but_last = all_colours & (1 << (COLOURS - 1) * LANE) - 1
    has_shape = left.ones in (all_colours, but_last) and left.twos in (0, left.ones)
    from_one_up = lane & lane + 1 == 0 and count_bits(lane) >= _MIN_NUMBERS
    return missing.ones & NUMBERED != 0 and has_shape and from_one_up


@kernel
def state_fault(work: Workspace, game: State, sound_table: Tiles) -> int:
    """What is wrong with any bytes whose rules are right and seat no more than there are seats.

    Each check makes the next safe. Sampled games share their table, so one that is known to be
    sound is not searched again.
    """
    if game.rules.players < _MIN_PLAYERS or not 0 <= game.player < game.rules.players:
        return Fault.SEATS.value
    if not _pool_is_tiles(game):
        return Fault.POOL.value
    if not _locks_are_sound(game):
        return Fault.LOCKED.value
    if not _discards_are_sound(game):
        return Fault.DISCARDS.value
    if not _holds_the_set(game):
        return Fault.NOT_THE_SET.value
    if not _holds(mover(game).rack, game.picks):
        return Fault.PICKS.value
    if not _history_fits(game):
        return Fault.HISTORY.value
    if not game.ending and _would_be_over(game):
        return Fault.OVER.value
    if not _turn_fits(game):
        return Fault.TURN.value
    if not (same(game.table, sound_table) or table_is_melds(work, game)):
        return Fault.TABLE.value
    if game.picks.ones and not game.ending and not picks_can_be_laid(work, game):
        return Fault.DEAD_END.value
    return Fault.NONE.value


@kernel
def _pool_is_tiles(game: State) -> bool:
    if not 0 <= game.pool_size <= MAX_TILES:
        return False
    stray = False
    for place in range(game.pool_size):
        stray |= (game.pool[place] < 0) | (game.pool[place] >= KINDS)
    return not stray


@kernel
def _discards_are_sound(game: State) -> bool:
    if not game.rules.discards:
        return not (game.must_take or game.trump | game.discard | game.dead.ones)
    are_single = count_bits(game.trump) <= 1 and count_bits(game.discard) <= 1
    return are_single and (game.must_take or not game.discard or game.ending != 0)


@kernel
def _holds_the_set(game: State) -> bool:
    """Whether each tile of the set is in just one place: together they are it, and no more."""
    supply, face_up = all_tiles(game.rules), plus(single(game.trump), single(game.discard))
    if not (_holds(supply, game.table) and _holds(supply, game.dead)):
        return False
    tiles = plus(plus(game.table, game.dead), face_up)
    count = _table_size(game) + size(game.dead) + size(face_up) + game.pool_size
    for meld in game.locked:
        tiles = plus(tiles, meld_tiles(meld))
    for place in range(game.rules.players):
        rack = game.seats[place].rack
        if not _holds(supply, rack):
            return False
        tiles, count = plus(tiles, rack), count + size(rack)
    for place in range(game.pool_size):
        tiles = plus(tiles, single(1 << game.pool[place]))
    return same(tiles, supply) and count == size(supply)


@kernel
def _history_fits(game: State) -> bool:
    """The bounds hold however the game goes on, so its later states pass too."""
    table, most_drawn = whole_table(game), MAX_TILES - game.pool_size
    fits = 0 <= game.turn_laid <= size(table) and 0 <= game.turn_drawn <= most_drawn
    for place in range(game.rules.players):
        seat = game.seats[place]
        fits &= _holds(table, seat.laid) and 0 <= seat.drawn <= most_drawn
        fits &= _holds(seat.rack, seat.taken) and (game.rules.discards or not seat.taken.ones)
        fits &= 0 <= seat.last_laid <= MAX_TILES and 0 <= seat.last_drawn <= MAX_TILES
    return fits


@kernel
def _would_be_over(game: State) -> bool:
    rules = game.rules
    for place in range(rules.players):
        if not game.seats[place].rack.ones:
            return True
    in_last_turn = rules.discards and not game.must_take
    is_drawn_out = not (game.pool_size or rules.play_on_empty_pool or in_last_turn)
    return is_drawn_out or game.passes >= rules.players or game.turns >= rules.max_turns


@kernel
def _turn_fits(game: State) -> bool:
    rules = game.rules
    may_pass = rules.play_on_empty_pool and not game.pool_size
    may_go_on = rules.play_after_opening and mover(game).opened and not game.must_take
    return (
        Ending.NONE.value <= game.ending <= Ending.FORFEIT.value
        and min(0, rules.max_turns - MOST) <= game.turns <= rules.max_turns
        and 0 <= game.passes <= (rules.players if may_pass else 0)
        and (may_go_on or not game.just_opened)
        and not (game.must_take and game.picks.ones)
    )

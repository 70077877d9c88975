"""What is wrong with an observation or a game that comes from outside.

The rest of the kernel checks nothing, so it is given only what has passed here.
docs/environment.md lists what each entry point refuses.
"""

from ..rulebook.tiles import COLOURS, MAX_JOKERS, MAX_TILES
from .jit import Array, count_bits, inlined, kernel, overlay
from .legal import picks_can_be_laid
from .melds import MeldBits, is_meld
from .observe import MOST, OBSERVATION, Observation, read_counts, read_history, unseen_by
from .plays import Workspace, table_is_melds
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

#: What is wrong, by a fault's number. The number 0 is no fault.
CAUSES = [""]


def _fault(cause: str) -> int:
    CAUSES.append(cause)
    return len(CAUSES) - 1


_COUNT = _fault("`rack`, `picks`, `table`, `unseen` and `locked` hold only 0, 1 and 2")
_FOREIGN_TILES = _fault("it has a tile that is not in the set, or more copies than there are")
_SMALLER_SET = _fault("its tiles are those of a set with fewer numbers, colours or copies")
_LOCKED = _fault("`locked` must hold melds with a joker, and only where jokers are locked")
_JOKERS = _fault("its table and rack hold more than two jokers")
_PICKS = _fault("its `picks` are not all in the rack")
_DISCARDS = _fault("its `trump`, `discard`, `dead` or `must_take` cannot be as they are")
_SEATS = _fault("it has too few players, or its `player` is none of them")
_POOL = _fault("its `pool` and `pool_size` are not a list of tiles")
_NOT_THE_SET = _fault("its table, racks, pool and discards do not hold each tile of the set once")
_HISTORY = _fault("what a seat has `laid`, `taken` or `drawn` does not fit where the tiles are")
_TURN = _fault("its `turns`, `passes`, `just_opened`, `must_take` or `ending` cannot be")
_OVER = _fault("the game would be over, with an empty rack or pool or with no turn left")
_TABLE = _fault("its `table` cannot be arranged into melds, with any locked joker in `locked`")
_DEAD_END = _fault("no legal play holds its `picks`")
UNLIKE = _fault("the game that it describes gives another observation")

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
    if not _all_up_to(row[:_TILES_END], 2):
        return _COUNT
    if not _locks_are_sound(game):
        return _LOCKED
    if count_bits(game.trump) > 1 or count_bits(game.discard) > 1:
        return _DISCARDS
    trump = single(game.trump if game.must_take else 0)
    wild = count_bits(game.locked[0].wild) + count_bits(game.locked[1].wild)
    if wild + copies(game.table, JOKER) + copies(rack, JOKER) > MAX_JOKERS:
        return _JOKERS
    in_play, count = plus(plus(whole_table(game), rack), trump), size(rack) + size(trump)
    supply = all_tiles(game.rules)
    if size(in_play) != count + _table_size(game) or not _holds(supply, in_play):
        return _FOREIGN_TILES
    if not _holds(supply, unseen):
        return _FOREIGN_TILES
    if not _holds(rack, game.picks):
        return _PICKS
    if not _was_dealt_here(game, seen):
        read_history(game, row)
        if _lacks_whole_kinds(supply, minus(unseen_by(game, 0), unseen)):
            return _SMALLER_SET
    return 0


@inlined
def _all_up_to(items: list[int] | Array, most: int) -> bool:
    stray = False
    for place in range(len(items)):  # with no early way out, this is a few vector instructions
        stray |= (items[place] < 0) | (items[place] > most)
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
        return _SEATS
    if not (0 <= game.pool_size <= MAX_TILES and _all_up_to(game.pool[: game.pool_size], JOKER)):
        return _POOL
    if not _locks_are_sound(game):
        return _LOCKED
    if not _discards_are_sound(game):
        return _DISCARDS
    if not _holds_the_set(game):
        return _NOT_THE_SET
    if not _holds(mover(game).rack, game.picks):
        return _PICKS
    if not _history_fits(game):
        return _HISTORY
    if not game.ending and _would_be_over(game):
        return _OVER
    if not _turn_fits(game):
        return _TURN
    if not (same(game.table, sound_table) or table_is_melds(work, game)):
        return _TABLE
    if game.picks.ones and not game.ending and not picks_can_be_laid(work, game):
        return _DEAD_END
    return 0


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
    tiles = plus(plus(whole_table(game), game.dead), face_up)
    count = _table_size(game) + size(game.dead) + size(face_up) + game.pool_size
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

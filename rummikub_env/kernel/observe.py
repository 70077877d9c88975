"""A game as one seat sees it, and back again. docs/environment.md explains each field."""

from typing import Annotated

from ..rulebook.rules import DISCARD, MAX_ACTIONS, MAX_PLAYERS
from ..rulebook.tiles import KINDS, MAX_JOKERS, MAX_TILES
from .deal import clear
from .jit import Array, Byte, bit_index, dtype_of, kernel, overlay
from .melds import MeldBits, real
from .state import State, all_tiles, set_table, whole_table
from .tiles import JOKER, Tiles, minus, plus, put, single, size

#: The most that a byte of an observation holds.
MOST = 127
#: In `locked`, a tile, and a joker standing for it.
REAL, WILD = 1, 2

Counts = Annotated[list[Byte], KINDS]
PerSeat = Annotated[list[Byte], MAX_PLAYERS]


class Observation:
    """Seats are counted from the viewer. Games without discards stop before `must_take`."""

    rack: Counts
    picks: Counts
    table: Counts
    unseen: Counts
    locked: Annotated[list[Annotated[list[Byte], JOKER]], MAX_JOKERS]
    laid: Annotated[list[Counts], MAX_PLAYERS]
    seated: PerSeat
    rack_size: PerSeat
    opened: PerSeat
    drawn: PerSeat
    last_laid: PerSeat
    last_drawn: PerSeat
    pool_size: Byte
    passes: Byte
    turns_left: Byte
    just_opened: Byte
    mover: Byte

    must_take: Byte
    trump: Counts
    discard: Counts
    dead: Counts
    taken: Annotated[list[Counts], MAX_PLAYERS]


class Hidden:
    """What a state adds to the mover's observation."""

    racks: Annotated[list[Counts], MAX_PLAYERS]
    #: Each tile plus one, the next to be drawn first.
    pool: Annotated[list[Byte], MAX_TILES]
    player: Byte


OBSERVATION, HIDDEN = dtype_of(Observation), dtype_of(Hidden)
_HIDDEN_SIZE = HIDDEN.itemsize


@kernel
def write_bits(out: list[int] | Array, bits: int, amount: int) -> None:
    """Add `amount` at each bit. Most of a row stays zero, and only set bits cost time."""
    while bits:
        out[bit_index(bits)] += amount
        bits &= bits - 1


@kernel
def write_counts(out: list[int], tiles: Tiles) -> None:
    write_bits(out, tiles.ones & ~tiles.twos, 1)
    write_bits(out, tiles.twos, 2)


@kernel
def read_counts(counts: list[int] | Array) -> Tiles:
    ones = twos = 0
    for tile in range(len(counts)):
        ones |= int(counts[tile] > 0) << tile
        twos |= int(counts[tile] > 1) << tile
    return Tiles(ones, twos)


@kernel
def unseen_by(game: State, viewer: int) -> Tiles:
    seen = plus(whole_table(game), game.seats[viewer].rack)
    if game.rules.discards:
        seen = plus(plus(seen, game.dead), plus(single(game.trump), single(game.discard)))
        for seat in range(game.rules.players):
            if seat != viewer:
                seen = plus(seen, game.seats[seat].taken)
    return minus(all_tiles(game.rules), seen)


@kernel
def write_observation(game: State, viewer: int, row: Array) -> None:
    row[:] = 0
    out: Observation = overlay(row, OBSERVATION)
    players = game.rules.players
    write_counts(out.rack, game.seats[viewer].rack)
    if viewer == game.player:
        write_counts(out.picks, game.picks)
    write_counts(out.table, whole_table(game))
    write_counts(out.unseen, unseen_by(game, viewer))
    for slot in range(MAX_JOKERS):
        meld = game.locked[slot]
        write_bits(out.locked[slot], real(meld), REAL)
        write_bits(out.locked[slot], meld.wild, WILD)
    for offset in range(players):
        seat = game.seats[(viewer + offset) % players]
        write_counts(out.laid[offset], seat.laid)
        out.seated[offset], out.opened[offset] = 1, seat.opened
        out.rack_size[offset], out.drawn[offset] = size(seat.rack), seat.drawn
        out.last_laid[offset], out.last_drawn[offset] = seat.last_laid, seat.last_drawn
        if game.rules.discards:
            write_counts(out.taken[offset], seat.taken)
    out.pool_size, out.passes, out.just_opened = game.pool_size, game.passes, game.just_opened
    out.turns_left = min(game.rules.max_turns - game.turns, MOST)
    out.mover = (game.player - viewer) % players
    if game.rules.discards:
        out.must_take = game.must_take
        write_bits(out.trump, game.trump, 1)
        write_bits(out.discard, game.discard, 1)
        write_counts(out.dead, game.dead)


@kernel
def write_state(game: State, row: Array) -> None:
    write_observation(game, game.player, row)
    out: Hidden = overlay(row[len(row) - _HIDDEN_SIZE :], HIDDEN)
    for offset in range(game.rules.players):
        write_counts(
            out.racks[offset], game.seats[(game.player + offset) % game.rules.players].rack
        )
    for place in range(game.pool_size):
        out.pool[place] = game.pool[game.pool_size - 1 - place] + 1
    out.player = game.player


@kernel
def write_mask(game: State, row: Array) -> None:
    row[:] = 0
    write_bits(row, game.actions, 1)
    if len(row) == MAX_ACTIONS:
        write_bits(row[DISCARD:], game.discardable, 1)


@kernel
def _read_meld(faces: list[int]) -> MeldBits:
    shown = read_counts(faces)
    return MeldBits(shown.ones, shown.twos)


@kernel
def read_turn(game: State, row: Array) -> None:
    """Rebuild what decides the viewer's plays, with it in seat 0. `game.rules` must be set."""
    seen: Observation = overlay(row, OBSERVATION)
    clear(game)
    game.rules.players = 2 + int(seen.seated[2] != 0) + int(seen.seated[3] != 0)
    put(game.seats[0].rack, read_counts(seen.rack))
    put(game.picks, read_counts(seen.picks))
    set_table(game, read_counts(seen.table), _read_meld(seen.locked[0]), _read_meld(seen.locked[1]))
    game.seats[0].opened, game.just_opened = seen.opened[0] != 0, seen.just_opened != 0
    game.player = seen.mover % game.rules.players
    if game.rules.discards:
        game.must_take = seen.must_take != 0
        game.trump, game.discard = read_counts(seen.trump).ones, read_counts(seen.discard).ones


@kernel
def read_history(game: State, row: Array) -> None:
    """Rebuild the rest of what an observation shows, after `read_turn`."""
    seen: Observation = overlay(row, OBSERVATION)
    for place in range(game.rules.players):
        seat = game.seats[place]
        put(seat.laid, read_counts(seen.laid[place]))
        seat.opened, seat.drawn = seen.opened[place] != 0, seen.drawn[place]
        seat.last_laid, seat.last_drawn = seen.last_laid[place], seen.last_drawn[place]
        if game.rules.discards:
            put(seat.taken, read_counts(seen.taken[place]))
    game.passes = seen.passes
    # An agent may play a longer game than its own rules have, and then this is below zero.
    turns = game.rules.max_turns - seen.turns_left
    game.turns = turns if seen.turns_left < MOST else min(turns, 0)
    if game.rules.discards:
        put(game.dead, read_counts(seen.dead))

"""One game as a fixed-size record, and the moving of tiles between its parts."""

from enum import IntEnum
from typing import Annotated

from ..rulebook.rules import MAX_PLAYERS
from ..rulebook.tiles import MAX_JOKERS, MAX_TILES
from .jit import Byte, Short, kernel
from .melds import Deck, MeldBits, column_of, get_meld, meld_tiles, put_meld
from .tiles import Tiles, joker_tiles, minus, plus, put, size


class Ending(IntEnum):
    """How a game ended."""

    NONE = 0
    WENT_OUT = 1
    POOL_EMPTY = 2
    ALL_PASSED = 3
    CUT_OFF = 4
    FORFEIT = 5


class Settings:
    """The fields of `Rules` that the kernel needs."""

    deck: Deck
    players: int
    copies: int
    jokers: int
    rack_size: int
    opening_points: int
    max_turns: int
    locked_jokers: bool
    discards: bool
    play_on_empty_pool: bool
    #: A mover with this many tiles or more must play if it can; 0 for no limit.
    hold_limit: Byte
    play_after_opening: bool


class Seat:
    #: Picks stay in the rack until they are laid.
    rack: Tiles
    laid: Tiles
    #: Discards that it took and, for all that others know, still holds.
    taken: Tiles
    #: A rack that it has held on the table as it lies now, if any, and that rack's playable tiles.
    known_rack: Tiles
    known_playable: int
    drawn: Short
    last_laid: Short
    last_drawn: Short
    opened: bool


class State:
    rules: Settings
    #: The deal's seed.
    seed: int
    seats: Annotated[list[Seat], MAX_PLAYERS]
    #: The table: tiles that may be rearranged, and the locked melds in a fixed order.
    table: Tiles
    locked: Annotated[list[MeldBits], MAX_JOKERS]
    #: Drawn from the end.
    pool: Annotated[list[Byte], MAX_TILES]
    pool_size: int
    #: The trump and the discard on offer, each a tile's bit or 0, and the discards out of the game.
    trump: int
    discard: int
    dead: Tiles
    turns: int
    passes: int
    ending: int

    # The turn in progress.
    player: int
    picks: Tiles
    turn_laid: int
    turn_drawn: int
    must_take: bool
    just_opened: bool

    # What is legal now: actions below DISCARD as bits, and the tiles that may be discarded.
    actions: int
    discardable: int
    #: Whether the whole rack is a legal play.
    rack_is_play: bool


@kernel
def mover(game: State) -> Seat:
    return game.seats[game.player]


@kernel
def all_tiles(rules: Settings) -> Tiles:
    numbered = column_of(rules.deck, 0) * ((1 << rules.deck.numbers) - 1)
    return plus(Tiles(numbered, numbered if rules.copies > 1 else 0), joker_tiles(rules.jokers))


@kernel
def locked_tiles(locked: list[MeldBits]) -> Tiles:
    return plus(meld_tiles(locked[0]), meld_tiles(locked[1]))


@kernel
def whole_table(game: State) -> Tiles:
    return plus(game.table, locked_tiles(game.locked))


@kernel
def set_table(game: State, tiles: Tiles, first: MeldBits, second: MeldBits) -> None:
    """Put `tiles` on the table with two melds of them locked, in an order that hides no history."""
    if (first.faces, first.wild) < (second.faces, second.wild):
        first, second = second, first
    put_meld(game.locked[0], first)
    put_meld(game.locked[1], second)
    put(game.table, minus(tiles, locked_tiles(game.locked)))
    forget_racks(game)


@kernel
def forget_racks(game: State) -> None:
    for seat in range(MAX_PLAYERS):
        put(game.seats[seat].known_rack, Tiles(0, 0))


@kernel
def give_up(seat: Seat, tiles: Tiles) -> None:
    put(seat.rack, minus(seat.rack, tiles))
    put(seat.taken, minus(seat.taken, tiles))


@kernel
def move_to_table(game: State, tiles: Tiles, locked: list[MeldBits]) -> None:
    """Lay the mover's tiles; `locked` are the melds that are locked afterwards."""
    seat = mover(game)
    set_table(game, plus(whole_table(game), tiles), get_meld(locked[0]), get_meld(locked[1]))
    give_up(seat, tiles)
    put(seat.laid, plus(seat.laid, tiles))
    put(game.picks, Tiles(0, 0))
    game.just_opened |= game.rules.play_after_opening and not seat.opened
    seat.opened = True
    game.turn_laid += size(tiles)
    game.passes = 0

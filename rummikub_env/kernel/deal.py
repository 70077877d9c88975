"""Everything random: shuffling, the draw for first player, and the deal."""

import numpy as np

from ..rulebook.rules import MAX_PLAYERS
from ..support.seeds import DRAWN_BITS, SEED_BITS
from .jit import bit_index, count_bits, kernel
from .melds import NO_MELD
from .state import Seat, State, all_tiles, set_table
from .tiles import JOKER, LANE, Tiles, plus, put, single, size

# SplitMix64 (Steele, Lea and Flood, 2014): any seed gives a good stream, and it is one word.
_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_MIX_FIRST, _MIX_SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@kernel
def _mix(word: np.uint64) -> np.uint64:
    word = (word ^ word >> np.uint64(30)) * _MIX_FIRST
    word = (word ^ word >> np.uint64(27)) * _MIX_SECOND
    return word ^ word >> np.uint64(31)


@kernel
def derived_seed(seed: int, index: int) -> int:
    """A seed that is not reserved; as good as independent for each seed and index."""
    # By way of int64, since NumPy refuses to make a negative Python integer unsigned.
    word = _mix(_mix(np.uint64(np.int64(seed))) + np.uint64(np.int64(index + 1)) * _STRIDE)
    return np.int64(word >> np.uint64(SEED_BITS - DRAWN_BITS))  # type: ignore[return-value]


@kernel
def next_seed(seed: int) -> int:
    """The deal that follows a deal, so that a game's future lies in its own state."""
    return derived_seed(seed, -2)


@kernel
def _fill_pool(game: State, tiles: Tiles) -> None:
    game.pool_size = 0
    for bits in (tiles.ones, tiles.twos):
        while bits:
            game.pool[game.pool_size] = bit_index(bits)
            game.pool_size += 1
            bits &= bits - 1


@kernel
def _shuffle(game: State, seed: int) -> None:
    for last in range(game.pool_size - 1, 0, -1):
        other = derived_seed(seed, last) % (last + 1)
        game.pool[last], game.pool[other] = game.pool[other], game.pool[last]


@kernel
def _pop(game: State) -> int:
    game.pool_size -= 1
    return 1 << game.pool[game.pool_size]


@kernel
def _first_player(game: State) -> int:
    """The highest number starts. A joker draws again, as do those tied for highest."""
    contenders, draws = (1 << game.rules.players) - 1, 0
    while count_bits(contenders) > 1:
        draws += 1
        _shuffle(game, derived_seed(game.seed, draws))
        place, highest, leaders = 0, -1, 0
        for seat in range(game.rules.players):
            if contenders >> seat & 1:
                while game.pool[place] == JOKER:
                    place += 1
                level = game.pool[place] % LANE
                place += 1
                if level > highest:
                    highest, leaders = level, 0
                leaders |= int(level == highest) << seat
        contenders = leaders
    return bit_index(contenders)


@kernel
def draw_tiles(game: State, seat: Seat, tiles: int) -> None:
    for _ in range(tiles):
        put(seat.rack, plus(seat.rack, single(_pop(game))))


@kernel
def clear(game: State) -> None:
    """Take every tile away and forget all that happened. The rules and the seed stay."""
    for place in range(MAX_PLAYERS):
        seat = game.seats[place]
        for tiles in (seat.rack, seat.laid, seat.taken):
            put(tiles, single(0))
        seat.drawn = seat.last_laid = seat.last_drawn = 0
        seat.opened = False
    set_table(game, single(0), NO_MELD, NO_MELD)
    put(game.dead, single(0))
    put(game.picks, single(0))
    game.pool_size = game.trump = game.discard = game.turns = game.passes = game.ending = 0
    game.player = game.turn_laid = game.turn_drawn = 0
    game.must_take = game.just_opened = False


@kernel
def deal(game: State) -> None:
    """Start the game of `game.seed`."""
    rules = game.rules
    clear(game)
    _fill_pool(game, all_tiles(rules))
    game.player = _first_player(game)
    _shuffle(game, derived_seed(game.seed, 0))
    for seat in range(rules.players):
        draw_tiles(game, game.seats[seat], rules.rack_size)
    if rules.discards:
        game.trump = _pop(game)
        game.must_take = True


@kernel
def fill_racks(game: State, viewer: int, tiles: Tiles, rack_sizes: list[int]) -> None:
    """Shuffle these into the pool, and fill the rivals' racks. Sizes count from the viewer."""
    _fill_pool(game, tiles)
    _shuffle(game, game.seed)
    for offset in range(1, game.rules.players):
        seat = game.seats[(viewer + offset) % game.rules.players]
        draw_tiles(game, seat, min(rack_sizes[offset] - size(seat.rack), game.pool_size))

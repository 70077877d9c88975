"""The best play in one position."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from rummikub_env.engine import codec
from rummikub_env.engine.analyst import by_points
from rummikub_env.kernel import queries
from rummikub_env.kernel.jit import Array
from rummikub_env.kernel.moves.arrange import MAX_MELDS
from rummikub_env.rulebook.melds import Meld, tiles_on, without
from rummikub_env.rulebook.notation import (
    TableLike,
    TilesLike,
    canonical_meld,
    canonical_tiles,
    parse_table,
    parse_tiles,
)
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import COLOURS, NUMBERS, Tile, format_tiles, tile_bits
from rummikub_env.support.black import with_black_hint
from rummikub_env.support.checks import flag

_NO_PICKS = ()
_BY_POINTS = {"tiles": False, "points": True}


@dataclass(frozen=True)
class Play:
    """The rack tiles to lay, none if nothing can be laid, and the table afterwards.

    In a whole turn of two plays, `opening` holds the melds to lay first, as a play of their own.
    """

    tiles: tuple[Tile, ...]
    table: tuple[Meld, ...]
    opening: tuple[Meld, ...] = field(default=(), repr=False)


class _Table(threading.local):
    """A table for each thread, as bytes and as the kernel's record: a new array costs more."""

    def __init__(self) -> None:
        packed = bytearray(codec.TABLE.itemsize)
        self.views = packed, np.frombuffer(packed, codec.TABLE)


_table = _Table()


def solve(
    table: TableLike,
    rack: TilesLike,
    rules: Rules | str = "sabra",
    opened: bool = True,
    objective: str = "tiles",
    picks: TilesLike = _NO_PICKS,
    whole_turn: bool = False,
) -> Play:
    """Find a play that lays the most `"tiles"`, or the most `"points"` (a joker counts 30).

    The other objective breaks ties. The play holds all of `picks`, and in a game with discards it
    keeps a tile back. Melds that need not change are left as they are, where they are. Under
    `play_after_opening`, `whole_turn` finds the opening and the play after it that are best
    together.

    >>> solve(["r4 j=r5 r6"], "r5 k9 k11").table
    (<Meld r4 r5 r6>, <Meld k9 j=k10 k11>)
    """
    is_plain = picks is _NO_PICKS and whole_turn is False and isinstance(opened, bool)
    if is_plain and (play := _solve_canonical(table, rack, rules, opened, objective)):
        return play
    rules = Rules.of(rules)
    melds, held, picked = with_black_hint(_read, table, rack, picks, rules)
    opened, points = flag("opened", opened), by_points(objective)
    if whole_turn and rules.play_after_opening and not opened:
        return _best_turn(rules, melds, held, picked, points)
    return _best_play(rules, melds, held, picked, opened, points)


def _solve_canonical(
    table: TableLike, rack: TilesLike, rules: Rules | str, opened: bool, objective: str
) -> Play | None:
    """A fast path for a position in canonical notation, since parsing is most of a solve's time.

    Returns None for any other position, and for an invalid one, which the slow path explains.
    """
    texts = table.split(", ") if isinstance(table, str) else table
    if not (isinstance(texts, list) and isinstance(rack, str)) or len(texts) > MAX_MELDS:
        return None
    try:
        settings, points = _full_size_settings(rules), _BY_POINTS[objective]
        melds, packed = zip(*map(_read_and_pack, texts), strict=True) if texts else ((), ())
        held = canonical_tiles(rack)
    except (KeyError, TypeError):
        return None
    ones, twos = bits = tile_bits(held)
    if settings is None or ones.bit_count() + twos.bit_count() < len(held):
        return None
    return _ask(settings, melds, packed, bits, (0, 0), opened, points)


@lru_cache(maxsize=256)
def _full_size_settings(rules: Rules | str) -> Array | None:
    rules = Rules.of(rules)
    return codec.settings(rules) if (rules.numbers, rules.colours) == (NUMBERS, COLOURS) else None


@lru_cache(maxsize=8192)
def _read_and_pack(text: str) -> tuple[Meld, bytes]:
    meld = canonical_meld(text)
    return meld, codec.pack_meld(meld)


def _ask(
    settings: Array,
    melds: tuple[Meld, ...],
    packed: Sequence[bytes],
    rack: tuple[int, int],
    picks: tuple[int, int],
    opened: bool,
    points: bool,
) -> Play | None:
    """The kernel's answer, or None if the game has not all these tiles."""
    table, record = _table.views
    table[:] = codec.table_bytes(packed)
    ones, twos = queries.solve(codec.workspace(), settings, record, rack, picks, opened, points)
    if ones <= 0:
        return None if ones == queries.NOT_IN_SET else Play((), melds)
    return Play(codec.tiles_of(ones, twos), codec.unpack_table(table, melds, packed))


def _best_play(
    rules: Rules,
    table: tuple[Meld, ...],
    rack: Iterable[Tile],
    picks: Iterable[Tile],
    opened: bool,
    points: bool,
) -> Play:
    held, picked = tile_bits(rack), tile_bits(picks)
    play = _ask(codec.settings(rules), table, codec.pack_melds(table), held, picked, opened, points)
    assert play is not None, "`_read` has counted the tiles"
    return play


def _best_turn(
    rules: Rules, table: tuple[Meld, ...], rack: Sequence[Tile], picks: Sequence[Tile], points: bool
) -> Play:
    encoded, held, picked = codec.encode_table(table), tile_bits(rack), tile_bits(picks)
    queries.open_to_play_on(codec.workspace(), codec.settings(rules), encoded, held, picked, points)
    between = codec.decode_table(encoded, table)
    opening = between[len(table) :]
    laid = tiles_on(opening)
    rest = _best_play(rules, between, without(rack, laid), without(picks, laid), bool(laid), points)
    return Play(tuple(sorted([*laid, *rest.tiles])), rest.table, opening)


def _read(
    table: TableLike, rack: TilesLike, picks: TilesLike, rules: Rules
) -> tuple[tuple[Meld, ...], tuple[Tile, ...], tuple[Tile, ...]]:
    melds, held = parse_table(table, rules, arrange=True), parse_tiles(rack, rules)
    picked = parse_tiles(picks, rules)
    rules.require_in_set([*tiles_on(melds), *held])
    if picked and without(picked, held):
        raise ValueError(f"the picks {format_tiles(picked)} are not all in the rack")
    return melds, held, picked

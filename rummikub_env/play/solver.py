"""The best play in one position."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rummikub_env.engine import codec
from rummikub_env.engine.analyst import by_points
from rummikub_env.kernel import queries
from rummikub_env.rulebook.melds import Meld, tiles_on, without
from rummikub_env.rulebook.notation import TableLike, TilesLike, parse_table, parse_tiles
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import Tile, format_tiles
from rummikub_env.support.black import minding_black
from rummikub_env.support.checks import flag


@dataclass(frozen=True)
class Play:
    """The rack tiles to lay, none if nothing can be laid, and the table afterwards.

    In a whole turn of two plays, `opening` holds the melds to lay first, as a play of their own.
    """

    tiles: tuple[Tile, ...]
    table: tuple[Meld, ...]
    opening: tuple[Meld, ...] = field(default=(), repr=False)


def solve(
    table: TableLike,
    rack: TilesLike,
    rules: Rules | str = "sabra",
    opened: bool = True,
    objective: str = "tiles",
    picks: TilesLike = (),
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
    rules = Rules.of(rules)
    melds, held, picked = minding_black(_read, table, rack, picks, rules)
    opened, points = flag("opened", opened), by_points(objective)
    if whole_turn and rules.play_after_opening and not opened:
        return _best_turn(rules, melds, held, picked, points)
    return _best_play(rules, melds, held, picked, opened, points)


def _best_play(
    rules: Rules,
    table: tuple[Meld, ...],
    rack: Iterable[Tile],
    picks: Iterable[Tile],
    opened: bool,
    points: bool,
) -> Play:
    encoded, held, picked = codec.encode_table(table), codec.tile_bits(rack), codec.tile_bits(picks)
    work, settings = codec.workspace(), codec.settings(rules)
    tiles = codec.tiles_of(*queries.solve(work, settings, encoded, held, picked, opened, points))
    return Play(tiles, codec.decode_table(encoded, table) if tiles else table)


def _best_turn(
    rules: Rules, table: tuple[Meld, ...], rack: Sequence[Tile], picks: Sequence[Tile], points: bool
) -> Play:
    encoded, held, picked = codec.encode_table(table), codec.tile_bits(rack), codec.tile_bits(picks)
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

"""The best play in one position."""

from dataclasses import dataclass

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
    """The rack tiles to lay, none if nothing can be laid, and the table afterwards."""

    tiles: tuple[Tile, ...]
    table: tuple[Meld, ...]


def solve(
    table: TableLike,
    rack: TilesLike,
    rules: Rules | str = "sabra",
    opened: bool = True,
    objective: str = "tiles",
    picks: TilesLike = (),
) -> Play:
    """Find a play that lays the most `"tiles"`, or the most `"points"` (a joker counts 30).

    The play holds all of `picks`, and in a game with discards it keeps a tile back. Melds that
    need not change are left as they are, where they are.

    >>> solve(["r4 j=r5 r6"], "r5 k9 k11").table
    (<Meld r4 r5 r6>, <Meld k9 j=k10 k11>)
    """
    rules = Rules.of(rules)
    melds, held, picked = minding_black(_read, table, rack, picks, rules)
    encoded = codec.encode_table(melds)
    laid = queries.solve(
        codec.workspace(),
        codec.settings(rules),
        encoded,
        codec.tile_bits(held),
        codec.tile_bits(picked),
        flag("opened", opened),
        by_points(objective),
    )
    tiles = codec.tiles_of(*laid)
    return Play(tiles, codec.decode_table(encoded, melds) if tiles else melds)


def _read(
    table: TableLike, rack: TilesLike, picks: TilesLike, rules: Rules
) -> tuple[tuple[Meld, ...], tuple[Tile, ...], tuple[Tile, ...]]:
    melds, held = parse_table(table, rules, arrange=True), parse_tiles(rack, rules)
    picked = parse_tiles(picks, rules)
    rules.require_in_set([*tiles_on(melds), *held])
    if picked and without(picked, held):
        raise ValueError(f"the picks {format_tiles(picked)} are not all in the rack")
    return melds, held, picked

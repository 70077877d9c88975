"""Between the rule book's objects and the kernel's records, and the kernel's scratch memory."""

import struct
import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

import numpy as np

from rummikub_env.kernel.jit import Array, dtype_of
from rummikub_env.kernel.moves.arrange import Table
from rummikub_env.kernel.plays import Workspace
from rummikub_env.kernel.state import Settings, State
from rummikub_env.kernel.tiles import COLUMN, LANE
from rummikub_env.render.position import Position
from rummikub_env.rulebook.melds import Meld
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import JOKER, MAX_JOKERS, MAX_TILES, TILES, Tile

STATE, TABLE = dtype_of(State), dtype_of(Table)
_SETTINGS, _WORKSPACE = dtype_of(Settings), dtype_of(Workspace)
_MELD = struct.Struct("2q")
_per_thread = threading.local()


def workspace() -> Array:
    """This thread's scratch memory. Most of it is never touched, and so never takes up room."""
    if not hasattr(_per_thread, "workspace"):
        _per_thread.workspace = np.zeros(1, _WORKSPACE)
    return _per_thread.workspace  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def settings(rules: Rules) -> Array:
    record = np.zeros(1, _SETTINGS)
    derived = {"deck": (rules.numbers, rules.colours), "hold_limit": rules.limit_in_force or 0}
    values = rules.to_dict() | derived
    for name in _SETTINGS.names or ():
        record[name] = values[name]
    return record


def new_games(count: int, rules: Rules) -> Array:
    games = np.zeros(count, STATE)
    games["rules"] = settings(rules)
    return games


def tile_bits(tiles: Iterable[int]) -> tuple[int, int]:
    ones = twos = 0
    for tile in tiles:
        twos |= ones & 1 << tile
        ones |= 1 << tile
    return ones, twos


def _listed(bits: int) -> list[Tile]:
    tiles = []
    while bits:
        lowest = bits & -bits
        tiles.append(TILES[lowest.bit_length() - 1])
        bits ^= lowest
    return tiles


def tiles_of(ones: int, twos: int) -> tuple[Tile, ...]:
    return tuple(sorted(_listed(ones) + _listed(twos)))


@lru_cache(maxsize=1 << 14)
def meld_bits(meld: Meld) -> tuple[int, int]:
    faces = sum(1 << face for face in meld.faces)
    real = sum(1 << tile for tile in meld.tiles if tile != JOKER)
    if not meld.is_run:  # its jokers take the first missing colours
        missing = _listed(COLUMN << meld.faces[0] % LANE & ~real)
        faces = real | sum(1 << face for face in missing[: meld.tiles.count(JOKER)])
    return faces, faces & ~real


@lru_cache(maxsize=1 << 14)
def meld_of(bits: tuple[int, int]) -> Meld:
    faces, wild = bits
    shown = _listed(faces)
    return Meld(tuple(JOKER if wild >> face & 1 else face for face in shown), tuple(shown))


@lru_cache(maxsize=1 << 14)  # keyed by tuples, which hash faster than a `Meld`
def _packed_meld(tiles: tuple[Tile, ...], faces: tuple[Tile, ...]) -> bytes:
    return _MELD.pack(*meld_bits(Meld(tiles, faces)))


def encode_table(melds: Sequence[Meld]) -> Array:
    packed = bytearray().join([_packed_meld(meld.tiles, meld.faces) for meld in melds])
    return np.frombuffer(packed.ljust(TABLE.itemsize, b"\0"), TABLE)


def decode_table(table: Array, known: Sequence[Meld] = ()) -> tuple[Meld, ...]:
    """The melds. One that is still in its place among `known` keeps the joker colours it had."""
    melds = [*map(meld_of, takewhile(any, _MELD.iter_unpack(table.tobytes())))]
    for place, old in enumerate(known[: len(melds)]):
        if JOKER in old.tiles and meld_bits(old) == meld_bits(melds[place]):
            melds[place] = old
    return tuple(melds)


def _bit(tile: Tile | None) -> int:
    return 0 if tile is None else 1 << tile


def _tile(bit: int) -> Tile | None:
    return TILES[bit.bit_length() - 1] if bit else None


def encode_position(position: Position, seed: int) -> Array:
    """A game in this position, its mask still to be worked out."""
    rules = position.rules
    games = new_games(1, rules)
    game = games[0]
    locked = [meld for meld in position.table if rules.locked_jokers and meld.has_joker]
    free = [tile for meld in position.table if meld not in locked for tile in meld]
    game["table"] = tile_bits(free)
    game["locked"] = sorted([*map(meld_bits, locked), (0, 0), (0, 0)], reverse=True)[:MAX_JOKERS]
    for place, rack in enumerate(position.racks):
        seat = game["seats"][place]
        seat["rack"], seat["taken"] = tile_bits(rack), tile_bits(position.taken[place])
        seat["opened"] = position.opened[place]
    game["pool"] = [*reversed(position.pool), *[0] * (MAX_TILES - len(position.pool))]
    game["pool_size"], game["seed"] = len(position.pool), seed
    game["trump"], game["discard"] = _bit(position.trump), _bit(position.discard)
    game["dead"] = tile_bits(position.dead)
    for name in ("player", "passes", "turns", "just_opened", "must_take"):
        game[name] = getattr(position, name)
    return games


def decode_position(game: Any, rules: Rules, table: tuple[Meld, ...]) -> Position:
    seats = game["seats"][: rules.players]
    return Position(
        rules=rules,
        table=table,
        racks=tuple(tiles_of(*rack) for rack in seats["rack"].tolist()),
        opened=tuple(seats["opened"].tolist()),
        pool=tuple(TILES[tile] for tile in reversed(game["pool"][: game["pool_size"]].tolist())),
        player=int(game["player"]),
        picks=tiles_of(*game["picks"].item()),
        passes=int(game["passes"]),
        turns=int(game["turns"]),
        just_opened=bool(game["just_opened"]),
        must_take=bool(game["must_take"]),
        trump=_tile(int(game["trump"])),
        discard=_tile(int(game["discard"])),
        dead=tiles_of(*game["dead"].item()),
        taken=tuple(tiles_of(*taken) for taken in seats["taken"].tolist()),
    )

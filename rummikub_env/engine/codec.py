"""Between Python's objects and the kernel's records, and the kernel's scratch memory."""

import struct
import threading
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from rummikub_env.kernel.advance import StepOptions
from rummikub_env.kernel.jit import Array, dtype_of
from rummikub_env.kernel.moves.arrange import MAX_MELDS, Table
from rummikub_env.kernel.plays import Workspace
from rummikub_env.kernel.score import Report
from rummikub_env.kernel.state import Settings, State
from rummikub_env.kernel.tiles import COLUMN, LANE, NUMBERED
from rummikub_env.render.position import Position
from rummikub_env.rulebook.melds import Meld
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import JOKER, MAX_JOKERS, MAX_TILES, TILES, Tile, tile_bits
from rummikub_env.support.checks import require_known
from rummikub_env.support.seeds import checked_seed

STATE, TABLE, REPORT = dtype_of(State), dtype_of(Table), dtype_of(Report)
_SETTINGS, _OPTIONS, _WORKSPACE = dtype_of(Settings), dtype_of(StepOptions), dtype_of(Workspace)
_MELD = struct.Struct("2q")
_PLACES, _NO_MELD = struct.Struct(f"{_MELD.size}s" * MAX_MELDS), bytes(_MELD.size)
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


@cache
def options(
    reward: str, illegal: str, auto_reset: bool = False, skip_forced: bool = False
) -> Array:
    require_known("reward", [reward], ("win", "score"))
    require_known("way to treat illegal actions", [illegal], ("raise", "forfeit", "penalty"))
    return np.array([(reward == "score", auto_reset, skip_forced, illegal == "penalty")], _OPTIONS)


def seed_word(seed: object) -> int:
    """A seed as the signed word that the kernel stores."""
    return int(np.uint64(checked_seed(seed)).view(np.int64))


def new_games(count: int, rules: Rules) -> Array:
    games = np.zeros(count, STATE)
    games["rules"] = settings(rules)
    return games


def _listed(bits: int) -> list[Tile]:
    tiles = []
    while bits:
        lowest = bits & -bits
        tiles.append(TILES[lowest.bit_length() - 1])
        bits ^= lowest
    return tiles


def tiles_of(ones: int, twos: int) -> tuple[Tile, ...]:
    return tuple(sorted(_listed(ones) + _listed(twos)) if twos else _listed(ones))


def meld_bits(meld: Meld) -> tuple[int, int]:
    faces = tile_bits(meld.faces)[0]
    if meld.tiles == meld.faces:
        return faces, 0
    real = tile_bits(meld.tiles)[0] & NUMBERED
    if not meld.is_run:  # its jokers take the first missing colours
        missing = _listed(COLUMN << meld.faces[0] % LANE & ~real)
        faces = real | tile_bits(missing[: meld.tiles.count(JOKER)])[0]
    return faces, faces & ~real


def pack_meld(meld: Meld) -> bytes:
    """A meld as it lies in a table's record."""
    return _MELD.pack(*meld_bits(meld))


@lru_cache(maxsize=1 << 14)  # keyed by tuples, which hash faster than a `Meld`
def _packed(tiles: tuple[Tile, ...], faces: tuple[Tile, ...]) -> bytes:
    return pack_meld(Meld(tiles, faces))


@lru_cache(maxsize=1 << 14)
def _unpacked(packed: bytes) -> Meld:
    faces, wild = _MELD.unpack(packed)
    shown = tuple(_listed(faces))
    return Meld(tuple([JOKER if wild >> f & 1 else f for f in shown]) if wild else shown, shown)


def pack_melds(melds: Iterable[Meld]) -> list[bytes]:
    return [_packed(meld.tiles, meld.faces) for meld in melds]


def table_bytes(packed: Iterable[bytes]) -> bytes:
    return b"".join(packed).ljust(TABLE.itemsize, b"\0")


def unpack_table(
    table: bytes | bytearray, known: Sequence[Meld], packed: Sequence[bytes]
) -> tuple[Meld, ...]:
    """The melds. One that is still in its place among `known` keeps the joker colours it had."""
    melds = []
    for place, bits in enumerate(_PLACES.unpack(table)):
        if bits == _NO_MELD:
            break
        is_known = place < len(packed) and bits == packed[place]
        melds.append(known[place] if is_known else _unpacked(bits))
    return tuple(melds)


def encode_table(melds: Sequence[Meld]) -> Array:
    return np.frombuffer(bytearray(table_bytes(pack_melds(melds))), TABLE)


def decode_table(table: Array, known: Sequence[Meld] = ()) -> tuple[Meld, ...]:
    return unpack_table(table.tobytes(), known, pack_melds(known))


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

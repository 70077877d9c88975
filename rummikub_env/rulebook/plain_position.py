"""A moment of a game with nothing hidden, and the two forms in which people write one."""

import random
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Final, Self, TypeAlias

from rummikub_env.rulebook.melds import Meld, tiles_on, without
from rummikub_env.rulebook.notation import parse_table, parse_tile, parse_tiles
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import Tile, format_tiles
from rummikub_env.support.black import with_black_hint
from rummikub_env.support.checks import flag, plain, require_known, whole_number

_AMERICAN_KEYS: Final = ("must_take", "trump", "discard", "dead", "taken")
SPEC_KEYS: Final = (
    *("table", "rack", "racks", "opened", "pool", "player", "passes", "turns", "just_opened"),
    *_AMERICAN_KEYS,
)


@dataclass(frozen=True)
class PlainPosition:
    """Where every tile is, and whose move it is: a `Position` but for its picture.

    Seats are absolute.

    Attributes:
        racks: Each seat's tiles, sorted. The mover's still holds its `picks`.
        pool: The face-down tiles, the next to be drawn first.
        passes: Passes in a row on an empty pool.
        just_opened: Under `play_after_opening`, the mover laid its opening in this turn.
        must_take: In `american`, the mover has yet to take the turn's tile.
        discard: The discard that the mover may take.
        dead: The discards that nobody took.
        taken: For each seat, the discards that it took and still holds.
    """

    rules: Rules
    table: tuple[Meld, ...]
    racks: tuple[tuple[Tile, ...], ...]
    opened: tuple[bool, ...]
    pool: tuple[Tile, ...]
    player: int
    picks: tuple[Tile, ...] = ()
    passes: int = 0
    turns: int = 0
    just_opened: bool = False
    must_take: bool = False
    trump: Tile | None = None
    discard: Tile | None = None
    dead: tuple[Tile, ...] = ()
    taken: tuple[tuple[Tile, ...], ...] = ()

    def __post_init__(self) -> None:
        if not self.taken:
            object.__setattr__(self, "taken", ((),) * len(self.racks))

    @property
    def rack(self) -> tuple[Tile, ...]:
        """The mover's rack."""
        return self.racks[self.player]

    @classmethod
    def from_spec(cls, spec: "PositionLike", rules: Rules | str = "sabra", seed: int = 0) -> Self:
        """Read and check the short or the long form, dealing what it leaves open from `seed`.

        docs/games.md describes the keys. Raises ValueError for a position that is not valid.
        """
        if isinstance(spec, PlainPosition):
            spec = spec.to_dict()
        if not isinstance(spec, Mapping):
            raise ValueError(
                f"a position is a mapping with keys such as 'rack', not {reprlib.repr(spec)}"
            )
        if stray := [field.name for field in fields(Rules) if field.name in spec]:
            raise ValueError(f"{stray[0]!r} is no key of a position; set it in the rules")
        require_known("key of a position", spec, SPEC_KEYS)
        given = {key: value for key, value in spec.items() if value is not None}
        position = cls(**with_black_hint(_read, given, Rules.of(rules), seed))
        _require_under_way(position)
        return position

    def to_dict(self) -> dict[str, Any]:
        """The long form, ready for JSON. Picks are no part of it."""
        spec = {
            "table": [str(meld) for meld in self.table],
            "racks": [format_tiles(rack) for rack in self.racks],
            "opened": list(self.opened),
            "pool": format_tiles(self.pool),
            "player": self.player,
            "passes": self.passes,
            "turns": self.turns,
            "just_opened": self.just_opened,
        }
        if self.rules.discards:
            spec |= {
                "must_take": self.must_take,
                "trump": self.trump and str(self.trump),
                "discard": self.discard and str(self.discard),
                "dead": format_tiles(self.dead),
                "taken": [format_tiles(tiles) for tiles in self.taken],
            }
        return spec


PositionLike: TypeAlias = Mapping[str, Any] | PlainPosition


@dataclass
class _Heap:
    """A rack or the pool in the making: the tiles named for it, and its size if that is given."""

    tiles: list[Tile]
    size: int | None


def _read(spec: Mapping[str, Any], rules: Rules, seed: int) -> dict[str, Any]:
    if not rules.discards and (stray := [key for key in _AMERICAN_KEYS if spec.get(key)]):
        raise ValueError(f"{stray[0]!r} belongs to games with discards, such as american")
    player = whole_number("player", spec.get("player", 0), 0, rules.players - 1)
    table = parse_table(spec.get("table", ()), rules, arrange=True)
    taken = [parse_tiles(t or (), rules) for t in _per_seat("taken", spec.get("taken"), rules)]
    racks = _read_racks(spec, rules, player, taken)
    pool = _read_heap("pool", spec.get("pool"), rules)
    discard = parse_tile(spec.get("discard"), rules)
    trump = parse_tile(spec.get("trump"), rules)
    dead = list(parse_tiles(spec.get("dead", ()), rules))

    named = [*tiles_on(table), *dead, *filter(None, (discard, trump))]
    named += [tile for heap in (*racks, pool) for tile in heap.tiles]
    rules.require_in_set(named)
    rng = random.Random(int(seed))  # only `random()` is the same in every version of Python
    spare = sorted(without(rules.tiles, named), key=lambda _: rng.random())
    if rules.discards and not trump:
        if not spare:
            raise ValueError("the position leaves no tile to be the trump")
        trump = spare.pop()
    _deal(spare, racks, pool, rules)
    if spare and (not rules.discards or "dead" in spec):
        raise ValueError(
            f"the table, racks and pool leave {len(spare)} of the {len(rules.tiles)} tiles with "
            "no place; leave out the pool or a rack, and it takes the rest"
        )

    opened = plain(spec.get("opened", False))
    if isinstance(opened, str) or not isinstance(opened, Iterable):
        opened = [opened] * rules.players
    return {
        "rules": rules,
        "table": table,
        "racks": tuple(tuple(sorted(rack.tiles)) for rack in racks),
        "opened": tuple(flag("opened", value) for value in _per_seat("opened", opened, rules)),
        "pool": tuple(pool.tiles),
        "player": player,
        "passes": whole_number("passes", spec.get("passes", 0), 0, rules.players - 1),
        "turns": whole_number("turns", spec.get("turns", 0), 0, rules.max_turns - 1),
        "just_opened": flag("just_opened", spec.get("just_opened", False)),
        "must_take": flag("must_take", spec.get("must_take", discard is not None)),
        "trump": trump,
        "discard": discard,
        "dead": tuple(sorted(dead + spare)),
        "taken": tuple(tuple(sorted(tiles)) for tiles in taken),
    }


def _per_seat(name: str, values: Any, rules: Rules) -> list[Any]:
    if values is None:
        return [None] * rules.players
    is_list = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    if not is_list or len(entries := list(values)) != rules.players:
        raise ValueError(f"{name!r} must list one entry for each of the {rules.players} players")
    return entries


def _read_heap(name: str, value: Any, rules: Rules) -> _Heap:
    if value is None:
        return _Heap([], None)
    if isinstance(value, Integral) and not isinstance(value, Tile):
        return _Heap([], whole_number(f"the size of the {name}", value, 0, len(rules.tiles)))
    tiles = parse_tiles(value, rules)
    return _Heap(list(tiles), len(tiles))


def _read_racks(
    spec: Mapping[str, Any], rules: Rules, player: int, taken: list[tuple[Tile, ...]]
) -> list[_Heap]:
    values = _per_seat("racks", spec.get("racks"), rules)
    if "rack" in spec:
        if values[player] is not None:
            raise ValueError("the mover's rack is given twice, in 'rack' and in 'racks'")
        values[player] = spec["rack"]
    racks = [_read_heap("rack", value, rules) for value in values]
    for seat, rack in enumerate(racks):
        rack.tiles += without(taken[seat], rack.tiles)
        if rack.size is not None and len(rack.tiles) > rack.size:
            raise ValueError(f"seat {seat}'s rack does not hold its taken discards")
    return racks


def _deal(spare: list[Tile], racks: list[_Heap], pool: _Heap, rules: Rules) -> None:
    """Move tiles from `spare`: to heaps of a given size, then to the other racks, then the pool."""
    owed = [(heap, heap.size - len(heap.tiles)) for heap in (*racks, pool) if heap.size is not None]
    if (short := sum(count for _, count in owed) - len(spare)) > 0:
        raise ValueError(f"the position needs {short} more than the {len(rules.tiles)} tiles")
    for heap, count in owed:
        heap.tiles += [spare.pop() for _ in range(count)]

    pool_takes_rest = pool.size is None
    racks_take_rest = not pool_takes_rest and not rules.discards
    open_racks = [rack for rack in racks if rack.size is None]
    while spare and open_racks:
        smallest = min(open_racks, key=lambda rack: len(rack.tiles)).tiles
        is_full = len(smallest) >= rules.rack_size and not racks_take_rest
        if is_full or (pool_takes_rest and len(spare) == 1 and smallest):
            break
        smallest.append(spare.pop())
    if pool_takes_rest:
        pool.tiles += spare
        spare.clear()


def _require_under_way(position: PlainPosition) -> None:
    rules = position.rules
    for seat, rack in enumerate(position.racks):
        if not rack:
            raise ValueError(f"seat {seat} has an empty rack, so the game would be over")
    in_last_turn = rules.discards and not position.must_take
    if not (position.pool or rules.play_on_empty_pool or in_last_turn):
        raise ValueError("the pool is empty, so the game would be over")
    if position.passes and (position.pool or not rules.play_on_empty_pool):
        raise ValueError("'passes' must be 0: players pass only where play goes on with no pool")
    if position.discard and not position.must_take:
        raise ValueError("a 'discard' is on offer only while 'must_take' is true")
    if position.just_opened and not (
        rules.play_after_opening and position.opened[position.player] and not position.must_take
    ):
        raise ValueError("'just_opened' needs play_after_opening and a mover who has just opened")

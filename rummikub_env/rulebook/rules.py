"""A rule set: the three presets, and every way to vary them."""

import re
import reprlib
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property, lru_cache
from numbers import Real
from typing import Any, Final

from rummikub_env.rulebook.melds import MIN_MELD, Meld, completions, why_no_meld
from rummikub_env.rulebook.tiles import (
    COLOUR_NAMES,
    COLOURS,
    JOKER,
    KINDS,
    MAX_JOKERS,
    MAX_TILES,
    NUMBERS,
    TILES,
    Tile,
)
from rummikub_env.support.checks import flag, require_known, whole_number

FAILED_ATTEMPT_TILES: Final = 3
OUT_OF_TIME_TILES: Final = 1
MAX_PLAYERS: Final = 4
# Actions below END_TURN pick a tile, and DISCARD + tile discards one.
END_TURN, DRAW, GO_OUT, TAKE_DISCARD, TAKE_TRUMP, DISCARD = range(KINDS, KINDS + 6)
MAX_ACTIONS: Final = DISCARD + KINDS

PRESETS: Final[Mapping[str, Mapping[str, Any]]] = {
    "sabra": {},
    "modern": {
        "opening_points": 30,
        "locked_jokers": False,
        "play_on_empty_pool": True,
        "turn_seconds": 60.0,
    },
    "american": {"opening_points": 21, "discards": True},
}
_RANGES: Final = {
    "players": (2, MAX_PLAYERS),
    "opening_points": (0, 1_000_000),
    "numbers": (5, NUMBERS),
    "colours": (3, COLOURS),
    "copies": (1, 2),
    "jokers": (0, MAX_JOKERS),
    "rack_size": (1, MAX_TILES),
    "max_turns": (1, 1_000_000),
}
# An observation tells an agent the first two, and agents play without a clock.
_FREE_TO_DIFFER: Final = ("players", "max_turns", "turn_seconds")


@dataclass(frozen=True)
class Rules:
    """What game is played. The defaults are `sabra` for two; see also `Rules.preset`.

    docs/rules.md describes each field.
    """

    players: int = 2
    opening_points: int = 50
    locked_jokers: bool = True
    discards: bool = False
    play_on_empty_pool: bool = False
    turn_seconds: float = 120.0
    must_play: bool = False
    play_after_opening: bool = False
    numbers: int = NUMBERS
    colours: int = COLOURS
    copies: int = 2
    jokers: int = MAX_JOKERS
    rack_size: int = 14
    max_turns: int = 1000
    hold_limit: int | None = None

    def __post_init__(self) -> None:
        # Values are stored as plain Python ones, so that equal rules serialise alike.
        for name, (low, high) in _RANGES.items():
            object.__setattr__(self, name, whole_number(name, getattr(self, name), low, high))
        for name in (field.name for field in fields(self) if field.type is bool):
            object.__setattr__(self, name, flag(name, getattr(self, name)))
        if self.hold_limit is not None:
            limit = whole_number("hold_limit", self.hold_limit, *_RANGES["rack_size"])
            object.__setattr__(self, "hold_limit", limit)
        seconds: object = self.turn_seconds
        is_number = isinstance(seconds, Real) and not isinstance(seconds, bool)
        if not is_number or not 0 < self.turn_seconds <= sys.float_info.max:
            raise ValueError(f"turn_seconds must be a positive number, not {reprlib.repr(seconds)}")
        object.__setattr__(self, "turn_seconds", float(self.turn_seconds))
        self._require_playable()

    def _require_playable(self) -> None:
        if self.discards and self.play_on_empty_pool:
            raise ValueError("discards and play_on_empty_pool do not go together")
        pool = len(self.tiles) - self.players * self.rack_size - self.discards
        if pool < 1:
            raise ValueError(
                f"{self.players} players with rack_size {self.rack_size} leave no face-down tile "
                f"in the pool: the game has only {len(self.tiles)} tiles"
            )
        # With discards a rack never grows; otherwise it can take the pool while the game lasts.
        most_laid = self.rack_size + (0 if self.discards else pool - 1 + self.play_on_empty_pool)
        points = sorted((tile.number or self.numbers for tile in self.tiles), reverse=True)
        reach = sum(points[:most_laid]) if most_laid >= MIN_MELD else 0
        if self.opening_points > reach:
            raise ValueError(
                f"opening_points is {self.opening_points}, but with these tiles no rack can reach "
                f"more than {reach}"
            )

    @staticmethod
    def preset(name: str, **overrides: Any) -> "Rules":
        """`sabra`, `modern` or `american`, with any fields changed."""
        name = name.strip().lower() if isinstance(name, str) else name
        if isinstance(name, str) and re.fullmatch(r"\w+-v\d+", name):
            raise ValueError(f"{name:.60} is no rule set: a task goes in task=, or in --task")
        require_known("rule set", [name], PRESETS)
        return Rules.from_dict({**PRESETS[name], **overrides})

    @staticmethod
    def of(rules: "str | Rules", **overrides: Any) -> "Rules":
        """The rules that a preset's name or a `Rules` stands for. An override of None is none."""
        changes = {key: value for key, value in overrides.items() if value is not None}
        if isinstance(rules, Rules):
            return Rules.from_dict(rules.to_dict() | changes) if changes else rules
        if changes or not isinstance(rules, str):
            return Rules.preset(rules, **changes)
        return _plain_preset(rules)

    @staticmethod
    def from_dict(values: Mapping[str, Any]) -> "Rules":
        require_known("rule", values, [field.name for field in fields(Rules)])
        return Rules(**values)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def name(self) -> str:
        """The preset that these rules are closest to: by the kind of turn, jokers and ending."""
        if self.discards:
            return "american"
        low_opening = self.opening_points <= PRESETS["modern"]["opening_points"]
        likenesses = (not self.locked_jokers) + self.play_on_empty_pool + low_opening
        return "modern" if likenesses >= 2 else "sabra"

    @property
    def changes(self) -> dict[str, Any]:
        """The fields that differ from that preset, except the number of players."""
        preset = Rules.preset(self.name, players=self.players).to_dict()
        return {key: value for key, value in self.to_dict().items() if value != preset[key]}

    def describe(self, separator: str = " ") -> str:
        return separator.join([self.name, *(f"{key}={to}" for key, to in self.changes.items())])

    def misfit(self, game: "Rules") -> str | None:
        """In words, what would mislead an agent made for these rules in `game`, if anything."""
        own, other = self.to_dict(), game.to_dict()
        differing = [key for key in own if own[key] != other[key] and key not in _FREE_TO_DIFFER]
        had, has = (
            ", ".join(f"{key}={of[key]}" for key in sorted(differing)) for of in (own, other)
        )
        return f"{had}, but this game has {has}" if differing else None

    @property
    def limit_in_force(self) -> int | None:
        """The size of rack from which a player who can play has to, by either option."""
        return 1 if self.must_play else self.hold_limit

    @property
    def num_actions(self) -> int:
        return MAX_ACTIONS if self.discards else TAKE_DISCARD

    @cached_property
    def tiles(self) -> tuple[Tile, ...]:
        """The whole set, sorted, each copy listed."""
        kinds = [Tile.of(c, n + 1) for c in range(self.colours) for n in range(self.numbers)]
        return tuple(sorted(kinds * self.copies + [JOKER] * self.jokers))

    def melds_of(self, tiles: Sequence[Tile]) -> list[Meld]:
        """The melds that these tiles make, one for each meaning that their jokers can have."""
        real = [tile for tile in tiles if tile != JOKER]
        found = completions(real, len(tiles), self.numbers, self.colours)
        return [Meld.of(faces, real) for faces in found]

    def why_no_meld(self, tiles: Sequence[Tile]) -> str:
        real = [tile for tile in tiles if tile != JOKER]
        return why_no_meld(real, len(tiles), self.numbers, self.colours)

    def require_in_set(self, tiles: Iterable[Tile]) -> None:
        """Raise ValueError unless one set of tiles holds all of these at once."""
        supply = self._supply
        for tile, count in Counter(tiles).items():
            if count <= supply[tile]:
                continue
            if tile == JOKER:
                raise ValueError(f"too many jokers (j): {count}, in a game with {self.jokers}")
            require_in_range(tile, self.numbers, self.colours)
            raise ValueError(f"{count} copies of {tile}, in a game with only {self.copies}")

    @cached_property
    def _supply(self) -> list[int]:
        return [self.tiles.count(tile) for tile in TILES]


def require_in_range(tile: Tile, numbers: int, colours: int) -> None:
    if tile.number > numbers:
        raise ValueError(f"there is no {tile} in this game: its numbers go up to {numbers}")
    if tile != JOKER and tile.colour >= colours:
        raise ValueError(f"there is no {tile} in this game: it has no {COLOUR_NAMES[tile.colour]}")


_plain_preset = lru_cache(Rules.preset)

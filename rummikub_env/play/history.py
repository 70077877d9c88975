"""A game's history. Moves are the steps that replay it, and turns are what every player saw."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import StrEnum
from typing import Any

from rummikub_env.engine.actions import Action, action_name
from rummikub_env.kernel.state import Ending
from rummikub_env.render.position import Position
from rummikub_env.rulebook.melds import Meld, tiles_on, without
from rummikub_env.rulebook.rules import FAILED_ATTEMPT_TILES, OUT_OF_TIME_TILES
from rummikub_env.rulebook.tiles import Tile, format_tiles
from rummikub_env.support.checks import printable

Probabilities = Mapping[int, float] | Iterable[float]

_OPTIONS_SHOWN = 12


class Penalty(StrEnum):
    FAILED_ATTEMPT = "failed attempt"
    OUT_OF_TIME = "out of time"

    @property
    def tiles(self) -> int:
        return FAILED_ATTEMPT_TILES if self is Penalty.FAILED_ATTEMPT else OUT_OF_TIME_TILES


@dataclass(frozen=True)
class Move:
    """One step of a record: an `action`, an explicit `table`, or a `penalty`.

    `discard`, `trump` and `before` (the table as the player found it) go with a table, and `fault`
    with a penalty. `probabilities` (by action, zeros left out) and `value` are a policy's outputs
    for the position, and do not affect the game.
    """

    action: int | None = None
    _: KW_ONLY
    table: tuple[Meld, ...] | None = None
    before: tuple[Meld, ...] | None = None
    discard: Tile | None = None
    trump: bool = False
    penalty: Penalty | None = None
    fault: str = ""
    probabilities: dict[int, float] | None = None
    value: float | None = None

    def __post_init__(self) -> None:
        if [self.action is None, self.table is None, self.penalty is None].count(False) != 1:
            raise ValueError("a move is exactly one of an action, a table and a penalty")
        value = self.value
        # Plain Python values, so that moves compare and serialise alike.
        vars(self).update(
            action=None if self.action is None else int(self.action),
            table=None if self.table is None else tuple(self.table),
            before=None if self.before is None else tuple(self.before),
            trump=bool(self.trump),
            penalty=self.penalty and Penalty(self.penalty),
            probabilities=by_action(self.probabilities),
            value=float(value) if value is not None and math.isfinite(value) else None,
        )

    def describe(self, position: Position) -> dict[str, Any]:
        """For JSON: the `move` in words, its `value`, and its `options`.

        The options are the likeliest actions and the chosen one, each with its probability.
        """
        # A network that has diverged is worth watching too, so NaNs are left out, not refused.
        known = {action: p for action, p in (self.probabilities or {}).items() if math.isfinite(p)}
        ranked = sorted(known, key=known.__getitem__, reverse=True)
        return {
            "move": self._label(position),
            "options": [
                (_action_label(action, position), round(known[action], 4))
                for rank, action in enumerate(ranked)
                if rank < _OPTIONS_SHOWN or action == self.action
            ],
            "value": self.value,
        }

    def _label(self, position: Position) -> str:
        if self.action is not None:
            return _action_label(self.action, position)
        if self.table is None:
            return str(self.penalty)
        laid = format_tiles(without(tiles_on(self.table), tiles_on(position.table)))
        deeds = {"lay": laid, "discard": self.discard}
        return " and ".join(f"{verb} {tiles}" for verb, tiles in deeds.items() if tiles)


def _action_label(action: int, position: Position) -> str:
    return "pass" if action == Action.DRAW and not position.pool else action_name(action)


def by_action(probabilities: Probabilities | None) -> dict[int, float] | None:
    if probabilities is None:
        return None
    if not isinstance(probabilities, Mapping):
        probabilities = dict(enumerate(probabilities))
    return {int(action): float(p) for action, p in probabilities.items() if p}


@dataclass(frozen=True)
class Turn:
    """What the whole table saw of one turn. Tiles from the pool are counted, never named.

    Attributes:
        table: The table when the turn ended.
        laid: The tiles that went from the rack to the table.
        drawn: How many tiles came from the pool, those of a penalty included.
        took: The face-up tile taken: the last discard, or the trump if `took_trump`.
        fault: What was wrong with a failed attempt.
        penalty_drawn: How many of the tiles `drawn` were the penalty.
    """

    seat: int
    table: tuple[Meld, ...]
    laid: tuple[Tile, ...] = ()
    drawn: int = 0
    took: Tile | None = None
    took_trump: bool = False
    discarded: Tile | None = None
    penalty: Penalty | None = None
    fault: str = ""
    penalty_drawn: int = 0

    def describe(self, names: Sequence[str] = ()) -> str:
        """One sentence, such as "Ada takes r5, lays r4 r5 r6 and discards k1"."""
        return f"{_name(self.seat, names)} {self.deeds}"

    @property
    def deeds(self) -> str:
        """That sentence without the name."""
        deeds = []
        if self.took:
            deeds.append(f"takes {'the trump ' * self.took_trump}{self.took}")
        if drawn := self.drawn - self.penalty_drawn:
            deeds.append(_draws(drawn))
        if self.laid:
            deeds.append(f"lays {format_tiles(self.laid)}")
        if self.discarded:
            deeds.append(f"discards {self.discarded}")
        sentence = _listed(deeds or ["passes"])
        if self.penalty_drawn:
            first = f"{sentence}, then " if deeds else ""
            sentence = f"{first}{_draws(self.penalty_drawn)} as a penalty"
        if self.penalty:
            sentence += f" ({self.penalty}: {self.fault})" if self.fault else f" ({self.penalty})"
        return printable(sentence)

    def __str__(self) -> str:
        return self.describe()


def extend_turn(turn: Turn, move: Move, before: Position, after: Position) -> Turn:
    """`turn` with `move` added. What the move did is read from the positions before and after."""
    took_trump = move.trump or move.action == Action.TAKE_TRUMP
    took = before.discard if move.action == Action.TAKE_DISCARD else None
    if took_trump:
        took = before.trump
    laid = without(tiles_on(after.table), tiles_on(before.table))
    held = [*before.racks[turn.seat], *([took] if took else [])]
    discarded = without(held, [*laid, *after.racks[turn.seat]])
    drawn = len(before.pool) - len(after.pool)
    return replace(
        turn,
        table=after.table,
        laid=tuple(sorted([*turn.laid, *laid])),
        drawn=turn.drawn + drawn,
        took=took or turn.took,
        took_trump=took_trump,
        discarded=discarded[0] if discarded else None,
        penalty=move.penalty,
        fault=move.fault,
        penalty_drawn=drawn if move.penalty else 0,
    )


def describe_outcome(winners: Sequence[int], ending: Ending, names: Sequence[str]) -> str:
    how = {
        Ending.WENT_OUT: "by going out",
        Ending.POOL_EMPTY: "as the pool runs out",
        Ending.ALL_PASSED: "as all pass",
        Ending.CUT_OFF: "at the turn limit",
    }[ending]
    who = _listed([_name(seat, names) for seat in winners])
    return f"{who} {'wins' if len(winners) == 1 else 'share the win'} {how}"


def _draws(tiles: int) -> str:
    return "draws a tile" if tiles == 1 else f"draws {tiles} tiles"


def _name(seat: int, names: Sequence[str]) -> str:
    return printable(names[seat]) if names else f"player_{seat}"


def _listed(items: Sequence[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last

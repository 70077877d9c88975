"""A single `Game` and its `Record`. Each creates the other, so they share a module."""

import copy
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummikub_env import render
from rummikub_env.engine.actions import Action, IllegalAction, checked_action
from rummikub_env.engine.live import LiveGame
from rummikub_env.kernel.state import Ending
from rummikub_env.play import history, judging, record_file
from rummikub_env.play.clock import Clock, Deadline
from rummikub_env.play.history import Move, Penalty, Probabilities, Turn
from rummikub_env.render.position import Position
from rummikub_env.rulebook.notation import TableLike, TilesLike
from rummikub_env.rulebook.plain_position import PositionLike
from rummikub_env.rulebook.referee import interchangeable
from rummikub_env.rulebook.rules import Rules
from rummikub_env.support.black import with_black_hint
from rummikub_env.support.checks import seat_names, whole_number
from rummikub_env.support.files import read_at_most, write_whole
from rummikub_env.support.seeds import checked_seed, seed_or_fresh


class Game:
    """A game played by the rule book.

    A move is made for the seat whose turn it is, and returns that `Turn` as far as it has gone.
    Only a table that breaks a rule, or a late move, is penalised. Any other mistake raises a
    ValueError and leaves the game as it was.

    `seed` gives the environments' deal for that seed, or what a `position` leaves open. `clock` is
    a function such as `time.monotonic`. docs/games.md has the moves and the keys of a position.
    """

    def __init__(
        self,
        rules: Rules | str | None = None,
        players: int | None = None,
        seed: int | None = 0,
        position: PositionLike | None = None,
        clock: Clock | None = None,
    ) -> None:
        if rules is None:
            rules = position.rules if isinstance(position, Position) else "sabra"
        self.rules = Rules.of(rules, players=players)
        self.seed = seed = seed_or_fresh(seed)
        self._start = None if position is None else Position.from_spec(position, self.rules, seed)
        self._live = LiveGame(self.rules, self.seed, self._start)
        self._position = self._live.position()
        self._moves: list[Move] = []
        self._history: list[Turn] = []
        self._turn = Turn(self.player, self._position.table)
        self._deadline = None if clock is None else Deadline.after(clock, self.rules.turn_seconds)

    @property
    def position(self) -> Position:
        """Everything, hidden tiles included. A fair player reads `observe` and `history`."""
        return self._position

    @property
    def history(self) -> tuple[Turn, ...]:
        """The finished turns, as every player saw them."""
        return tuple(self._history)

    @property
    def player(self) -> int:
        return self._position.player

    @property
    def turns(self) -> int:
        return self._position.turns

    @property
    def over(self) -> bool:
        return self._live.over

    @property
    def ending(self) -> Ending:
        return self._live.ending

    @property
    def scores(self) -> tuple[float, ...]:
        """By seat; zeros until the game is over."""
        return self._live.scores

    @property
    def winners(self) -> tuple[int, ...]:
        scores = self.scores
        return tuple(s for s, score in enumerate(scores) if self.over and score == max(scores))

    def outcome(self, names: Sequence[str] = ()) -> str:
        """Who won and how, such as "Ada wins by going out"; empty until the game is over."""
        return history.describe_outcome(self.winners, self.ending, names) if self.over else ""

    @property
    def seconds_left(self) -> float | None:
        """Of this turn; None without a clock."""
        return None if self._deadline is None else max(0.0, self._deadline.seconds_left)

    def observe(self, seat: int | None = None) -> NDArray[np.int8]:
        """The observation of `seat`, by default the mover's."""
        return self._live.observe(self.player if seat is None else seat)

    def action_mask(self) -> NDArray[np.int8]:
        return self._live.action_mask(self.player)

    def act(
        self, action: int, probabilities: Probabilities | None = None, value: float | None = None
    ) -> Turn:
        """Take one of the environments' actions. A policy's outputs can go into the record."""
        action = checked_action(action, self.rules)
        move = Move(action, probabilities=history.by_action(probabilities), value=value)
        return self.call_time() or self._make(move)

    def draw(self) -> Turn:
        """Take a tile from the pool, or pass if it is empty."""
        return self.act(Action.DRAW)

    def take_discard(self) -> Turn:
        judging.require_discards(self.rules)
        return self.act(Action.TAKE_DISCARD)

    def take_trump(self) -> Turn:
        """Take the trump and win with it, leaving the table to the engine."""
        judging.require_discards(self.rules)
        return self.act(Action.TAKE_TRUMP)

    def play(self, table: TableLike, discard: str | int | None = None, trump: bool = False) -> Turn:
        """End the turn on exactly this table: all of it, the old melds included.

        If it breaks a rule, the turn is a failed attempt and its `fault` says why. In `american`,
        name the `discard` too, and set `trump` to take the trump for this play.
        """
        move = judging.table_move(self._live, self._position, table, discard, trump)
        return self.call_time() or self._make(move)

    def check(
        self, table: TableLike, discard: str | int | None = None, trump: bool = False
    ) -> str | None:
        """The rule that `play` would penalise, or None. Asking costs nothing."""
        return judging.table_move(self._live, self._position, table, discard, trump).fault or None

    def play_tiles(self, tiles: TilesLike, discard: str | int | None = None) -> Turn:
        """Lay these rack tiles, leaving the table to the engine."""
        actions = with_black_hint(judging.actions_to_lay, self._live, tiles, discard)
        return self.call_time() or [self._make(Move(action)) for action in actions][-1]

    def check_tiles(self, tiles: TilesLike, discard: str | int | None = None) -> str | None:
        """Why `play_tiles` would refuse, or None."""
        try:
            with_black_hint(judging.actions_to_lay, self._live, tiles, discard)
        except IllegalAction as refusal:
            return str(refusal)
        return None

    def penalise(self, reason: str = "") -> Turn:
        """End the turn as a failed attempt."""
        return self.call_time() or self._make(Move(penalty=Penalty.FAILED_ATTEMPT, fault=reason))

    def call_time(self) -> Turn | None:
        """If time has run out, end the turn with its penalty. Every move calls this first."""
        if self.over or self._deadline is None or self._deadline.seconds_left >= 0:
            return None
        return self._make(Move(penalty=Penalty.OUT_OF_TIME))

    def apply(self, move: Move) -> Turn:
        """Make a recorded move, whatever the clock says. A table that breaks a rule raises."""
        if move.table is not None:
            found = self._position.table
            # An opening must leave the melds as they lay, and the release that made the record
            # may have arranged them otherwise.
            if move.before and interchangeable(self.rules, move.before, found):
                found = move.before
            as_found = replace(self._position, table=found)
            judged = judging.table_move(self._live, as_found, move.table, move.discard, move.trump)
            if judged.fault:
                raise IllegalAction(judged.fault)
        return self._make(move)

    def copy(self) -> "Game":
        """An independent game in the same state, on the same clock."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._live = copy.deepcopy(self._live)
        twin._moves, twin._history = list(self._moves), list(self._history)
        return twin

    __copy__ = copy

    def resample(self, seat: int, seed: int = 0) -> "Game":
        """A determinization: a copy in which the tiles that `seat` cannot see are dealt anew.

        The copy keeps the public history and has no clock. Its record begins here.
        """
        seat = whole_number("seat", seat, 0, self.rules.players - 1)
        twin = self.copy()
        twin._live = self._live.resample(seat, seed)
        twin._position = twin._live.position()
        twin._start = Position.from_spec(twin._position, self.rules)
        twin._moves = [Move(pick) for pick in twin._position.picks]
        twin._deadline = None
        twin.seed = int(seed)
        return twin

    def record(self, names: Sequence[str] = ()) -> "Record":
        """The game so far, to save or replay."""
        return Record(self.rules, self.seed, self._moves, names, self._start)

    def __repr__(self) -> str:
        status = self.outcome() or f"player_{self.player} to move"
        return (
            f"<Game {self.rules.name}, {self.rules.players} players, seed {self.seed}, "
            f"turn {self.turns + (not self.over)}: {status}>"
        )

    def __str__(self) -> str:
        return render.text(self._position, status=self.outcome())

    def _repr_html_(self) -> str:
        return render.html(self._position, status=self.outcome())

    def _make(self, move: Move) -> Turn:
        if move.action is not None:
            self._live.act(move.action)
        elif move.table is not None:
            self._live.lay(move.table, move.discard, move.trump)
        elif move.penalty is not None:
            self._live.penalise(move.penalty.tiles)
        self._moves.append(move)
        before, self._position = self._position, self._live.position()
        turn = self._turn = history.extend_turn(self._turn, move, before, self._position)
        if self.over or self.player != before.player:
            self._history.append(turn)
            self._turn = Turn(self.player, self._position.table)
            if self._deadline is not None:
                self._deadline = Deadline.after(self._deadline.clock, self.rules.turn_seconds)
        return turn


@dataclass(frozen=True, repr=False)
class Record:
    """The rules, the start and the moves of a game, finished or not.

    The game starts from `position` if there is one, and otherwise from the deal of `seed`.
    """

    rules: Rules
    seed: int
    moves: Sequence[Move]
    names: Sequence[str] = ()
    position: Position | None = None

    def __post_init__(self) -> None:
        rules, start = Rules.of(self.rules), self.position
        vars(self).update(
            rules=rules,
            seed=checked_seed(self.seed),
            moves=tuple(move if isinstance(move, Move) else Move(move) for move in self.moves),
            names=seat_names(self.names, rules.players),
            position=None if start is None else Position.from_spec(start, rules, self.seed),
        )

    @staticmethod
    def from_actions(
        rules: Rules | str, seed: int, actions: Iterable[int], names: Sequence[str] = ()
    ) -> "Record":
        """The record of a game that an environment dealt from `seed` and played by `actions`."""
        return Record(Rules.of(rules), seed, [*map(Move, actions)], names)

    def __repr__(self) -> str:
        return f"<Record of {self.rules.name}, seed {self.seed}, {len(self.moves)} moves>"

    def walk(self) -> Iterator[tuple[Game, Move | None]]:
        """The game before each move, with that move, and lastly the game with None.

        The same `Game` object is yielded each time, so keep its `position` or a `copy()`.
        """
        return self._walk(self.moves)

    def _walk(self, moves: Iterable[Move]) -> Iterator[tuple[Game, Move | None]]:
        game = Game(self.rules, seed=self.seed, position=self.position)
        for number, move in enumerate(moves, start=1):
            yield game, move
            try:
                game.apply(move)
            except ValueError as error:
                raise ValueError(f"move {number} cannot be made: {error}") from error
        yield game, None

    def replay(self) -> Game:
        """The game after the last move."""
        return next(game for game, move in self.walk() if move is None)

    def to_json(self) -> str:
        return record_file.write(vars(self), _result(self.replay()))

    @staticmethod
    def from_json(text: str | bytes) -> "Record":
        """Read a record and replay it. Raises ValueError if it is damaged, or of a newer format."""
        document = record_file.parse(text)
        try:
            start = Record(moves=(), **record_file.read_start(document))
            # Each move is made as it is read, so that the first bad one ends the reading.
            walk = start._walk(record_file.read_moves(document, start.rules))
            game = next(game for game, move in walk if move is None)
            record_file.require_result(document, _result(game))
        except (ValueError, OverflowError) as error:
            raise ValueError(f"the record is damaged: {error}") from error
        return game.record(start.names)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON. A file already there is replaced only once the new one is whole."""
        write_whole(path, self.to_json())

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Record":
        content = read_at_most(path, record_file.MAX_BYTES, "a record")
        try:
            return Record.from_json(content)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error


def _result(game: Game) -> dict[str, Any]:
    """The result that a file states, so that loading detects an edit or a changed engine."""
    return {
        "turns": game.turns,
        "ending": game.ending.name.lower(),
        "scores": [round(score, 3) for score in game.scores],
        "racks": game.position.to_dict()["racks"],
    }

"""Many games, stepped in one compiled call."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rummikub_env.engine import codec
from rummikub_env.engine.actions import IllegalAction, checked_action, illegal_action
from rummikub_env.engine.observation import Layout, checked_held, checked_observations
from rummikub_env.engine.refusals import raise_if_fault, refusal
from rummikub_env.engine.threads import advance_in_threads
from rummikub_env.kernel import advance, outcomes, queries
from rummikub_env.kernel.faults import UNLIKE
from rummikub_env.kernel.jit import Array
from rummikub_env.render.position import Position
from rummikub_env.rulebook.plain_position import PositionLike
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tasks import Task, resolve
from rummikub_env.support.checks import flag, whole_number

MAX_GAMES = 1 << 22
_MAX_THREADS = 1024


@dataclass(frozen=True, eq=False)
class Step:
    """A batch after a step. Arrays have a row for each game unless noted, and are never reused.

    `observation`, `action_mask` and `player` are of the new game after a reset. `final_observation`
    and `final_state` have a row for each of `ended`. docs/environment.md describes every field.
    """

    observation: Array
    action_mask: Array
    player: Array
    rewards: Array
    terminated: Array
    truncated: Array
    done: Array
    illegal: Array
    scores: Array
    turns: Array
    ending: Array
    ended: Array
    final_observation: Array
    final_state: Array


class BatchEnv:
    """Games that step together. Each depends on its seed and its actions alone.

    A `seed` of None draws a random one. docs/environment.md describes the other arguments.
    """

    def __init__(
        self,
        num_games: int,
        rules: Rules | str | None = None,
        players: int | Sequence[int] | Array | None = None,
        seed: int | None = 0,
        threads: int = 1,
        reward: str | None = None,
        illegal: str = "raise",
        auto_reset: bool = True,
        skip_forced: bool = False,
        *,
        task: str | Task | None = None,
    ) -> None:
        self.task, rules, reward = resolve(task, rules, players, reward)
        rules = "sabra" if rules is None else rules
        self.num_games = whole_number("num_games", num_games, 1, MAX_GAMES)
        self.threads = whole_number("threads", threads, 1, _MAX_THREADS)
        counts = np.asarray(Rules.of(rules).players if players is None else players)
        if counts.shape not in ((), (self.num_games,)):
            raise ValueError(f"players must be one count, or one for each of {num_games} games")
        self.rules = [Rules.of(rules, players=count) for count in np.unique(counts).tolist()][-1]
        self.layout = Layout(self.rules)
        self._illegal = illegal
        self.skip_forced = flag("skip_forced", skip_forced)
        auto_reset = flag("auto_reset", auto_reset)
        self._options = codec.options(reward, illegal, auto_reset, self.skip_forced)
        self._games = codec.new_games(self.num_games, self.rules)
        self._games["rules"]["players"] = counts
        self._finished = np.zeros_like(self._games)
        self._is_dealt = False
        self._seats = self.players
        seed = secrets.randbits(64) if seed is None else seed
        advance.seed_games(self._games, codec.seed_word(seed))

    @property
    def players(self) -> Array:
        """The number of seats in each game."""
        return self._games["rules"]["players"].copy()

    @property
    def seeds(self) -> Array:
        """Each game's deal: `Game(rules, seed=...)` starts the same game."""
        return self._games["seed"].astype(np.uint64)

    def reset(
        self,
        seed: int | None = None,
        *,
        seeds: ArrayLike | None = None,
        positions: Sequence[PositionLike] | None = None,
        where: ArrayLike | None = None,
    ) -> Step:
        """Start all games anew, or those at the indices `where`.

        They get their next deals, or those of a new batch with `seed`, or one of `seeds` each.
        With `positions` each starts from one, and its deal only places the tiles left open.
        """
        rows = self._rows(where)
        games = self._games[rows]
        if seed is not None and seeds is not None:
            raise ValueError("give either seed or seeds")
        if seeds is not None:
            listed = _one_each("seeds", np.asarray(seeds, object).reshape(-1), len(rows))
            games["seed"] = [codec.seed_word(deal) for deal in listed]
        elif seed is not None:
            fresh = self._games.copy()
            advance.seed_games(fresh, codec.seed_word(seed))
            games = fresh[rows]
        elif self._is_dealt:
            advance.next_seeds(games)
        games["rules"]["players"] = self._seats[rows]  # `set_states` may have changed them
        if positions is not None:
            for place, spec in enumerate(_one_each("positions", positions, len(rows))):
                deal = int(games["seed"][place])
                position = Position.from_spec(spec, self._rules_of(games[place]), deal % 2**64)
                games[place] = codec.encode_position(position, deal)[0]
        self._games[rows] = games
        return self._start(rows, advance.DEAL if positions is None else advance.REFRESH)

    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> Step:
        """Take an action in each game, or one in each of the games at the indices `where`."""
        self._require_dealt()
        given = np.asarray(actions)
        rows = None if where is None else self._rows(where)
        count = self.num_games if rows is None else len(rows)
        if given.shape != (count,):
            raise ValueError(f"expected {count} actions, not an array of shape {given.shape}")
        if count and given.dtype.kind not in "iu":
            raise IllegalAction(f"actions are whole numbers, not {given.dtype}")
        commands = given.astype(np.int64)
        if not advance.all_below(commands, self.rules.num_actions):
            checked_action(given.min(), self.rules)
            checked_action(given.max(), self.rules)
        if rows is not None:
            commands = self._commands(rows, commands)
        if self._illegal == "raise" and (game := advance.first_illegal(self._games, commands)) >= 0:
            mask = self.current().action_mask[game]
            raise illegal_action(int(commands[game]), mask, f" in game {game}")
        return self._advance(commands)

    def current(self) -> Step:
        """The games as they stand."""
        self._require_dealt()
        return self._advance(np.full(self.num_games, advance.WAIT, np.int64))

    def observe(self, seats: ArrayLike) -> Array:
        """Each game as seen from one seat, or from a seat of its own."""
        self._require_dealt()
        if np.shape(seats) not in ((), (self.num_games,)):
            raise ValueError(f"give one seat, or one for each of the {self.num_games} games")
        chosen = np.broadcast_to(seats, self.num_games)
        if chosen.dtype.kind not in "iu" or ((chosen < 0) | (chosen >= self.players)).any():
            raise ValueError("a seat must be a whole number below its game's number of players")
        observations = np.empty((self.num_games, self.layout.size), np.int8)
        queries.write_observations(self._games, chosen.astype(np.int64), observations)
        return observations

    def state(self) -> Array:
        """Everything about each game, for critics: the mover's observation and what is hidden."""
        self._require_dealt()
        states = np.empty((self.num_games, self.layout.state_size), np.int8)
        queries.write_states(self._games, states)
        return states

    def position(self, game: int) -> Position:
        """One game's position. Its unlocked tiles are arranged into melds afresh."""
        self._require_dealt()
        row = whole_number("game", game, 0, self.num_games - 1)
        games, table = self._games[row : row + 1], codec.encode_table(())
        advance.arrange_table(codec.workspace(), games, table, False)
        return codec.decode_position(games[0], self._rules_of(games[0]), codec.decode_table(table))

    def get_states(self) -> Array:
        """A copy of every game, for `set_states`: index or repeat it, but do not store it."""
        self._require_dealt()
        return self._games.copy()

    def set_states(self, states: Array, where: ArrayLike | None = None) -> Step:
        """Replace all games, or those at the indices `where`; none, if a state is refused."""
        rows = self._rows(where)
        if not isinstance(states, np.ndarray) or states.dtype != codec.STATE or states.ndim != 1:
            raise ValueError("states must come from get_states or sample_states")
        states = np.require(_one_each("states", states, len(rows)), requirements=["C", "A", "W"])
        states = states.view(codec.STATE)  # an equal dtype may still be another to the kernel
        self._require_own_rules(states)
        raise_if_fault("state", *queries.check_games(codec.workspace(), states))
        if self._options["auto_reset"] and states["ending"].any():
            row = np.flatnonzero(states["ending"])[0]
            raise ValueError(f"the finished game in row {row} can only be set with auto_reset off")
        advance.set_games(self._games, rows, states)
        return self._start(rows, np.where(states["ending"], advance.WAIT, advance.REFRESH))

    def sample_states(
        self, observations: Array, seed: int = 0, held: ArrayLike | None = None
    ) -> Array:
        """For each observation a game under way that gives it, the viewer in seat 0.

        The unseen tiles are shared out uniformly at random, except those that `held` gives to each
        rival, as counts of shape (n, rivals, 53). Raises ValueError if there is no such game.
        """
        rows = checked_observations(observations, self.layout)
        games, shown = codec.new_games(len(rows), self.rules), np.empty(self.layout.size, np.int8)
        advance.seed_games(games, codec.seed_word(seed))
        row, fault = advance.sample_games(games, rows, checked_held(held, rows, self.layout), shown)
        if fault == UNLIKE:
            unlike = rows[row] != shown
            name = next(name for name, span in self.layout.slices.items() if unlike[span].any())
            raise refusal("observation", row, f"its `{name}` does not fit its other fields")
        raise_if_fault("observation", row, fault)
        raise_if_fault("observation", *queries.check_games(codec.workspace(), games))
        return games

    def _require_own_rules(self, states: Array) -> None:
        rules = states["rules"].copy()
        fits = rules["players"] <= self.rules.players
        rules["players"] = self.rules.players
        fits &= rules == codec.settings(self.rules)
        if not fits.all():
            raise ValueError(f"the state in row {fits.argmin()} has other rules or more players")

    def _require_dealt(self) -> None:
        if not self._is_dealt:
            raise RuntimeError("call reset() first")

    def _rules_of(self, game: Any) -> Rules:
        players = int(game["rules"]["players"])
        return Rules.of(self.rules, players=None if players == self.rules.players else players)

    def _rows(self, where: ArrayLike | None) -> Array:
        if where is None:
            return np.arange(self.num_games, dtype=np.int64)
        self._require_dealt()
        rows = np.asarray(where)
        if rows.dtype == np.bool_ and rows.shape == (self.num_games,):
            return np.flatnonzero(rows)
        whole = rows.ndim == 1 and (rows.dtype.kind in "iu" or not rows.size)
        if not whole or ((rows < 0) | (rows >= self.num_games)).any():
            raise ValueError(f"where must list indices of games, from 0 to {self.num_games - 1}")
        if len(np.unique(rows)) < len(rows):
            raise ValueError("where lists a game twice")
        return rows.astype(np.int64)

    def _commands(self, rows: Array, given: Array | int) -> Array:
        commands = np.full(self.num_games, advance.WAIT, np.int64)
        commands[rows] = given
        return commands

    def _start(self, rows: Array, command: Array | int) -> Step:
        self._is_dealt = True
        return self._advance(self._commands(rows, command))

    def _advance(self, commands: Array) -> Step:
        count, seats = self.num_games, self.rules.players
        reports = np.empty(count, codec.REPORT)
        observations = np.empty((count, self.layout.size), np.int8)
        masks = np.empty((count, self.rules.num_actions), np.int8)
        arrays = (self._games, commands, self._finished, reports, observations, masks)
        advance_in_threads(self.threads, self._options, *arrays)

        fields: dict[str, Array] = {  # in the order that `write_outcomes` takes them
            "player": np.zeros(count, np.int64),
            "rewards": np.zeros((count, seats), np.float32),
            "terminated": np.zeros(count, np.bool_),
            "truncated": np.zeros(count, np.bool_),
            "done": np.zeros(count, np.bool_),
            "illegal": np.zeros(count, np.bool_),
            "scores": np.zeros((count, seats), np.float64),
            "turns": np.zeros(count, np.int64),
            "ending": np.zeros(count, np.int8),
        }
        outcomes.write_outcomes(reports, *fields.values())
        (ended,) = fields["ending"].nonzero()
        views = np.zeros((len(ended), seats, self.layout.size), np.int8)
        states = np.empty((len(ended), self.layout.state_size), np.int8)
        outcomes.write_finals(self._finished, ended, views, states)
        return Step(
            observations, masks, **fields, ended=ended, final_observation=views, final_state=states
        )


def _one_each(name: str, items: Any, count: int) -> Any:
    if isinstance(items, Mapping | Position) or len(items) != count:
        raise ValueError(f"{name} must list one for each of the {count} games")
    return items

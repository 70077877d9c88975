"""Agents in the seats of a batch of games: asking each for its actions, and checking them."""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rummikub_env.engine.actions import action_name
from rummikub_env.kernel.jit import Array
from rummikub_env.play.game import Game, Record


class Context(NamedTuple):
    """Passed as `act(observations, action_masks, context)` to agents with `needs_context = True`.

    Keep one memory per `(game, seat)`, and clear it where `new_game` is set.
    """

    game: NDArray[np.int64]
    """The slot in the batch that the row belongs to. Later games reuse the slot."""
    seat: NDArray[np.int64]
    """The absolute seat that the agent acts for."""
    new_game: NDArray[np.bool_]
    """Whether this is the first time in this game that the agent acts for that seat."""


class AgentError(ValueError):
    """An agent raised an exception or chose an illegal action.

    `row` is the row of the agent's batch at fault, where that is known, and `game` is its slot in
    a `Seating`. The arena adds `record`, the game up to the decision that failed.
    """

    def __init__(self, message: str, row: int | None = None, record: Record | None = None) -> None:
        super().__init__(message)
        self.row, self.record, self.game = row, record, 0

    @classmethod
    def raised(cls, agent: Any, error: BaseException, row: int | None = None) -> "AgentError":
        """Say on one line what an agent raised, and where."""
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        return cls(f"{name_of(agent)} raised {type(error).__name__} at {place}: {error}", row)

    @classmethod
    @contextmanager
    def blaming(cls, agent: Any, row: int | None = None) -> Iterator[None]:
        """Report whatever an agent's code raises as its fault, `sys.exit` included."""
        try:
            yield
        except AgentError as error:
            error.row = error.row if row is None else row
            raise
        except (Exception, SystemExit) as error:
            raise cls.raised(agent, error, row) from error


class Seating:
    """Who sits where in a batch of games. A seat whose number is not in `agents` is the caller's.

    Args:
        agents: By number, anything with a batched `act`.
        occupants: The number of the agent in each seat, `[games, seats]`.
        blame: Report an agent's own exception as an `AgentError` too, with the game at fault.
    """

    NOBODY: Final = -1

    def __init__(self, agents: Mapping[int, Any], occupants: ArrayLike, blame: bool = True) -> None:
        self.agents, self.occupants, self._blame = agents, np.array(occupants), blame
        self._has_acted = np.zeros(self.occupants.shape, np.bool_)

    def start(self, games: ArrayLike, occupants: ArrayLike | None = None) -> None:
        """Note that these slots hold new games, perhaps with other occupants."""
        self._has_acted[np.asarray(games)] = False
        if occupants is not None:
            self.occupants[np.asarray(games)] = occupants

    def movers(self, players: Array) -> Array:
        """The occupant of the seat to move in each game."""
        return self.occupants[np.arange(len(players)), players]

    def act(
        self, players: Array, observations: Array, masks: Array, live: Array | bool = True
    ) -> NDArray[np.int64]:
        """A legal action for each `live` game in which an agent is to move, and else `NOBODY`."""
        movers, actions = self.movers(players), np.full(len(players), self.NOBODY)
        for number in self.agents:
            if (games := np.flatnonzero(live & (movers == number))).size:
                rows = players[games], observations[games], masks[games]
                actions[games] = self.ask(number, games, *rows)
        return actions

    def action_in(self, game: Game) -> int:
        """`act` for a seating of one game."""
        seen = game.observe()[None], game.action_mask()[None]
        return int(self.act(np.array([game.player]), *seen)[0])

    def ask(
        self, number: int, games: Array, seats: Array, observations: Array, masks: Array
    ) -> Array:
        """One agent's actions, checked, for these seats of these games: a row for each."""
        agent = self.agents[number]
        context = None
        if getattr(agent, "needs_context", False):
            context = Context(games.copy(), seats.astype(np.int64), ~self._has_acted[games, seats])
            self._has_acted[games, seats] = True
        try:
            return _checked(self._answer(agent, observations, masks.copy(), context), masks, agent)
        except AgentError as error:
            error.game = int(games[error.row or 0])
            raise

    def _answer(
        self, agent: Any, observations: Array, masks: Array, context: Context | None
    ) -> Array:
        try:
            return _call(agent, observations, masks, context)
        except (Exception, SystemExit) as error:
            if isinstance(error, AgentError) or not self._blame:
                raise
            row = _row_that_raises(agent, observations, masks, context)
            raise AgentError.raised(agent, error, row) from error


def name_of(agent: Any) -> str:
    return str(getattr(agent, "name", type(agent).__name__))


def _call(agent: Any, observations: Array, masks: Array, context: Context | None) -> Array:
    return np.asarray(agent.act(observations, masks, *([context] if context else [])))


def _row_that_raises(
    agent: Any, observations: Array, masks: Array, context: Context | None
) -> int | None:
    """Put the rows to the agent one at a time, to find a game in which it fails alone."""
    for row in range(len(masks)):
        one = slice(row, row + 1)
        try:
            alone = context and Context._make(column[one] for column in context)
            _call(agent, observations[one], masks[one], alone)
        except (Exception, SystemExit):
            return row
    return None


def _checked(answer: Array, masks: Array, agent: Any) -> Array:
    """Left to the game, a slip would be a forfeit, and so a free win for the others."""
    if answer.shape != (len(masks),) or answer.dtype.kind not in "iu":
        raise AgentError(
            f"{name_of(agent)} must return one whole number for each of its {len(masks)} "
            f"observations, but returned {answer.dtype} of shape {answer.shape}"
        )
    legal = (masks != 0) & (np.arange(masks.shape[1]) == answer[:, None])
    if np.count_nonzero(legal) < len(masks):
        action = int(answer[row := int(legal.any(axis=1).argmin())])
        meaning = action_name(action) if 0 <= action < masks.shape[1] else "no such action"
        raise AgentError(f"{name_of(agent)} chose the illegal action {action} ({meaning})", row)
    return answer

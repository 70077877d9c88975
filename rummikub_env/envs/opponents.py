"""The seats that a Gymnasium environment plays itself."""

import copy
from collections.abc import Sequence
from typing import Any, Final, Protocol

import numpy as np
from numpy.typing import NDArray

from rummikub_env.envs.context import Context
from rummikub_env.envs.conventions import draw_seed
from rummikub_env.rulebook.rules import Rules

LEARNER: Final = 0
MAX_DEALS: Final = 200
"""How often a game is dealt again for being over before the learner's first step."""

# An observation tells an agent the first two, and no environment has a clock.
_FREE_TO_DIFFER: Final = ("players", "max_turns", "turn_seconds")


class Opponent(Protocol):
    """Anything with a batched `act`. `seed(n)`, `rules` and `needs_context` are used if present."""

    def act(self, observations: NDArray[np.int8], action_masks: NDArray[np.int8], /) -> Any: ...


OpponentLike = Opponent | Sequence[Opponent] | None


class RandomPlay:
    """Any legal action, each as likely as another."""

    def seed(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, observations: NDArray[np.int8], action_masks: NDArray[np.int8]) -> Any:
        return (action_masks + self._rng.random(action_masks.shape)).argmax(axis=1)


class Opponents:
    """Private copies of the agents in seats 1 and up of `num_games` games, and their rules."""

    def __init__(
        self, opponent: OpponentLike, rules: Rules | str | None, players: int | None, num_games: int
    ) -> None:
        listed = isinstance(opponent, list | tuple)
        given: list[Any] = list(opponent) if isinstance(opponent, list | tuple) else [opponent]
        given = [RandomPlay() if agent is None else agent for agent in given]
        for agent in given:
            if isinstance(agent, type) or not callable(getattr(agent, "act", None)):
                raise ValueError(
                    "an opponent is an object with an act method, such as "
                    f"agents.load('greedy', rules), not {agent!r}"
                )
        if rules is None:
            rules = next((agent.rules for agent in given if hasattr(agent, "rules")), "sabra")
            if listed and players is None:
                players = len(given) + 1
        self.rules = Rules.of(rules, players=players)
        others = self.rules.players - 1
        if listed and len(given) != others:
            raise ValueError(f"{others + 1} players need {others} opponents, not {len(given)}")
        for agent in given:
            _require_same_game(agent, self.rules)
        self._agents = [copy.deepcopy(agent) for agent in given]
        self._has_acted = np.zeros((num_games, self.rules.players), np.bool_)

    def seed(self, rng: np.random.Generator) -> None:
        for agent in self._agents:
            if hasattr(agent, "seed"):
                agent.seed(draw_seed(rng))

    def start(self, games: int | NDArray[np.int64]) -> None:
        """Note that these slots hold new games."""
        self._has_acted[games] = False

    def act(
        self,
        games: NDArray[np.int64],
        seats: NDArray[np.int64],
        observations: NDArray[np.int8],
        masks: NDArray[np.int8],
    ) -> NDArray[np.int64]:
        """A legal action for each row, from the agent in that row's seat."""
        context = Context(games, seats, ~self._has_acted[games, seats])
        self._has_acted[games, seats] = True
        if len(self._agents) == 1:
            return _ask(self._agents[0], observations, masks, context)
        actions = np.empty(len(games), np.int64)
        for seat in np.unique(seats):
            rows = seats == seat
            own = Context(*(column[rows] for column in context))
            actions[rows] = _ask(self._agents[seat - 1], observations[rows], masks[rows], own)
        return actions


def never_reached() -> ValueError:
    return ValueError(
        f"in {MAX_DEALS} deals in a row the game was over before player_{LEARNER}'s first step"
    )


def _ask(
    agent: Any, observations: NDArray[np.int8], masks: NDArray[np.int8], context: Context
) -> NDArray[np.int64]:
    extra = (context,) if getattr(agent, "needs_context", False) else ()
    actions = np.asarray(agent.act(observations, masks, *extra))
    if actions.shape != (len(masks),) or actions.dtype.kind not in "iu":
        raise ValueError(
            f"the opponent {_name(agent)} must return one whole number for each of its "
            f"{len(masks)} observations, not {actions.dtype} of shape {actions.shape}"
        )
    # Left to the game, an opponent's slip would be a forfeit, and so a free win for the learner.
    legal = (masks != 0) & (np.arange(masks.shape[1]) == actions[:, None])
    if np.count_nonzero(legal) < len(masks):
        action = actions[legal.any(axis=1).argmin()]
        raise ValueError(f"the opponent {_name(agent)} chose action {action}, which is not legal")
    return actions.astype(np.int64, copy=False)


def _require_same_game(agent: Any, rules: Rules) -> None:
    own = Rules.of(getattr(agent, "rules", rules)).to_dict()
    for field, value in rules.to_dict().items():
        if own[field] != value and field not in _FREE_TO_DIFFER:
            raise ValueError(
                f"the opponent {_name(agent)} plays with {field}={own[field]}, and this "
                f"environment with {field}={value}"
            )


def _name(agent: Any) -> str:
    return str(getattr(agent, "name", type(agent).__name__))

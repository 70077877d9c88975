"""The steps that a Gymnasium environment takes itself: the other seats', and forced ones."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Final, Protocol

import numpy as np
from numpy.typing import NDArray

from rummikub_env.envs.conventions import draw_seed
from rummikub_env.envs.seating import Seating, name_of
from rummikub_env.kernel.jit import Array
from rummikub_env.rulebook.rules import Rules
from rummikub_env.support.checks import flag

LEARNER: Final = 0
MAX_DEALS: Final = 200
"""How often a game is dealt again for being over before the learner's first step."""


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
        self,
        opponent: OpponentLike,
        rules: Rules | str | None,
        players: int | None,
        num_games: int,
        skip_forced: bool,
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
            if misfit := Rules.of(getattr(agent, "rules", self.rules)).misfit(self.rules):
                raise ValueError(f"the opponent {name_of(agent)} was made for {misfit}")
        copies = dict(enumerate(map(copy.deepcopy, given), start=LEARNER + 1))
        occupants = np.minimum(np.arange(self.rules.players), len(given))
        self._seating = Seating(copies, np.tile(occupants, (num_games, 1)), blame=False)
        self._skip_forced = flag("skip_forced", skip_forced)

    def seed(self, rng: np.random.Generator) -> None:
        for agent in self._seating.agents.values():
            if hasattr(agent, "seed"):
                agent.seed(draw_seed(rng))

    def act(self, players: Array, observations: Array, masks: Array) -> Array:
        """An action for each game that is under way and not the learner's to decide, else -1."""
        choices = masks.sum(axis=1, dtype=np.int8)
        forced = (choices == 1) & self._skip_forced
        actions = self._seating.act(players, observations, masks, live=choices > forced)
        actions[forced] = masks[forced].argmax(axis=1)
        return actions

    def deal(
        self,
        games: Array,
        seeds: list[int],
        rng: np.random.Generator,
        start: Callable[[Array, list[int]], Array],
    ) -> None:
        """Have `start` deal these games and play up to the learner. It returns those that ended."""
        for _ in range(MAX_DEALS):
            self._seating.start(games)
            games, seeds = start(games, seeds or [draw_seed(rng) for _ in games]), []
            if not len(games):
                return
        raise ValueError(
            f"in {MAX_DEALS} deals in a row the game was over before player_{LEARNER}'s first step"
        )

"""The seats that a Gymnasium environment plays itself."""

import copy
from collections.abc import Iterator
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from rummikub_env.envs.base import draw_seed
from rummikub_env.envs.seating import Seating, name_of
from rummikub_env.rulebook.rules import Rules

LEARNER: Final = 0
MAX_DEALS: Final = 200
"""How often a game is dealt again for being over before the learner's first step."""


class RandomPlay:
    """Any legal action, each as likely as another."""

    def seed(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, observations: NDArray[np.int8], action_masks: NDArray[np.int8]) -> Any:
        return (action_masks + self._rng.random(action_masks.shape)).argmax(axis=1)


class Opponents(Seating):
    """Private copies of the agents in seats 1 and up of `num_games` games, and their rules.

    `opponent` is one agent, a list with one for each seat, or None for random play.
    """

    def __init__(
        self, opponent: Any, rules: Rules | str | None, players: int | None, num_games: int
    ) -> None:
        listed = isinstance(opponent, list | tuple)
        given = opponent if listed else [opponent]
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
        super().__init__(copies, np.tile(occupants, (num_games, 1)), blame=False)
        #: By seat, whether its agent is asked about forced steps even under `skip_forced`.
        self.attentive = np.array(
            [getattr(copies.get(n), "needs_every_turn", False) for n in occupants], np.bool_
        )

    def seed(self, rng: np.random.Generator) -> None:
        for agent in self.agents.values():
            if hasattr(agent, "seed"):
                agent.seed(draw_seed(rng))


def attempts_to_deal() -> Iterator[int]:
    """A loop to leave once the learner has a step to take. It raises if it runs out."""
    yield from range(MAX_DEALS)
    raise ValueError(
        f"in {MAX_DEALS} deals in a row the game was over before player_{LEARNER}'s first step"
    )

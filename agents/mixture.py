"""Playing each game as one of several agents. `loading.Mixture` adds making them from names."""

from typing import Any

import numpy as np

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations, reseed

_NOT_DRAWN = -1
_SEATS = 4  # an agent plays any table, whatever its rules say


class OneForEachGame(Agent):
    """Draws one of `members`, by their shares, for each seat that it takes in a game."""

    needs_context = True

    def __init__(self, members: dict[Agent, float], rules: rk.Rules, seed: int) -> None:
        super().__init__(rules, seed)
        self.members = members
        self.needs_every_turn = any(member.needs_every_turn for member in members)
        self._drawn = np.full((0, _SEATS), _NOT_DRAWN)
        self._pools = np.zeros(0)
        self.seed(seed)

    def seed(self, seed: int) -> None:
        super().seed(seed)
        for member in self.members:
            reseed(member, int(self.rng.integers(2**32)))

    def act(
        self, observations: Observations, action_masks: Masks, context: rk.Context | None = None
    ) -> Actions:
        observations, action_masks = self.checked(observations, action_masks)
        drawn = self._draw(context or self._rows_as_games(observations))
        actions = np.zeros(len(drawn), np.int64)
        member: Any
        for number, member in enumerate(self.members):
            if not (rows := np.flatnonzero(drawn == number)).size:
                continue
            told = []
            if context and member.needs_context:
                told = [rk.Context._make(column[rows] for column in context)]
            try:
                answer = np.asarray(member.act(observations[rows], action_masks[rows], *told))
            except rk.AgentError as error:
                error.row = None if error.row is None else int(rows[error.row])
                raise
            if answer.shape != rows.shape or answer.dtype.kind not in "iu":
                raise rk.AgentError(f"{member.name} must return one whole number for each row")
            actions[rows] = answer
        return actions

    def _draw(self, context: rk.Context) -> Actions:
        """The number of each row's member."""
        games, seats, is_new = context
        if (more := games.max(initial=0) + 1 - len(self._drawn)) > 0:
            self._drawn = np.pad(self._drawn, ((0, more), (0, 0)), constant_values=_NOT_DRAWN)
        is_new = is_new | (self._drawn[games, seats] == _NOT_DRAWN)
        shares = np.array([*self.members.values()])
        fresh = self.rng.choice(len(shares), is_new.sum(), p=shares / shares.sum())
        self._drawn[games[is_new], seats[is_new]] = fresh
        return np.asarray(self._drawn[games, seats])

    def _rows_as_games(self, observations: Observations) -> rk.Context:
        """As in a loop over a `BatchEnv`. A row has a new game when its pool has grown."""
        pools, games = self.layout.view(observations).pool_size.copy(), np.arange(len(observations))
        is_new = (
            pools > self._pools if len(pools) == len(self._pools) else np.ones(len(pools), bool)
        )
        self._pools = pools
        return rk.Context(games, np.zeros_like(games), is_new)

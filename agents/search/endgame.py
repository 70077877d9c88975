"""Search near the end of a game, where rollouts can reach it: heats, and then a duel."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agents.base import Actions, Agent, Masks, Observations
from agents.baselines.planner import Plan
from agents.search.candidates import Candidates
from agents.search.rollouts import Rollouts

HEATS = 3
SOLE_WIN = 1.0
"""What a rollout earns at least if it is won outright."""
CLEAR_LEAD = 1.0
"""How far a challenger must be ahead, in standard errors of the paired difference."""


class Endgame:
    """Keeps the base's turn unless another is clearly better. It needs no value."""

    def __init__(self, base: Agent, play_out: Rollouts, rollouts: int, horizon: int) -> None:
        self.base, self.rollouts, self.horizon = base, rollouts, horizon
        self._play_out, self._candidates = play_out, Candidates(base.rules)

    def worth_searching(self, observations: Observations, masks: Masks) -> Actions:
        """The rows that begin a turn, and in which one short rollout sees the game end."""
        rows = np.flatnonzero(~self.base.layout.view(observations).counts("picks").any(axis=1))
        probes = self._play_out(observations[rows], [[()]] * len(rows), 1, self.horizon)
        return rows[np.isfinite(probes).ravel()]

    def plans(self, observations: Observations, masks: Masks) -> list[Plan]:
        """Check the base's turn, look for a challenger in heats, and let the two duel."""
        check, heat = self.rollouts // 16, self.rollouts * 3 // 16
        own = self._candidates.of_agent(self.base, observations)
        usual = np.concatenate(
            self._play_out(observations, [[plan] for plan in own], check, self.horizon)
        )
        # The probe may have been a fluke, and a turn that always wins needs no rival.
        near = np.isfinite(usual).mean(axis=1) >= 0.5
        by_wins = getattr(self._play_out.policy, "values_in", "win") == "win"
        rows = np.flatnonzero(near & ~((usual >= SOLE_WIN).all(axis=1) & by_wins))

        others = self._candidates.others(self.base, observations[rows], masks[rows])
        fields = [
            list(dict.fromkeys([own[row], *plans]))[: heat // 2]
            for row, plans in zip(rows, others, strict=True)
        ]
        winners = self._heats(observations[rows], fields, heat)

        # The duel has worlds of its own, since the heats flatter their winner.
        duels = {
            row: [own[row], winner]
            for row, winner in zip(rows.tolist(), winners, strict=True)
            if winner != own[row]
        }
        budget = self.rollouts - check - HEATS * heat
        results = self._earnings(observations[list(duels)], list(duels.values()), budget)
        for row, (kept, other) in zip(duels, results, strict=True):
            gain = other - kept
            if gain.mean() > CLEAR_LEAD * gain.std(ddof=1) / np.sqrt(len(gain)):
                own[row] = duels[row][1]
        return own

    def _heats(
        self, observations: Observations, fields: list[list[Plan]], budget: int
    ) -> list[Plan]:
        """The best plan of each field. After each heat, the best third go on to the next."""
        totals = [np.zeros(len(field)) for field in fields]
        for _ in range(HEATS):
            rows = [row for row, field in enumerate(fields) if len(field) > 1]
            results = self._earnings(observations[rows], [fields[row] for row in rows], budget)
            for row, result in zip(rows, results, strict=True):
                total = totals[row] + result.sum(axis=1)
                best = np.argsort(-total, kind="stable")[: -(-len(total) // 3)]
                fields[row], totals[row] = [fields[row][index] for index in best], total[best]
        return [field[0] for field in fields]

    def _earnings(
        self, observations: Observations, plans: Sequence[Sequence[Plan]], budget: int
    ) -> list[NDArray[np.float64]]:
        """A game that drags on is stopped and estimated, which bounds a rollout's cost."""
        return self._play_out(observations, plans, budget, 2 * self.horizon, estimate=True)

"""Search near the end of a game, where rollouts can reach the end and need no value function."""

from dataclasses import dataclass

import numpy as np

from agents.base import Actions, Agent, Masks, Observations
from agents.baselines.planner import Plan
from agents.search.candidates import Candidates
from agents.search.rollouts import Returns, Rollouts

ROUNDS = 3
SOLE_WIN = 1.0  # the least return of a game that is won outright
CLEAR_LEAD = 1.0  # in standard errors of the paired difference


@dataclass
class Endgame:
    """Keeps the base agent's turn unless another is clearly better."""

    base: Agent
    candidates: Candidates
    simulate: Rollouts
    budget: int
    horizon: int

    def worth_searching(self, observations: Observations, masks: Masks) -> Actions:
        """The rows that begin a turn, and in which one short rollout reaches the end."""
        rows = np.flatnonzero(~self.base.layout.view(observations).counts("picks").any(axis=1))
        probes = self.simulate(observations[rows], [[()]] * len(rows), 1, self.horizon)
        return rows[np.isfinite(probes).ravel()]

    def plans(self, observations: Observations, masks: Masks) -> list[Plan]:
        """Check the base's turn, find a challenger by elimination, and then compare the two."""
        check, per_round = self.budget // 16, self.budget * 3 // 16
        chosen = self.candidates.of_agent(self.base, observations)
        returns = np.concatenate(
            self.simulate(observations, [[plan] for plan in chosen], check, self.horizon)
        )
        # The probe may have ended early by chance, and a turn that always wins cannot be improved.
        near_end = np.isfinite(returns).mean(axis=1) >= 0.5
        by_wins = getattr(self.simulate.policy, "values_in", "win") == "win"
        rows = np.flatnonzero(near_end & ~((returns >= SOLE_WIN).all(axis=1) & by_wins))

        others = self.candidates.others(self.base, observations[rows], masks[rows])
        plans = [
            list(dict.fromkeys([chosen[row], *own]))[: per_round // 2]
            for row, own in zip(rows, others, strict=True)
        ]
        winners = self._eliminate(observations[rows], plans, per_round)

        # The comparison uses new determinizations, since elimination overrates its winner.
        pairs = {
            row: [chosen[row], winner]
            for row, winner in zip(rows.tolist(), winners, strict=True)
            if winner != chosen[row]
        }
        budget = self.budget - check - ROUNDS * per_round
        results = self._returns(observations[list(pairs)], list(pairs.values()), budget)
        for row, (kept, challenger) in zip(pairs, results, strict=True):
            gain = challenger - kept
            if gain.mean() > CLEAR_LEAD * gain.std(ddof=1) / np.sqrt(len(gain)):
                chosen[row] = pairs[row][1]
        return chosen

    def _eliminate(
        self, observations: Observations, plans: list[list[Plan]], budget: int
    ) -> list[Plan]:
        """Each row's best plan. As in successive halving, each round keeps the best third."""
        totals = [np.zeros(len(own)) for own in plans]
        for _ in range(ROUNDS):
            rows = [row for row, own in enumerate(plans) if len(own) > 1]
            results = self._returns(observations[rows], [plans[row] for row in rows], budget)
            for row, returns in zip(rows, results, strict=True):
                total = totals[row] + returns.sum(axis=1)
                best = np.argsort(-total, kind="stable")[: -(-len(total) // 3)]
                plans[row], totals[row] = [plans[row][index] for index in best], total[best]
        return [own[0] for own in plans]

    def _returns(self, observations: Observations, plans: list[list[Plan]], budget: int) -> Returns:
        """A long game is truncated and bootstrapped, which bounds the cost of a rollout."""
        return self.simulate(observations, plans, budget, 2 * self.horizon, bootstrap=True)

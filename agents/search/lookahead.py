"""Search at any decision: short rollouts scored by a value, and one small step from the policy."""

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Actions, Masks, MostLikely, Observations, Policy
from agents.baselines.planner import Plan, rest_of
from agents.baselines.tactics import KINDS, tiles_of
from agents.search.candidates import Candidates
from agents.search.rollouts import Rollouts

MOST_ACTIONS = 8
LEAST_CHANCE = 1e-3
"""An action that the policy gives less is not tried."""
TRUST = 0.005
"""The reward that outweighs a factor of e in the policy's probabilities."""
ROUNDS = 3
SURE = 2.0
"""An action drops out once it is behind by this many standard errors of the paired difference."""


class Lookahead:
    """Plays the action with the most `earnings + TRUST * log(probability)`.

    A value errs in ways that no number of worlds averages out, so the policy keeps a say.
    """

    def __init__(self, base: Policy, play_out: Rollouts, rollouts: int, depth: int) -> None:
        self.base, self.rollouts, self.depth = base, rollouts, depth
        self._play_out, self._candidates = play_out, Candidates(base.rules)

    def worth_searching(self, observations: Observations, masks: Masks) -> Actions:
        chances, _ = self.base.explain(observations, masks)
        return np.flatnonzero((chances >= LEAST_CHANCE).sum(axis=1) > 1)

    def plans(self, observations: Observations, masks: Masks) -> list[Plan]:
        fields = self._fields(observations, masks)
        plans = [list(field) for field in fields]
        priors = [TRUST * np.log([*field.values()]) for field in fields]
        merits = [np.empty((len(own), 0)) for own in plans]
        for _ in range(ROUNDS):
            rows = [row for row, own in enumerate(plans) if len(own) > 1]
            tried, budget = [plans[row] for row in rows], self.rollouts // ROUNDS
            results = self._play_out(observations[rows], tried, budget, self.depth, estimate=True)
            for row, earned in zip(rows, results, strict=True):
                merit = np.hstack([merits[row], earned + priors[row][:, None]])
                kept = _contenders(merit)
                plans[row] = [plans[row][index] for index in kept]
                merits[row], priors[row] = merit[kept], priors[row][kept]
        # A discard that follows picks gets a search of its own.
        return [own[0][:-1] if _discards_after_picks(own[0]) else own[0] for own in plans]

    def _fields(self, observations: Observations, masks: Masks) -> list[dict[Plan, float]]:
        """The likeliest actions and their chances. A pick has the likeliest end of its turn."""
        chances, _ = self.base.explain(observations, masks)
        ranks = (-chances).argsort(axis=1).argsort(axis=1)
        rows, actions = np.nonzero((ranks < MOST_ACTIONS) & (chances >= LEAST_CHANCE))
        picks = actions < KINDS
        started = self._candidates.tactics.picking(observations[rows[picks]], actions[picks])
        turns = iter(self._candidates.of_agent(MostLikely(self.base), started))
        earlier = self._candidates.tactics.counts(observations, "picks")
        fields: list[dict[Plan, float]] = [{} for _ in observations]
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            plan = rest_of(next(turns), tiles_of(earlier[row])) if action < KINDS else (action,)
            fields[row][plan] = fields[row].get(plan, 0) + chances[row, action]
        return fields


def _contenders(merits: NDArray[np.float64]) -> Actions:
    """The plans that may still be the best, the leader first."""
    order = np.argsort(-merits.mean(axis=1), kind="stable")
    gaps = merits[order[0]] - merits[order]
    errors = gaps.std(axis=1) / np.sqrt(gaps.shape[1])
    return np.asarray(order[gaps.mean(axis=1) <= SURE * errors])


def _discards_after_picks(plan: Plan) -> bool:
    return len(plan) > 1 and plan[-1] >= rk.Action.DISCARD

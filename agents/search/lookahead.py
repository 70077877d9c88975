"""Search at any decision: short rollouts, bootstrapped with the value function."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Actions, Masks, MostLikely, Observations, Policy
from agents.baselines.planner import Plan, rest_of
from agents.baselines.tactics import KINDS, tiles_of
from agents.search.candidates import Candidates
from agents.search.rollouts import Rollouts

MAX_ACTIONS = 8
MIN_PROBABILITY = 1e-3  # of an action that is tried
PRIOR_WEIGHT = 0.005
ROUNDS = 3
CLEAR_GAP = 2.0  # in standard errors of the paired difference


@dataclass
class Lookahead:
    """Plays the action with the highest `return + PRIOR_WEIGHT * log(probability)`.

    The prior matters because more rollouts cannot average out the value function's errors.
    """

    base: Policy
    candidates: Candidates
    simulate: Rollouts
    budget: int
    depth: int

    def worth_searching(self, observations: Observations, masks: Masks) -> Actions:
        probabilities, _ = self.base.explain(observations, masks)
        return np.flatnonzero((probabilities >= MIN_PROBABILITY).sum(axis=1) > 1)

    def plans(self, observations: Observations, masks: Masks) -> list[Plan]:
        likely = self._likely_plans(observations, masks)
        plans = [list(own) for own in likely]
        priors = [PRIOR_WEIGHT * np.log([*own.values()]) for own in likely]
        scores = [np.empty((len(own), 0)) for own in plans]
        for _ in range(ROUNDS):
            rows = [row for row, own in enumerate(plans) if len(own) > 1]
            tried, budget = [plans[row] for row in rows], self.budget // ROUNDS
            results = self.simulate(observations[rows], tried, budget, self.depth, bootstrap=True)
            for row, returns in zip(rows, results, strict=True):
                score = np.hstack([scores[row], returns + priors[row][:, None]])
                kept = contenders(score)
                plans[row] = [plans[row][index] for index in kept]
                scores[row], priors[row] = score[kept], priors[row][kept]
        # A discard that follows picks gets a search of its own.
        best = (own[0] for own in plans)
        return [plan[:-1] if plan[:-1] and plan[-1] >= rk.Action.DISCARD else plan for plan in best]

    def _likely_plans(self, observations: Observations, masks: Masks) -> list[dict[Plan, float]]:
        """The likeliest actions, with their probabilities. A pick is completed by argmax."""
        probabilities, _ = self.base.explain(observations, masks)
        ranks = (-probabilities).argsort(axis=1).argsort(axis=1)
        rows, actions = np.nonzero((ranks < MAX_ACTIONS) & (probabilities >= MIN_PROBABILITY))
        picks = actions < KINDS
        started = self.candidates.tactics.picking(observations[rows[picks]], actions[picks])
        turns = iter(self.candidates.of_agent(MostLikely(self.base), started))
        earlier = self.candidates.tactics.counts(observations, "picks")
        plans: list[dict[Plan, float]] = [{} for _ in observations]
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            plan = rest_of(next(turns), tiles_of(earlier[row])) if action < KINDS else (action,)
            plans[row][plan] = plans[row].get(plan, 0) + probabilities[row, action]
        return plans


def contenders(scores: NDArray[np.float64]) -> Actions:
    """The plans that may still be the best, with the leader first."""
    order = np.argsort(-scores.mean(axis=1), kind="stable")
    gaps = scores[order[0]] - scores[order]
    errors = gaps.std(axis=1) / np.sqrt(gaps.shape[1])
    return np.asarray(order[gaps.mean(axis=1) <= CLEAR_GAP * errors])

"""Agents that decide a turn at once, and then hand it out one action at a time."""

from abc import abstractmethod
from collections import Counter

import numpy as np

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations
from agents.baselines.tactics import Tactics, tiles_of

Plan = tuple[int, ...]
"""Any picks, and then one action that is not a pick."""

MAX_PLANS = 50_000
"""Bounds the plans that are left over from abandoned games, and from skipped forced steps."""


class Planner(Agent):
    """Caches each plan, with the observation at the start of its turn as the key.

    It therefore needs no context, and never uses a plan in a game where that is illegal.
    """

    def __init__(self, rules: rk.Rules | str = "sabra", seed: int = 0) -> None:
        super().__init__(rules, seed)
        self._tactics = Tactics(self.rules)
        self._plans: dict[bytes, Plan] = {}

    def seed(self, seed: int) -> None:
        super().seed(seed)
        self._plans = {}

    @abstractmethod
    def _plan(self, observations: Observations, masks: Masks, rows: Actions) -> list[Plan]:
        """For each of the given rows, the rest of its turn or just its next action."""

    def act(self, observations: Observations, action_masks: Masks) -> Actions:
        observations, action_masks = self.checked(observations, action_masks)
        keys = [start.tobytes() for start in self._tactics.without_picks(observations)]
        picked = [tiles_of(picks) for picks in self._tactics.counts(observations, "picks")]
        plans = [
            rest_of(self._plans.get(key, ()), picks) if picks else ()
            for key, picks in zip(keys, picked, strict=True)
        ]
        if (rows := np.flatnonzero([not plan for plan in plans])).size:
            for row, plan in zip(rows, self._plan(observations, action_masks, rows), strict=True):
                plans[row] = plan
        for key, picks, plan in zip(keys, picked, plans, strict=True):
            if len(plan) > 1:
                self._plans[key] = (*picks, *plan)
            else:
                self._plans.pop(key, None)
        while len(self._plans) > MAX_PLANS:
            del self._plans[next(iter(self._plans))]
        return np.array([plan[0] for plan in plans], np.int64)


def rest_of(plan: Plan, picked: list[rk.Tile]) -> Plan:
    """What is left of a plan once these tiles are picked. Empty if they are not part of it."""
    left = Counter(plan[:-1])
    left.subtract(picked)
    return (*left.elements(), *plan[-1:]) if min(left.values(), default=0) >= 0 else ()

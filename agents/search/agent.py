"""The searching agent: its settings, and the choice between the two search methods."""

import copy
from typing import Any, TypeGuard

import numpy as np

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations, Policy
from agents.baselines.planner import Plan, Planner
from agents.baselines.simple import Hoarder
from agents.baselines.tactics import UNDECIDED, automatic_actions
from agents.search.candidates import Candidates
from agents.search.endgame import Endgame
from agents.search.lookahead import Lookahead
from agents.search.rollouts import Rollouts
from rummikub_env.support.checks import whole_number

ENDGAME_ROLLOUTS, HORIZON = 128, 6
LOOKAHEAD_ROLLOUTS, DEPTH = 512, 2
MIN_ROLLOUTS, MAX_ROLLOUTS = 64, 32_768  # The maximum also bounds the games in memory at once.


class Search(Planner):
    """Plays as `base` does, unless rollouts show that something else is better.

    Give a `horizon` to search turns near the end, or a `depth` to search every decision. The
    default is a depth for a network whose critic saw the racks. docs/agents.md has the arguments.
    """

    def __init__(
        self,
        rules: rk.Rules | str = "sabra",
        seed: int = 0,
        *,
        base: Agent | None = None,
        rollout: Agent | None = None,
        rollouts: int | None = None,
        horizon: int | None = None,
        depth: int | None = None,
        beliefs: bool = True,
    ) -> None:
        super().__init__(rules, seed)
        base = base or Hoarder(self.rules)
        self.base, self.rollout = copy.deepcopy((base, rollout or base))
        for agent in self.base, self.rollout:
            if agent.needs_context and not hasattr(agent, "branch"):
                raise ValueError(f"search cannot use {agent.name}: a sampled game has no history")
        self.needs_context = self.base.needs_context or self.rollout.needs_context
        self.needs_every_turn = self.needs_context
        self.departures = [*dict.fromkeys([*self.base.departures, *self.rollout.departures])]

        if horizon is None and depth is None:
            has_critic = isinstance(self.rollout, Policy) and self.rollout.has_critic
            has_critic &= _is_stochastic(base)
            horizon, depth = (None, DEPTH) if has_critic else (HORIZON, None)
        default = ENDGAME_ROLLOUTS if depth is None else LOOKAHEAD_ROLLOUTS
        rollouts = default if rollouts is None else rollouts
        self.rollouts = whole_number("rollouts", rollouts, MIN_ROLLOUTS, MAX_ROLLOUTS)
        self.horizon, self.depth = horizon, depth
        self.name = f"search{'' if self.rollouts == default else f'@{rollouts}'}:{base.name}"
        self.simulate = Rollouts(self.rollout, self.base if beliefs else None)
        self._method = self._chosen_method()
        self.seed(seed)

    def seed(self, seed: int) -> None:
        super().seed(seed)
        for agent in self.base, self.rollout:
            agent.seed(int(self.rng.integers(2**32)))
        self.simulate.rng = self.rng

    def act(
        self, observations: Observations, action_masks: Masks, context: rk.Context | None = None
    ) -> Actions:
        # A recurrent network has to see the real turn, so that rollouts start from its memory.
        agent: Any
        for agent in dict.fromkeys((self.base, self.rollout)):
            if context and agent.needs_context:
                agent.act(observations, action_masks, context)
        return super().act(observations, action_masks)

    def _chosen_method(self) -> Endgame | Lookahead:
        for name, turns in ("horizon", self.horizon), ("depth", self.depth):
            if turns is not None and turns < 1:
                raise ValueError(f"{name} must be at least 1 turn, not {turns}")
        shared = Candidates(self.base.rules), self.simulate, self.rollouts
        if self.depth is None:
            return Endgame(self.base, *shared, self.horizon or HORIZON)
        if self.horizon is not None:
            raise ValueError("give search a horizon or a depth, not both")
        if not (_is_stochastic(self.base) and isinstance(self.rollout, Policy)):
            raise ValueError("a depth needs agents with probabilities and a value: give a horizon")
        return Lookahead(self.base, *shared, self.depth)

    def _plan(self, observations: Observations, masks: Masks, rows: Actions) -> list[Plan]:
        observations, masks = observations[rows], masks[rows]
        automatic = automatic_actions(masks)
        actions = np.where(automatic == UNDECIDED, self.base.act(observations, masks), automatic)
        plans: list[Plan] = [(action,) for action in actions.tolist()]
        if (rows := np.flatnonzero(automatic == UNDECIDED)).size:
            rows = rows[self._method.worth_searching(observations[rows], masks[rows])]
        at_once = MAX_ROLLOUTS // self.rollouts
        for start in range(0, len(rows), at_once):
            some = rows[start : start + at_once]
            found = self._method.plans(observations[some], masks[some])
            for row, plan in zip(some, found, strict=True):
                plans[row] = plan
        return plans


def _is_stochastic(agent: Agent) -> TypeGuard[Policy]:
    return isinstance(agent, Policy) and not agent.deterministic

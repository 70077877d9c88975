"""The searching agent: its settings, and which of the two searches they ask for."""

import copy
from typing import Any, TypeGuard

import numpy as np

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations, Policy
from agents.baselines import Hoarder
from agents.baselines.planner import Plan, Planner
from agents.baselines.tactics import UNDECIDED, automatic_actions
from agents.search.endgame import Endgame
from agents.search.lookahead import Lookahead
from agents.search.rollouts import Rollouts

ENDGAME_ROLLOUTS, HORIZON = 128, 6
LOOKAHEAD_ROLLOUTS, DEPTH = 512, 2
DEPTH_WITH_DISCARDS = 6
"""Such games are short, so these turns see many of them end, and less rests on the value."""
MIN_ROLLOUTS = 64
MAX_ROLLOUTS = 32_768
"""Also the most games in play at once, which bounds memory."""


class Search(Planner):
    """Plays as `base` does, unless rollouts show that something else is better.

    Give `horizon` or `depth`. With neither, a network whose critic saw the racks in training gets
    a depth of 2, or 6 in a game with discards, and any other agent a horizon of 6.

    Args:
        base: Any agent without a memory, or a recurrent network; by default `hoarder`.
        rollout: Plays all seats in the rollouts; by default `base`.
        rollouts: The most that one search may use; by default 128, or with a depth 512.
        horizon: Search a turn if the end of the game looks this many turns away, or fewer.
        depth: Search every decision, by the value after this many turns. For policies only.
        beliefs: Draw worlds by the base's predictions of the racks, if it makes any.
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
                raise ValueError(f"search cannot use {agent.name}: a sampled game has no past")
        self.needs_context = self.base.needs_context or self.rollout.needs_context
        self.needs_every_turn = self.needs_context

        if horizon is None and depth is None:
            is_informed = _has_options(base) and getattr(self.rollout, "has_critic", False)
            usual_depth = DEPTH_WITH_DISCARDS if self.rules.discards else DEPTH
            horizon, depth = (None, usual_depth) if is_informed else (HORIZON, None)
        usual = ENDGAME_ROLLOUTS if depth is None else LOOKAHEAD_ROLLOUTS
        self.rollouts = usual if rollouts is None else rollouts
        self.horizon, self.depth = horizon, depth
        self.name = f"search{'' if self.rollouts == usual else f'@{rollouts}'}:{base.name}"
        self._play_out = Rollouts(self.rollout, self.base if beliefs else None)
        self._method = self._chosen_method()
        self.seed(seed)

    def seed(self, seed: int) -> None:
        super().seed(seed)
        for agent in self.base, self.rollout:
            agent.seed(int(self.rng.integers(2**32)))
        self._play_out.rng = self.rng

    def act(
        self, observations: Observations, action_masks: Masks, context: rk.Context | None = None
    ) -> Actions:
        # Once shown the turn, a network with a memory knows it again in every what-if.
        players: dict[Any, None] = dict.fromkeys((self.base, self.rollout))
        for agent in players:
            if context and agent.needs_context:
                agent.act(observations, action_masks, context)
        return super().act(observations, action_masks)

    def _chosen_method(self) -> Endgame | Lookahead:
        if not MIN_ROLLOUTS <= self.rollouts <= MAX_ROLLOUTS:
            limits = f"{MIN_ROLLOUTS} to {MAX_ROLLOUTS}"
            raise ValueError(f"rollouts must be {limits}, not {self.rollouts}")
        for name, turns in ("horizon", self.horizon), ("depth", self.depth):
            if turns is not None and turns < 1:
                raise ValueError(f"{name} must be at least 1 turn, not {turns}")
        if self.depth is None:
            return Endgame(self.base, self._play_out, self.rollouts, self.horizon or HORIZON)
        if self.horizon is not None:
            raise ValueError("give search a horizon or a depth, not both")
        if not (_has_options(self.base) and isinstance(self.rollout, Policy)):
            raise ValueError("a depth needs agents with probabilities and a value: give a horizon")
        return Lookahead(self.base, self._play_out, self.rollouts, self.depth)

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


def _has_options(agent: Agent) -> TypeGuard[Policy]:
    return isinstance(agent, Policy) and not agent.deterministic

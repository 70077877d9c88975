"""Decides where to search, and whether a candidate turn has earned the place of the base's."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations
from agents.baselines import Hoarder
from agents.planner import Plan, Planner
from agents.search.candidates import Candidates
from agents.search.rollouts import play_out

DEFAULT_ROLLOUTS = 128
MIN_ROLLOUTS = 64
MAX_ROLLOUTS = 32_768
"""Also the most games in play at once, which bounds memory."""
HEATS = 3
SOLE_WIN = 1.0
"""What a rollout earns at least if it is won outright."""
CLEAR_LEAD = 1.0
"""How far a challenger must be ahead, in standard errors of the paired difference."""


class Search(Planner):
    """Plays as `base` does, unless rollouts show that another turn is clearly better.

    Args:
        base: Any agent without a memory, or a recurrent network; by default `hoarder`.
        rollout: Plays all seats in the rollouts; by default `base`.
        rollouts: The most that one turn may use (under `american`, the take and the play each).
        horizon: A turn is searched if the end of the game looks this many turns away, or fewer.
    """

    def __init__(
        self,
        rules: rk.Rules | str = "sabra",
        seed: int = 0,
        *,
        base: Agent | None = None,
        rollout: Agent | None = None,
        rollouts: int = DEFAULT_ROLLOUTS,
        horizon: int = 6,
    ) -> None:
        super().__init__(rules, seed)
        if not MIN_ROLLOUTS <= rollouts <= MAX_ROLLOUTS:
            raise ValueError(f"rollouts must be {MIN_ROLLOUTS} to {MAX_ROLLOUTS}, not {rollouts}")
        if horizon < 1:
            raise ValueError(f"horizon must be at least 1 turn, not {horizon}")
        base = base or Hoarder(self.rules)
        rollout = rollout or base
        for agent in base, rollout:
            if agent.needs_context and not hasattr(agent, "branch"):
                raise ValueError(f"search cannot use {agent.name}: a sampled game has no past")
        self.base, self.rollout = copy.deepcopy((base, rollout))
        self.needs_context = self.needs_every_turn = base.needs_context or rollout.needs_context
        self.rollouts, self.horizon = rollouts, horizon
        budget = "" if rollouts == DEFAULT_ROLLOUTS else f"@{rollouts}"
        self.name = f"search{budget}:{base.name}"
        self._candidates = Candidates(self.rules)
        self.seed(seed)

    def seed(self, seed: int) -> None:
        super().seed(seed)
        for agent in self.base, self.rollout:
            agent.seed(self._new_seed())

    def act(
        self, observations: Observations, action_masks: Masks, context: rk.Context | None = None
    ) -> Actions:
        # Once shown the turn, a network with a memory knows it again in every what-if.
        players: dict[Any, None] = dict.fromkeys((self.base, self.rollout))
        for agent in players:
            if context and agent.needs_context:
                agent.act(observations, action_masks, context)
        return super().act(observations, action_masks)

    def _plan(self, observations: Observations, masks: Masks, rows: Actions) -> list[Plan]:
        observations, masks = observations[rows], masks[rows]
        actions = np.array(self.base.act(observations, masks))
        open_choice = ~self.layout.view(observations).counts("picks").any(axis=1)
        open_choice &= masks.sum(axis=1) > 1
        for win in rk.Action.GO_OUT, rk.Action.TAKE_TRUMP:
            wins = masks[:, win : win + 1].any(axis=1)
            actions[wins], open_choice[wins] = win, False
        plans: list[Plan] = [(action,) for action in actions.tolist()]
        rows = np.flatnonzero(open_choice)
        rows = rows[self._end_is_near(observations[rows])]
        at_once = MAX_ROLLOUTS // self.rollouts
        for start in range(0, len(rows), at_once):
            some = rows[start : start + at_once]
            for row, plan in zip(some, self._search(observations[some], masks[some]), strict=True):
                plans[row] = plan
        return plans

    def _end_is_near(self, observations: Observations) -> NDArray[np.bool_]:
        """Whether one short rollout sees the game end. Long ones cost more and tell less."""
        probes = self._play_out(observations, [[()]] * len(observations), 1, self.horizon)
        return np.isfinite(probes).ravel()

    def _search(self, observations: Observations, masks: Masks) -> list[Plan]:
        """Check the base's turn, look for a challenger in heats, and let the two duel."""
        check, heat = self.rollouts // 16, self.rollouts * 3 // 16
        own = self._candidates.of_agent(self.base, observations)
        usual = np.concatenate(
            self._play_out(observations, [[plan] for plan in own], check, self.horizon)
        )
        # The probe may have been a fluke, and a turn that always wins needs no rival.
        near = np.isfinite(usual).mean(axis=1) >= 0.5
        rows = np.flatnonzero(near & ~(usual >= SOLE_WIN).all(axis=1))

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

    def _play_out(
        self,
        observations: Observations,
        plans: Sequence[Sequence[Plan]],
        budget: int,
        turns: int,
        estimate: bool = False,
    ) -> list[NDArray[np.float64]]:
        """Share each row's budget evenly between its plans."""
        if not plans:
            return []
        worlds = [budget // len(own) for own in plans]
        return play_out(
            self.rollout, observations, plans, worlds, self._new_seed(), turns, estimate
        )

    def _new_seed(self) -> int:
        return int(self.rng.integers(2**32))

"""Decides where to search, and whether a candidate turn has earned the place of the base's."""

import copy
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations
from agents.baselines import Counter
from agents.planner import Plan, Planner
from agents.search.candidates import Candidates
from agents.search.rollouts import play_out

DEFAULT_ROLLOUTS = 256
MIN_ROLLOUTS = 64
MAX_ROLLOUTS = 32_768
"""Also the most games in play at once, which bounds memory."""
HEATS = 3
CLEAR_LEAD = 1.0
"""How far a challenger must be ahead, in standard errors of the paired difference."""


class Search(Planner):
    """Plays as `base` does, unless rollouts show that another turn is clearly better.

    Args:
        base: Any agent without memory; by default `counter`.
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
        horizon: int = 8,
    ) -> None:
        super().__init__(rules, seed)
        if not MIN_ROLLOUTS <= rollouts <= MAX_ROLLOUTS:
            raise ValueError(f"rollouts must be {MIN_ROLLOUTS} to {MAX_ROLLOUTS}, not {rollouts}")
        if horizon < 1:
            raise ValueError(f"horizon must be at least 1 turn, not {horizon}")
        base = base or Counter(self.rules)
        rollout = rollout or base
        for agent in base, rollout:
            if agent.needs_context:
                raise ValueError(f"search cannot use {agent.name}: a sampled game has no past")
        self.base, self.rollout = copy.deepcopy((base, rollout))
        self.rollouts, self.horizon = rollouts, horizon
        budget = "" if rollouts == DEFAULT_ROLLOUTS else f"@{rollouts}"
        self.name = f"search{budget}:{base.name}"
        self._candidates = Candidates(self.rules)
        self.seed(seed)

    def seed(self, seed: int) -> None:
        super().seed(seed)
        for agent in self.base, self.rollout:
            agent.seed(self._new_seed())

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
        """Whether the pool is nearly gone, or else one short rollout sees the game end.

        Far from the end a rollout is long and its result is mostly luck, so searching is wasted.
        """
        near = np.array(self.layout.view(observations).pool_size <= self.horizon)
        if (rows := np.flatnonzero(~near)).size:
            probes = self._play_out(observations[rows], [[()]] * len(rows), 1, self.horizon // 2)
            near[rows] = np.isfinite(probes).ravel()
        return near

    def _search(self, observations: Observations, masks: Masks) -> list[Plan]:
        """Check the base's turn, find a challenger in heats, and let the two duel."""
        check, heat = self.rollouts // 16, self.rollouts * 3 // 16
        own = self._candidates.of_agent(self.base, observations)
        results = self._play_out(observations, [[plan] for plan in own], check)
        rows = np.flatnonzero([result.min() < 0.99 for result in results])  # Else it always wins.
        proposed = self._candidates.others(self.base, observations[rows], masks[rows])
        fields = {
            row: challengers[:heat]
            for row, plans in zip(rows.tolist(), proposed, strict=True)
            if (challengers := [plan for plan in plans if plan != own[row]])
        }
        if not fields:
            return own
        observations = observations[list(fields)]
        winners = self._heats(observations, list(fields.values()), heat)
        # The duel has worlds of its own: the heats flatter their winner.
        duels = [[own[row], winner] for row, winner in zip(fields, winners, strict=True)]
        results = self._play_out(observations, duels, self.rollouts - check - HEATS * heat)
        for row, winner, (usual, other) in zip(fields, winners, results, strict=True):
            gain = other - usual
            if gain.mean() > CLEAR_LEAD * gain.std(ddof=1) / np.sqrt(len(gain)):
                own[row] = winner
        return own

    def _heats(
        self, observations: Observations, fields: list[list[Plan]], budget: int
    ) -> list[Plan]:
        """The best plan of each field. After each heat, the best third go on to the next."""
        totals = [np.zeros(len(field)) for field in fields]
        for _ in range(HEATS):
            rows = [row for row, field in enumerate(fields) if len(field) > 1]
            results = self._play_out(observations[rows], [fields[row] for row in rows], budget)
            for row, result in zip(rows, results, strict=True):
                total = totals[row] + result.sum(axis=1)
                best = np.argsort(-total, kind="stable")[: -(-len(total) // 3)]
                fields[row], totals[row] = [fields[row][index] for index in best], total[best]
        return [field[0] for field in fields]

    def _play_out(
        self,
        observations: Observations,
        plans: Sequence[Sequence[Plan]],
        budget: int,
        turns: int | None = None,
    ) -> list[NDArray[np.float64]]:
        """Share each row's budget evenly between its plans."""
        if not plans:
            return []
        worlds = [budget // len(own) for own in plans]
        return play_out(self.rollout, observations, plans, worlds, self._new_seed(), turns)

    def _new_seed(self) -> int:
        return int(self.rng.integers(2**32))

"""The turns worth trying. Far more are legal than any budget could cover."""

import numpy as np

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations
from agents.baselines.simple import Scripted
from agents.baselines.tactics import HIGHEST_FIRST, KINDS, fewest, tiles_of
from agents.planner import Plan

BASE_SAMPLES = 3


class Candidates(Scripted):
    """Lists plans for a turn. As an agent, it completes one by ending it as soon as it can."""

    def pick(self, observations: Observations, masks: Masks) -> Actions:
        return fewest(observations, masks)

    def of_agent(self, agent: Agent, observations: Observations) -> list[Plan]:
        """The turn that the agent would make of the picks so far."""
        finished, last = self.tactics.complete(observations, agent.act)
        return [
            (*tiles_of(picks), action)
            for picks, action in zip(
                self.tactics.counts(finished, "picks"), last.tolist(), strict=True
            )
        ]

    def others(self, base: Agent, observations: Observations, masks: Masks) -> list[list[Plan]]:
        """Distinct plans for each row, the most promising kinds first."""
        plans: list[list[Plan]] = [[] for _ in observations]

        def offer(rows: Actions, started: Observations, agent: Agent = self) -> None:
            for row, plan in zip(rows, self.of_agent(agent, started), strict=True):
                plans[row].append(plan)

        rows = np.tile(np.arange(len(observations)), BASE_SAMPLES)
        offer(rows, observations[rows], base)
        for action in rk.Action.DRAW, rk.Action.TAKE_DISCARD:
            for row in np.flatnonzero(masks[:, action : action + 1].any(axis=1)):
                plans[row].append((int(action),))
        rows = np.flatnonzero(masks[:, :KINDS].any(axis=1))
        offer(rows, observations[rows])
        for jokers in True, False:
            most = self.tactics.analyst.best_plays(observations[rows], "points", jokers)
            offer(rows, self.tactics.adding(observations[rows], "picks", most))
        rows, ranks = np.nonzero(masks[:, HIGHEST_FIRST])
        offer(rows, self.tactics.picking(observations[rows], HIGHEST_FIRST[ranks]))
        return [list(dict.fromkeys(own)) for own in plans]

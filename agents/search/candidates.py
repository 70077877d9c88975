"""The candidate turns of a search. Far more turns are legal than any budget could cover."""

import numpy as np

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations
from agents.baselines.planner import Plan
from agents.baselines.simple import Scripted
from agents.baselines.tactics import KINDS, VALUES, short_play, tiles_of

BASE_SAMPLES = 3
EXTENSIONS = 4  # ever larger plays, each the best extension of the one before


class Candidates(Scripted):
    """Lists plans for a turn. As an agent, it completes one by ending it as soon as it can."""

    def pick(self, observations: Observations, masks: Masks) -> Actions:
        return short_play(observations, masks)

    def of_agent(self, agent: Agent, observations: Observations) -> list[Plan]:
        """How the agent would complete the turn, from the picks so far."""
        finished, last = self.tactics.complete(observations, agent.act)
        picks = map(tiles_of, self.tactics.counts(finished, "picks"))
        return [(*tiles, action) for tiles, action in zip(picks, last.tolist(), strict=True)]

    def others(self, base: Agent, observations: Observations, masks: Masks) -> list[list[Plan]]:
        """Distinct plans for each row, the most promising kinds first."""
        plans: list[list[Plan]] = [[] for _ in observations]

        def offer(rows: Actions, started: Observations, agent: Agent = self) -> None:
            for row, plan in zip(rows, self.of_agent(agent, started), strict=True):
                plans[row].append(plan)

        for action in rk.Action.DRAW, rk.Action.TAKE_DISCARD:
            for row in np.flatnonzero(masks[:, action : action + 1].any(axis=1)):
                plans[row].append((int(action),))
        playing = np.flatnonzero(masks[:, :KINDS].any(axis=1))
        offer(playing, observations[playing])
        short = self._extensions(playing, observations[playing])
        rows, plays = short
        for _ in range(EXTENSIONS):
            rows, best = np.unique(rows, return_index=True)
            offer(rows, plays[best])
            rows, plays = self._extensions(rows, plays[best])
        rows = np.tile(np.arange(len(observations)), BASE_SAMPLES)
        offer(rows, observations[rows], base)
        most = self.tactics.analyst.best_plays(observations[playing], "points")
        offer(playing, self.tactics.adding(observations[playing], "picks", most))
        offer(*short)
        return [list(dict.fromkeys(own)) for own in plans]

    def _extensions(self, rows: Actions, started: Observations) -> tuple[Actions, Observations]:
        """For each playable tile, its row and the short play that adds it to the picks.

        Plays after which the unseen tiles could not go out come first, and then the most valuable.
        """
        analyst = self.tactics.analyst
        index, tiles = np.nonzero(analyst.action_masks(started)[:, :KINDS])
        plays, _ = self.tactics.complete(self.tactics.picking(started[index], tiles), short_play)
        value = self.tactics.counts(plays, "picks") @ VALUES
        order = np.lexsort((-value, analyst.unseen_could_go_out(plays)))
        return rows[index[order]], plays[order]

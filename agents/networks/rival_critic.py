"""A correction to the value from each rival's own facts. It serves where the racks are known."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

import rummikub_env as rk
from agents.base import Masks, Observations
from agents.baselines.tactics import Tactics, can_stop
from agents.networks.state_critic import sometimes_blind

_MOST_RIVALS = 3
_PER_SEAT = ("rack_size", "opened", "last_laid")


class RivalCritic(nn.Module):
    """Sees how near each rival would be to going out, were the mover's picks laid.

    So a pick is credited at once with what it gives away, before any draw can drown that in luck.
    """

    def __init__(self, rules: rk.Rules, width: int) -> None:
        super().__init__()
        # A rival that has to play would cost a search for the shortest play of every tile.
        self.tactics = Tactics(replace(rules, hold_limit=None, must_play=False))
        totals: Any = rk.Analyst.FACTS["totals"]
        self.read = nn.Linear(_MOST_RIVALS * totals.itemsize, width)
        self.recall = nn.Linear(width, width, bias=False)
        self.layers = nn.Sequential(
            nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def features(self, states: NDArray[np.int8], action_masks: Masks) -> NDArray[np.int8]:
        """The totals of each rival's facts, in the order of play. An empty seat's are zero."""
        analyst, view = self.tactics.analyst, self.tactics.layout.view(states)
        seen = states[:, : self.tactics.layout.size].copy()
        self.tactics.counts(seen, "picks")[~can_stop(action_masks)] = 0
        laid = self.tactics.laying(seen)
        totals = np.zeros((len(states), _MOST_RIVALS), analyst.FACTS["totals"])
        for rival in range(1, _MOST_RIVALS + 1):
            if (rows := np.flatnonzero(view.seated[:, rival])).size:
                theirs = self._seen_by(rival, laid[rows], view.counts("racks")[rows, rival])
                facts = analyst.facts(theirs, analyst.action_masks(theirs))
                totals[rows, rival - 1] = facts["totals"]
        return totals.view(np.int8)

    def forward(self, rivals: Tensor, hidden: Tensor) -> Tensor:
        """`hidden` is what the network has made of the mover's own facts."""
        correction = self.layers(self.read(rivals / 16) + self.recall(hidden))[:, 0]
        return sometimes_blind(correction, self.training)

    def _seen_by(self, rival: int, observations: Observations, rack: Observations) -> Observations:
        """Turn these round, in place, as far as the facts read them."""
        view = self.tactics.layout.view(observations)
        own, unseen = view.counts("rack"), view.counts("unseen")
        unseen += own - rack
        if self.tactics.rules.discards:  # Discards that were taken are unseen by nobody.
            taken = view.counts("taken")
            unseen += taken[:, rival] - np.minimum(taken[:, 0], own)
            view.must_take[...], view.counts("discard")[...] = 1, 0
        view.rack_size[:, 0], own[...] = own.sum(axis=1), rack
        seats = view.seated.sum(axis=1, keepdims=True)
        order = (rival + np.arange(_MOST_RIVALS + 1)) % seats
        for name in _PER_SEAT:
            field = view.counts(name)
            field[...] = np.take_along_axis(field, order, axis=1) * view.seated
        view.just_opened[...] = 0
        return observations

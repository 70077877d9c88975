"""What tiles could be melded in later turns, by a player or by its rivals."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Observations
from agents.baselines.tactics import COLOUR, JOKER, KINDS, NUMBER, Counts, Tactics

_PROBE_RACKS = np.array([rack == (COLOUR + NUMBER - 1) % 4 for rack in range(4)], np.int8)
"""The numbered tiles as four racks, in none of which two tiles could share a meld of three."""
_PROBE_RACKS[:, JOKER] = 0


class Prospects(Tactics):
    """Analyses a position as if the seat had opened, and did not have to discard."""

    def __init__(self, rules: rk.Rules) -> None:
        super().__init__(rules)
        self._later = rk.Analyst(replace(rules, discards=False))
        self._supply = np.bincount(rules.tiles, minlength=KINDS)

    def _opened(self, observations: Observations) -> Observations:
        # The fields for discards come last, so the rest is an observation of a game without them.
        edited = observations[:, : self._later.layout.size].copy()
        view = self._later.layout.view(edited)
        view.opened[:, 0] = 1
        view.counts("picks")[...] = 0
        return edited

    def spare(self, observations: Observations) -> Counts:
        """The tiles that the largest play would leave."""
        plays = self._later.best_plays(self._opened(observations))
        return np.asarray(self.counts(observations, "rack") - plays)

    def playable(self, observations: Observations) -> NDArray[np.bool_]:
        """The rack's tiles that are in some play."""
        return np.asarray(self._later.action_masks(self._opened(observations))[:, :KINDS] > 0)

    def fitting(self, observations: Observations) -> NDArray[np.bool_]:
        """The numbered tiles that the table would take from a rack with no partner for them."""
        probes = np.repeat(observations, len(_PROBE_RACKS), axis=0)
        elsewhere = self._supply - self.counts(probes, "table")
        racks = np.tile(_PROBE_RACKS, (len(observations), 1))
        self.counts(probes, "rack")[...] = racks * (elsewhere > 0)
        return np.asarray(self.playable(probes).reshape(-1, len(_PROBE_RACKS), KINDS).any(axis=1))

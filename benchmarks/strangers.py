"""Plain bots of styles that no shipped agent met in training. They are only to test with."""

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Actions, Masks, Observations
from agents.baselines.simple import Scripted
from agents.baselines.tactics import HIGHEST_FIRST, STOP, can_stop

_LOWEST_FIRST = np.append(HIGHEST_FIRST[-2::-1], HIGHEST_FIRST[-1])  # the joker is still last


class Stranger(Scripted):
    """Lays the most points when it `dumps`, and otherwise as few low tiles as it can."""

    def dumps(self, view: rk.View) -> NDArray[np.bool_]:
        return np.zeros(len(view.pool_size), np.bool_)

    def starts(self, view: rk.View) -> NDArray[np.bool_]:
        """Whether it begins a play that it need not make."""
        return np.asarray(view.opened[:, 0] == 0)

    def pick(self, observations: Observations, masks: Masks) -> Actions:
        view = self.layout.view(observations)
        goes_on = ~can_stop(masks) | (self.starts(view) & ~view.counts("picks").any(axis=1))
        picks = np.where(goes_on, _LOWEST_FIRST[masks[:, _LOWEST_FIRST].argmax(axis=1)], STOP)
        if (rows := np.flatnonzero(self.dumps(view) | (view.pool_size == 0))).size:
            picks[rows] = self.tactics.towards_best(observations[rows], "points")
        return picks


class Trickler(Stranger):
    """Makes a short play in every turn that it can."""

    def starts(self, view: rk.View) -> NDArray[np.bool_]:
        return np.ones(len(view.pool_size), np.bool_)


class Sleeper(Stranger):
    """Does not open until the last three rounds, and lays the most points in the last two."""

    def starts(self, view: rk.View) -> NDArray[np.bool_]:
        return np.asarray(super().starts(view) & (view.pool_size <= 3 * view.seated.sum(axis=1)))

    def dumps(self, view: rk.View) -> NDArray[np.bool_]:
        return np.asarray(view.pool_size <= 2 * view.seated.sum(axis=1))


class Sprinter(Stranger):
    """Opens, hoards until the pool holds 30 tiles, and from then on lays the most points."""

    def dumps(self, view: rk.View) -> NDArray[np.bool_]:
        return np.asarray(view.pool_size <= 30)


class Watcher(Stranger):
    """Opens, and hoards until a rival is down to four tiles or this may be its last turn."""

    def dumps(self, view: rk.View) -> NDArray[np.bool_]:
        threat = ((view.rack_size[:, 1:] <= 4) & (view.seated[:, 1:] > 0)).any(axis=1)
        return np.asarray(threat | (view.pool_size <= view.seated.sum(axis=1)))


STRANGERS = (Trickler, Sleeper, Sprinter, Watcher)

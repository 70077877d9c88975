"""The baseline that counts tiles in the endgame."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from agents.base import Actions, Masks, Observations
from agents.baselines.simple import Hoarder
from agents.baselines.tactics import HIGHEST_FIRST, STOP, VALUES, short_play

ENDGAME_POOL = 8
DRAW_VALUE = 8  # roughly the points that a drawn tile adds to a rack
SAFE_LEAD = 15
_BATCHES = (0, 2, 8, len(HIGHEST_FIRST))  # Tiles are tried in batches: an early one is often safe.


class Counter(Hoarder):
    """Hoards until the pool is nearly empty. Then, unless far ahead, it lays its highest tiles.

    It makes only safe plays: those after which a rack of all the unseen tiles could not go out.
    """

    name = "counter"

    def pick(self, observations: Observations, masks: Masks) -> Actions:
        if self.rules.discards:
            return self._pick_with_discards(observations, masks)
        view = self.layout.view(observations)
        endgame = (view.opened[:, 0] > 0) & (view.pool_size <= ENDGAME_POOL)
        picks = short_play(observations, masks)
        if (rows := np.flatnonzero(~endgame)).size:
            picks[rows] = super().pick(observations[rows], masks[rows])
        if (rows := np.flatnonzero(endgame & ~view.counts("picks").any(axis=1))).size:
            rows = rows[~self._well_ahead(observations[rows])]
            shed = self._tile_to_shed(observations[rows], masks[rows])
            picks[rows] = np.where(shed == STOP, picks[rows], shed)
        return picks

    def _pick_with_discards(self, observations: Observations, masks: Masks) -> Actions:
        """Racks do not grow in this game, so it lays tiles only in what may be its last turn."""
        view = self.layout.view(observations)
        picks = super().pick(observations, masks)
        if (rows := np.flatnonzero(view.pool_size < view.seated.sum(axis=1))).size:
            picks[rows] = self.tactics.towards_best(observations[rows], "points")
        return picks

    def _well_ahead(self, observations: Observations) -> NDArray[np.bool_]:
        """Whether, drawing to the end, it should hold far fewer points than the smallest rack."""
        view = self.layout.view(observations)
        to_draw = DRAW_VALUE * (view.pool_size // view.seated.sum(axis=1))
        sizes = view.rack_size[:, 1:].astype(np.int64)
        smallest = sizes.min(axis=1, where=sizes > 0, initial=len(self.rules.tiles))
        share = smallest / sizes.sum(axis=1)
        own, unseen = view.counts("rack") @ VALUES, view.counts("unseen") @ VALUES
        return np.asarray(own + to_draw < (unseen - to_draw) * share - SAFE_LEAD)

    def _tile_to_shed(self, observations: Observations, masks: Masks) -> Actions:
        """The highest numbered tile that starts a safe short play, or STOP."""
        numbered = HIGHEST_FIRST[:-1]
        playable = masks[:, numbered] > 0
        places = playable.cumsum(axis=1) * playable
        # Tiles that several rivals hold never come together, unless play outlasts the pool.
        seats = self.layout.view(observations).seated.sum(axis=1)
        at_risk = (seats == 2) | self.rules.play_on_empty_pool
        found = np.where(at_risk | ~playable.any(axis=1), STOP, numbered[playable.argmax(axis=1)])
        for first, last in pairwise(_BATCHES):
            waiting = at_risk & (found == STOP)
            rows, columns = np.nonzero(waiting[:, None] & (first < places) & (places <= last))
            if rows.size:
                tiles = numbered[columns]
                started = self.tactics.picking(observations[rows], tiles)
                plays, _ = self.tactics.complete(started, short_play)
                safe = ~self.tactics.analyst.unseen_could_go_out(plays)
                settled, highest = np.unique(rows[safe], return_index=True)
                found[settled] = tiles[safe][highest]
        return found

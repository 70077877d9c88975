"""The baseline that counts tiles in the endgame."""

import numpy as np
from numpy.typing import NDArray

from agents.base import Actions, Masks, Observations
from agents.baselines.simple import Hoarder
from agents.baselines.tactics import HIGHEST_FIRST, STOP, VALUES, fewest

ENDGAME_POOL = 8
DRAW_VALUE = 8
"""About what one more tile adds to a rack."""
SAFE_LEAD = 15


class Counter(Hoarder):
    """Hoards until the pool is nearly gone. Then, unless well ahead, it sheds its highest tiles,
    as long as a rack of all the unseen tiles could not go out on the table that it leaves.
    """

    name = "counter"

    def pick(self, observations: Observations, masks: Masks) -> Actions:
        view = self.layout.view(observations)
        endgame = (view.opened[:, 0] > 0) & (view.pool_size <= ENDGAME_POOL)
        picks = fewest(observations, masks)
        if (rows := np.flatnonzero(~endgame)).size:
            picks[rows] = super().pick(observations[rows], masks[rows])
        if (rows := np.flatnonzero(endgame & ~view.counts("picks").any(axis=1))).size:
            rows = rows[~self._well_ahead(observations[rows])]
            safe = self._highest_safe_tile(observations[rows], masks[rows])
            picks[rows] = np.where(safe == STOP, picks[rows], safe)
        return picks

    def _well_ahead(self, observations: Observations) -> NDArray[np.bool_]:
        view = self.layout.view(observations)
        to_draw = DRAW_VALUE * (view.pool_size.astype(np.int64) // 2)
        own, unseen = view.counts("rack") @ VALUES, view.counts("unseen") @ VALUES
        return np.asarray(own + to_draw < unseen - to_draw - SAFE_LEAD)

    def _highest_safe_tile(self, observations: Observations, masks: Masks) -> Actions:
        """The highest numbered tile that is safe once `fewest` has made a play of it, or STOP."""
        found = np.full(len(observations), STOP)
        for colours in HIGHEST_FIRST[:-1].reshape(13, 4):
            rows, columns = np.nonzero(masks[:, colours] * (found == STOP)[:, None])
            if rows.size:
                tiles = colours[columns]
                plays, _ = self.tactics.complete(
                    self.tactics.picking(observations[rows], tiles), fewest
                )
                safe = ~self.tactics.analyst.unseen_could_go_out(plays)
                settled, first = np.unique(rows[safe], return_index=True)
                found[settled] = tiles[safe][first]
        return found

"""The strongest baseline: it hoards, and helps its rivals as little as it can when it must play."""

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Actions, Masks, Observations
from agents.baselines.counter import ENDGAME_POOL, Counter
from agents.baselines.prospects import Prospects
from agents.baselines.tactics import (
    JOKER,
    KINDS,
    ONE_TILE,
    STOP,
    VALUES,
    Counts,
    Scores,
    can_stop,
    highest,
    neighbours,
    pairs,
    short_play,
)

NEARLY_OUT = 2  # It opens with this many spare tiles, plus one for each rival that has opened.
LATE_POOL = 12  # It opens at this pool size anyway, so that it can lay tiles in the endgame.
LAST_TILE = 1  # It stops hoarding when a rival holds this many. Any sooner gives up too many wins.

# The cost of a play is counted in unseen tiles that the table would newly take.
JOKER_COST = 8.0
MELD_COST = 0.1  # for each way in which a rival could meld a laid tile with its unplayable ones
RESERVE = 0.4  # a bonus for each tile that is kept for a later forced play

# The worth of a rack is counted in unseen tiles that would each meld one of its spare tiles.
FITS_COST = 10.0  # for a discard that the table would take
WANTED_COST = 6.0  # for a discard next to a tile that the next player took
NEAR_MELDS = 1.5  # for a melded tile next to a spare one, which a growing table may set free


class Tactician(Counter):
    """Keeps its tiles until it can go out, a rival is about to, or the pool is at its end."""

    name = "tactician"

    def __init__(self, rules: rk.Rules | str = "sabra", seed: int = 0) -> None:
        super().__init__(rules, seed)
        self.prospects = Prospects(self.rules)

    def pick(self, observations: Observations, masks: Masks) -> Actions:
        view = self.layout.view(observations)
        picks = self._finish(observations, masks)
        endgame = self._in_endgame(observations)
        if (rows := np.flatnonzero(endgame)).size:
            picks[rows] = super().pick(observations[rows], masks[rows])
        dumps = self._must_dump(observations) & ~endgame
        if (rows := np.flatnonzero(dumps)).size:
            picks[rows] = self.tactics.towards_best(observations[rows], "points")
        rows = np.flatnonzero(~dumps & ~endgame & ~view.counts("picks").any(axis=1))
        rows = rows[self._must_lay(observations[rows], masks[rows])]
        if rows.size:
            picks[rows] = self._quietest(observations[rows], masks[rows])
        return picks

    def _in_endgame(self, observations: Observations) -> NDArray[np.bool_]:
        """Whether a rival may come to hold most unseen tiles, which `counter` guards against."""
        view = self.layout.view(observations)
        few = view.seated.sum(axis=1) <= (3 if self.rules.play_on_empty_pool else 2)
        late = (view.opened[:, 0] > 0) & (view.pool_size <= ENDGAME_POOL)
        return np.asarray(few & late & (not self.rules.discards))

    def _well_ahead(self, observations: Observations) -> NDArray[np.bool_]:
        """Ahead by so much that not even a 13, as the last tile drawn, would change it."""
        view = self.layout.view(observations)
        lead = view.counts("unseen") @ VALUES - view.counts("rack") @ VALUES
        return np.asarray(super()._well_ahead(observations) & (lead > 2 * self.rules.numbers))

    def _tile_to_shed(self, observations: Observations, masks: Masks) -> Actions:
        """Before the last draw it also lays a safe joker, or any tile if that draw must lose."""
        view, tactics = self.layout.view(observations), self.tactics
        tiles = super()._tile_to_shed(observations, masks)
        last_draw = (view.pool_size == 1) & (not self.rules.play_on_empty_pool)
        rows = np.flatnonzero((tiles == STOP) & last_draw & (masks[:, JOKER] > 0))
        started = tactics.picking(observations[rows], np.full(len(rows), JOKER))
        plays, _ = tactics.complete(started, short_play)
        tiles[rows[~tactics.analyst.unseen_could_go_out(plays)]] = JOKER
        behind = view.counts("rack") @ VALUES >= view.counts("unseen") @ VALUES
        return np.where((tiles == STOP) & last_draw & behind, highest(masks), tiles)

    def _must_dump(self, observations: Observations) -> NDArray[np.bool_]:
        """Whether this may be its last turn, so that only the points left in its rack matter."""
        view = self.layout.view(observations)
        seats = view.seated.sum(axis=1)
        # Against one rival it plays for the win, which a dump could only give away.
        threat = (seats > 2) & (view.rack_size[:, 1:] == LAST_TILE).any(axis=1)
        last_round = (view.pool_size < seats) & ((seats > 2) | self.rules.discards)
        return np.asarray(threat | last_round)

    def _must_lay(self, observations: Observations, masks: Masks) -> NDArray[np.bool_]:
        """Whether it has to play, it is time to open, or a draw may be its last turn."""
        view = self.layout.view(observations)
        lays = ~can_stop(masks) | (view.pool_size <= view.seated.sum(axis=1))
        if (rows := np.flatnonzero(~lays & (view.opened[:, 0] == 0))).size:
            spare = self.prospects.spare(observations[rows]).sum(axis=1)
            nearly_out = spare <= NEARLY_OUT + view.opened[rows].sum(axis=1)
            lays[rows] = nearly_out | (view.pool_size[rows] <= LATE_POOL)
        return np.asarray(lays)

    def _finish(self, observations: Observations, masks: Masks) -> Actions:
        """While the turn cannot end, pick the tile next to most picks. Ties go to the highest."""
        picked = self.tactics.counts(observations, "picks") > 0
        order = neighbours(picked) * VALUES.max() + VALUES
        order[:, JOKER] = 0
        tiles = np.where(masks[:, :KINDS], order, -1).argmax(axis=1)
        return np.where(can_stop(masks), STOP, tiles)

    def _quietest(self, observations: Observations, masks: Masks) -> Actions:
        """The first tile of the short play that helps the rivals least."""
        prospects, view = self.prospects, self.layout.view(observations)
        rack, table = view.counts("rack"), view.counts("table")
        stuck = view.counts("unseen") * ~prospects.fitting(observations)
        # A tile costs less if its other copy is on the table, and more if this rack has both.
        costs = rack - table + MELD_COST * pairs(stuck, stuck / 2 + (table > 0))
        costs -= RESERVE * neighbours(rack)
        costs[:, JOKER] = JOKER_COST

        rows, tiles = np.nonzero(masks[:, :KINDS])
        plays, _ = prospects.complete(prospects.picking(observations[rows], tiles), self._finish)
        after = prospects.laying(plays)
        cost = (prospects.counts(plays, "picks") * costs[rows]).sum(axis=1)
        cost += (prospects.fitting(after) * stuck[rows]).sum(axis=1)
        cost -= RESERVE * prospects.playable(after).sum(axis=1)
        return np.asarray(_by_tile(rows, tiles, cost, len(masks)).argmin(axis=1))

    def _wants(self, observations: Observations, offer: Counts) -> NDArray[np.bool_]:
        """Whether the discard on offer adds no spare tile."""
        after = self.prospects.spare(self.tactics.adding(observations, "rack", offer))
        return np.asarray(after.sum(axis=1) <= self.prospects.spare(observations).sum(axis=1))

    def discard(self, observations: Observations, masks: Masks) -> Actions:
        """Keep the fewest spare tiles. Then weigh its own outs against the next player's."""
        prospects = self.prospects
        laid = prospects.laying(observations)
        view = self.layout.view(laid)
        costs = FITS_COST * prospects.fitting(laid) * np.where(view.opened[:, 1:2], 1, 0.5)
        costs += WANTED_COST * neighbours(view.counts("taken")[:, 1]) - VALUES / 100
        costs[:, JOKER] = np.finfo(np.float32).max  # Finite, for a rack of nothing else.

        legal = masks[:, rk.Action.DISCARD :]
        rows, tiles = np.nonzero(legal)
        kept = prospects.adding(laid[rows], "rack", -ONE_TILE[tiles])
        spare = prospects.spare(kept)
        sizes = spare.sum(axis=1)
        least = sizes == _by_tile(rows, tiles, sizes, len(masks)).min(axis=1)[rows]
        rows, tiles = rows[least], tiles[least]
        cost = costs[rows, tiles] - self._worth(kept[least], spare[least])
        best = _by_tile(rows, tiles, cost, len(masks)).argmin(axis=1)
        costliest = (legal * VALUES).argmax(axis=1)
        return np.asarray(rk.Action.DISCARD + np.where(view.pool_size > 0, best, costliest))

    def _worth(self, observations: Observations, spare: Counts) -> Scores:
        """How readily the spare tiles will meld: with the next draw, or failing that, later."""
        prospects, view = self.prospects, self.layout.view(observations)
        unseen, in_reach = view.counts("unseen"), view.counts("rack") + view.counts("table")
        rows, draws = np.nonzero(unseen * pairs(spare, in_reach))
        left = prospects.spare(prospects.adding(observations[rows], "rack", ONE_TILE[draws]))
        melded = spare.sum(axis=1)[rows] + 1 - left.sum(axis=1)
        outs = np.bincount(rows, melded * unseen[rows, draws], len(spare))
        later = pairs(spare > 0, unseen) + NEAR_MELDS * neighbours(in_reach - spare)
        return np.asarray(outs + (later * (spare > 0)).sum(axis=1))


def _by_tile(rows: Actions, tiles: Actions, costs: Scores | Counts, games: int) -> Scores:
    """The candidates' costs as a row of tiles for each game, infinite where there is none."""
    spread = np.full((games, KINDS), np.inf)
    spread[rows, tiles] = costs
    return spread

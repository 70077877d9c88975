"""What the `tiles` network is told: facts worked out from one observation and its mask.

Each tile gets the same list of facts, and the position gets a list of totals. None of them is a
choice of move; the network learns what they are worth. Pretrained weights depend on their order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents import tactics
from agents.networks.relations import completions, partners
from agents.tactics import KINDS, Tactics

Counts = NDArray[Any]
VALUES = tactics.VALUES.astype(np.float32)  # products of floats are the faster

#: Exact look-ahead is costly on large racks, so it waits until the pool is this small...
ENDGAME_POOL = 10
#: ...and the best play is worked out before then only for racks of up to this size.
SMALL_RACK = 20
#: Totals are stored in bytes, as multiples of one part in this many, and clipped at +-4.
PARTS = 32
MEAN_VALUE = 7.4


class Features:
    """Turns observations into rows of int8: `tile_facts` for each of 53 tiles, then `totals`."""

    def __init__(self, rules: rk.Rules) -> None:
        self.rules, self.tactics = rules, Tactics(rules)
        self.analyst = self.tactics.analyst
        start = rk.BatchEnv(1, rules).reset()
        facts, totals = self._describe(start.observation, start.action_mask)
        self.tile_facts, self.totals = len(facts), len(totals)

    def __call__(self, observations: Counts, masks: Counts) -> NDArray[np.int8]:
        facts, totals = self._describe(observations, masks)
        by_tile = np.stack(facts, axis=2, dtype=np.int8, casting="unsafe")
        scaled = np.stack(totals, axis=1, dtype=np.float32) * PARTS
        bytes_ = np.rint(scaled).clip(-127, 127).astype(np.int8)
        return np.concatenate(
            [by_tile.reshape(len(masks), self.tile_facts * KINDS), bytes_], axis=1
        )

    def _describe(self, observations: Counts, masks: Counts) -> tuple[list[Counts], list[Counts]]:
        view = self.analyst.layout.view(observations)
        rack, picks, table, unseen = map(view.counts, ("rack", "picks", "table", "unseen"))
        spare, playable = rack - picks, masks[:, :KINDS]
        endgame = view.pool_size <= ENDGAME_POOL
        best = self._best_play(observations, masks, endgame)
        # Only with one rival are the unseen tiles close to being a rack.
        duel = endgame & (view.seated[:, 2] == 0)
        sizes, safe, exposed = self._look_ahead(observations, masks, duel)

        # A stray is an unseen tile that no meld holds without a joker: it keeps a rival in.
        theirs = unseen + table + picks
        their_partners = partners(theirs)
        their_strays = unseen * (completions(theirs, theirs) == 0)
        their_strays[:, -1] = 0
        loose = rack - np.maximum(best, picks)  # what the best play would leave
        outs = completions(loose, unseen)
        facts = [
            playable,  # the network reads these two back
            spare,
            picks,
            table,
            unseen,
            best > picks,
            loose,
            spare * (playable == 0),
            partners(picks),
            partners(loose),
            completions(spare, spare).clip(max=3),
            completions(rack + table, rack + table).clip(max=3),
            (outs.clip(max=8) + 1) // 2,
            sizes == 1,
            sizes == 2,
            sizes == 3,
            safe,
            (sizes > 0) & ~safe,
            their_strays,
            partners(their_strays),
            partners(their_strays * (their_partners > 0)),
        ]
        totals: list[Any] = [
            *self._clock(view),
            *self._race(view, spare, unseen, loose),
            *(masks[:, action] for action in (rk.Action.END_TURN, rk.Action.DRAW)),
            exposed,
            *_tally(picks),
            *_tally(best),
            *_tally(loose),
            *_tally(spare * (playable == 0)),
            *_tally(their_strays),
            *_tally(their_strays * (their_partners == 0)),
            *_tally(safe),
            *_tally((sizes > 0) & ~safe),
            *_tally(table),
            (outs * (loose > 0)).sum(axis=1) / 16,
            (safe * VALUES).max(axis=1) / 13,
        ]
        if self.rules.discards:
            more_facts, more_totals = self._discards(observations, masks)
            return facts + more_facts, totals + more_totals
        return facts, totals

    def _best_play(self, observations: Counts, masks: Counts, endgame: Counts) -> Counts:
        view = self.analyst.layout.view(observations)
        several_rivals = view.seated[:, 2] > 0
        worth_it = (view.rack_size[:, 0] <= SMALL_RACK) | (view.pool_size == 0)
        rows = np.flatnonzero(
            (worth_it | (endgame & several_rivals)) & masks[:, :KINDS].any(axis=1)
        )
        best = np.zeros((len(masks), KINDS), np.int8)
        best[rows] = self.analyst.best_plays(observations[rows], "points")
        return best

    def _look_ahead(
        self, observations: Counts, masks: Counts, duel: Counts
    ) -> tuple[Counts, Counts, Counts]:
        """`Analyst.small_plays`, and whether the unseen tiles could go out as things stand."""
        sizes, safe = np.zeros((len(masks), KINDS), np.int8), np.zeros((len(masks), KINDS), bool)
        exposed = np.zeros(len(masks), bool)
        rows = np.flatnonzero(duel)
        sizes[rows], safe[rows] = self.analyst.small_plays(observations[rows], masks[rows])
        exposed[rows] = self.analyst.unseen_could_go_out(observations[rows])
        return sizes, safe, exposed

    def _clock(self, view: rk.View) -> list[Counts]:
        """How near the end is, and who gets there."""
        pool, players = view.pool_size, view.seated.sum(axis=1)
        return [
            pool / 32,
            np.minimum(pool, 16) / 8,
            *(pool == size for size in range(7)),
            pool <= ENDGAME_POOL,
            pool < players,
            pool <= players,
            pool <= 2 * players,
            *(pool % players == rest for rest in range(4)),
            *(players == count for count in (2, 3, 4)),
            view.passes / 2,
            view.passes == players - 1,
            view.just_opened,
            *view.opened.T,
            *(view.last_laid.T > 0),
            *(view.rack_size.T / 16),
            *(np.minimum(view.rack_size.T, 8) / 4),
        ]

    def _race(self, view: rk.View, spare: Counts, unseen: Counts, loose: Counts) -> list[Counts]:
        """The rack's value against that expected of the rival with the fewest tiles."""
        own, hidden = spare @ VALUES, unseen @ VALUES
        mean = hidden / np.maximum(unseen.sum(axis=1), 1)
        sizes = view.rack_size[:, 1:]
        rival = mean * sizes.min(axis=1, where=sizes > 0, initial=127)
        lead, best_lead = rival - own, rival - loose @ VALUES
        return [
            own / 128,
            rival / 128,
            mean - MEAN_VALUE,
            *(lead / scale for scale in (8, 32, 96)),
            (lead - mean) / 4,
            best_lead / 32,
        ]

    def _discards(self, observations: Counts, masks: Counts) -> tuple[list[Counts], list[Counts]]:
        """The rack's own melds, and what the tile on offer would add to them."""
        view = self.analyst.layout.view(observations)
        offer, unseen = view.counts("discard"), view.counts("unseen")
        free = self.tactics.free_to_meld(observations)
        melded = self.analyst.best_plays(free)
        rows = np.flatnonzero(offer.any(axis=1))
        taken = self.tactics.adding(free[rows], "rack", offer[rows])
        gain = np.zeros(len(masks))
        gain[rows] = (self.analyst.best_plays(taken) - melded[rows]).sum(axis=1)

        left = view.counts("rack") - np.maximum(melded, view.counts("picks"))
        outs = completions(left, unseen)
        table = view.counts("table") + melded
        wanted_next = partners(view.counts("taken")[:, 1])
        facts = [
            left,
            partners(left),
            (outs.clip(max=8) + 1) // 2,
            partners(table),
            (completions(table, unseen).clip(max=8) + 1) // 2,
            completions(table, table).clip(max=3),
            wanted_next,
            offer,
        ]
        totals: list[Any] = [
            view.must_take,
            masks[:, rk.Action.TAKE_DISCARD],
            masks[:, rk.Action.DISCARD :].any(axis=1),
            gain / 2,
            gain > 0,
            *_tally(left),
            *_tally(offer),
            (offer * outs).sum(axis=1) / 4,
            (offer * partners(left)).sum(axis=1),
            (offer * left).sum(axis=1),
            ((left > 0) * outs).sum(axis=1) / 16,
            ((left > 0) & (outs == 0)).sum(axis=1) / 4,
        ]
        return facts, totals


def _tally(tiles: Counts) -> list[Counts]:
    """How many tiles, finely and coarsely, their value and their jokers."""
    count = tiles.sum(axis=1)
    return [np.minimum(count, 4) / 2, count / 12, tiles @ VALUES / 80, tiles[:, -1]]

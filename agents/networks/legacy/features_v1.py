"""Facts worked out from one observation and its mask.

Each tile gets the same facts, and the position gets totals. None of them is a choice of move; the
network learns what they are worth. Weights depend on every feature and on their order, so they
never change.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.baselines import tactics
from agents.baselines.tactics import KINDS, LEFT, OWNER, RIGHT, Tactics, neighbours

VERSION = 1

Counts = NDArray[Any]
Named = dict[str, Counts]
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
        self.fact_names, self.total_names = list(facts), list(totals)
        self.tile_facts, self.totals = len(facts), len(totals)

    def __call__(self, observations: Counts, masks: Counts) -> NDArray[np.int8]:
        facts, totals = self._describe(observations, masks)
        by_tile = np.stack([*facts.values()], axis=2, dtype=np.int8, casting="unsafe")
        scaled = np.stack([*totals.values()], axis=1, dtype=np.float32) * PARTS
        bytes_ = np.rint(scaled).clip(-127, 127).astype(np.int8)
        return np.concatenate([by_tile.reshape(len(masks), len(facts) * KINDS), bytes_], axis=1)

    def _describe(self, observations: Counts, masks: Counts) -> tuple[Named, Named]:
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
        their_partners = _partners(theirs)
        their_strays = unseen * (_completions(theirs, theirs) == 0)
        their_strays[:, -1] = 0
        loose = rack - np.maximum(best, picks)  # what the best play would leave
        outs = _completions(loose, unseen)
        stuck, unsafe = spare * (playable == 0), (sizes > 0) & ~safe
        facts = {
            "playable": playable,
            "spare": spare,
            "picked": picks,
            "on_table": table,
            "unseen": unseen,
            "in_best_play": best > picks,
            "loose": loose,
            "stuck": stuck,
            "picked_partners": _partners(picks),
            "loose_partners": _partners(loose),
            "melds_in_rack": _completions(spare, spare).clip(max=3),
            "melds_with_table": _completions(rack + table, rack + table).clip(max=3),
            "outs": _halved(outs),
            **{f"small_play_of_{size}": sizes == size for size in (1, 2, 3)},
            "safe": safe,
            "unsafe": unsafe,
            "stray": their_strays,
            "stray_partners": _partners(their_strays),
            "paired_stray_partners": _partners(their_strays * (their_partners > 0)),
        }
        totals = {
            **_clock(view),
            **_race(view, spare, unseen, loose),
            "can_end_turn": masks[:, rk.Action.END_TURN],
            "can_draw": masks[:, rk.Action.DRAW],
            "exposed": exposed,
            **_tallies(picked=picks, best_play=best, loose=loose, stuck=stuck, strays=their_strays),
            **_tallies(lone_strays=their_strays * (their_partners == 0)),
            **_tallies(safe=safe, unsafe=unsafe, table=table),
            "loose_outs": (outs * (loose > 0)).sum(axis=1) / 16,
            "dearest_safe": (safe * VALUES).max(axis=1) / 13,
        }
        if self.rules.discards:
            more_facts, more_totals = self._discards(observations, masks)
            return facts | more_facts, totals | more_totals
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

    def _discards(self, observations: Counts, masks: Counts) -> tuple[Named, Named]:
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
        outs = _completions(left, unseen)
        table = view.counts("table") + melded
        facts = {
            "unmelded": left,
            "unmelded_partners": _partners(left),
            "unmelded_outs": _halved(outs),
            "melded_partners": _partners(table),
            "melded_outs": _halved(_completions(table, unseen)),
            "melds_with_melded": _completions(table, table).clip(max=3),
            "wanted_by_next": _partners(view.counts("taken")[:, 1]),
            "on_offer": offer,
        }
        totals = {
            "must_take": view.must_take,
            "can_take": masks[:, rk.Action.TAKE_DISCARD],
            "can_discard": masks[:, rk.Action.DISCARD :].any(axis=1),
            "offer_gain": gain / 2,
            "offer_gains": gain > 0,
            **_tallies(unmelded=left, offer=offer),
            "offer_outs": (offer * outs).sum(axis=1) / 4,
            "offer_partners": (offer * facts["unmelded_partners"]).sum(axis=1),
            "offer_twins": (offer * left).sum(axis=1),
            "all_unmelded_outs": ((left > 0) * outs).sum(axis=1) / 16,
            "without_outs": ((left > 0) & (outs == 0)).sum(axis=1) / 4,
        }
        return facts, totals


def _clock(view: rk.View) -> Named:
    """How near the end is, and who gets there."""
    pool, players = view.pool_size, view.seated.sum(axis=1)
    by_seat = {
        "opened": view.opened,
        "just_laid": view.last_laid > 0,
        "rack": view.rack_size / 16,
        "small_rack": np.minimum(view.rack_size, 8) / 4,
    }
    return {
        "pool": pool / 32,
        "small_pool": np.minimum(pool, 16) / 8,
        **{f"pool_is_{size}": pool == size for size in range(7)},
        "endgame": pool <= ENDGAME_POOL,
        "last_turn": pool < players,
        "last_round": pool <= players,
        "last_two_rounds": pool <= 2 * players,
        **{f"pool_leaves_{rest}": pool % players == rest for rest in range(4)},
        **{f"players_{count}": players == count for count in (2, 3, 4)},
        "passes": view.passes / 2,
        "others_passed": view.passes == players - 1,
        "just_opened": view.just_opened,
        **{f"{name}_{n}": own for name, seats in by_seat.items() for n, own in enumerate(seats.T)},
    }


def _race(view: rk.View, spare: Counts, unseen: Counts, loose: Counts) -> Named:
    """The rack's value against that expected of the rival with the fewest tiles."""
    own, mean = spare @ VALUES, unseen @ VALUES / np.maximum(unseen.sum(axis=1), 1)
    sizes = view.rack_size[:, 1:]
    rival = mean * sizes.min(axis=1, where=sizes > 0, initial=127)
    return {
        "own_value": own / 128,
        "rival_value": rival / 128,
        "mean_unseen": mean - MEAN_VALUE,
        **{f"lead_in_{scale}s": (rival - own) / scale for scale in (8, 32, 96)},
        "lead_after_draw": (rival - own - mean) / 4,
        "lead_after_best_play": (rival - loose @ VALUES) / 32,
    }


def _tallies(**heaps: Counts) -> Named:
    """For each heap of tiles: how many, finely and coarsely, their value and their jokers."""
    totals: Named = {}
    for name, tiles in heaps.items():
        count = tiles.sum(axis=1)
        totals |= {f"{name}_few": np.minimum(count, 4) / 2, f"{name}_count": count / 12}
        totals |= {f"{name}_value": tiles @ VALUES / 80, f"{name}_jokers": tiles[:, -1]}
    return totals


def _halved(outs: Counts) -> Counts:
    return np.asarray((outs.clip(max=8) + 1) // 2)


def _partners(tiles: Counts) -> NDArray[np.int8]:
    """For each tile, how many kinds among `tiles` could share a meld of three with it, up to 3."""
    return np.asarray(np.minimum(neighbours(tiles > 0), 3), np.int8)


def _completions(held: Counts, others: Counts) -> NDArray[np.int8]:
    """For each tile, the ways to meld it with a kind that is `held` and a tile of `others`."""
    # Tiles along the first axis, so that the look-ups copy whole rows.
    has, more = np.ascontiguousarray((held > 0).T), np.ascontiguousarray(others.T)
    ways = np.maximum(has[LEFT] * more[RIGHT], has[RIGHT] * more[LEFT])
    return np.asarray(ways.T.astype(np.float32) @ OWNER, np.int8)

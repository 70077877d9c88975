"""How scripted players take and discard tiles under `american`."""

import numpy as np

import rummikub_env as rk
from agents.base import Actions, Masks, Observations
from agents.baselines.tactics import JOKER, KINDS, LEFT, RIGHT, TILE, VALUES, Counts, Tactics

_BY_TILE = np.argsort(TILE, kind="stable")
_FIRST_OF_TILE = np.searchsorted(TILE[_BY_TILE], np.arange(JOKER))


def take(tactics: Tactics, observations: Observations, masks: Masks) -> Actions:
    """Win with the trump; else take a discard that is a joker or adds to the best play; else draw.

    A tile that is taken stays in the rack, so two players cannot trade discards for ever.
    """
    actions = np.where(masks[:, rk.Action.TAKE_TRUMP], rk.Action.TAKE_TRUMP, rk.Action.DRAW)
    rows = np.flatnonzero((masks[:, rk.Action.TAKE_DISCARD] > 0) & (actions == rk.Action.DRAW))
    if rows.size:
        offer = tactics.counts(observations[rows], "discard")
        without = tactics.free_to_meld(observations[rows])
        plays = tactics.analyst.best_plays(
            np.concatenate([without, tactics.adding(without, "rack", offer)])
        )
        before, after = plays.sum(axis=1).reshape(2, -1)
        actions[rows[(after > before) | (offer[:, JOKER] > 0)]] = rk.Action.TAKE_DISCARD
    return actions


def discard(tactics: Tactics, observations: Observations, masks: Masks) -> Actions:
    """Of the tiles outside the best play, discard the one that is least likely to be melded.

    Ties go to the highest tile. On the game's last turn only a tile's value matters.
    """
    melded = tactics.analyst.best_plays(tactics.free_to_meld(observations))
    spare = tactics.counts(observations, "rack") - melded
    worth = np.full(spare.shape, 1000)
    worth[:, :JOKER] = _outs(spare, tactics.counts(observations, "unseen"))
    worth[spare == 0] = 2000
    worth[tactics.layout.view(observations).pool_size == 0] = 0
    legal = masks[:, rk.Action.DISCARD : rk.Action.DISCARD + KINDS]
    order = np.where(legal, worth * (VALUES.max() + 1) - VALUES, np.inf)
    return np.asarray(rk.Action.DISCARD + order.argmin(axis=1))


def _outs(spare: Counts, unseen: Counts) -> Counts:
    """For each numbered tile, the unseen tiles that would meld it with another spare one."""
    held = (spare > 0).astype(np.int64)
    outs = held[:, LEFT] * unseen[:, RIGHT] + held[:, RIGHT] * unseen[:, LEFT]
    by_tile = np.add.reduceat(outs[:, _BY_TILE], _FIRST_OF_TILE, axis=1)
    return np.where(spare[:, :JOKER] > 1, 0, by_tile)  # The other copy keeps those outs.

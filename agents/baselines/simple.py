"""The baselines that do not look ahead. Their behaviour is fixed: results are published on it."""

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations
from agents.baselines.tactics import (
    JOKER,
    KINDS,
    STOP,
    VALUES,
    Counts,
    Tactics,
    can_stop,
    highest,
    pairs,
    short_play,
)


class Random(Agent):
    """Samples uniformly from the legal actions."""

    name = "random"

    def act(self, observations: Observations, action_masks: Masks) -> Actions:
        _, action_masks = self.checked(observations, action_masks)
        cumulative = np.cumsum(action_masks, axis=1, dtype=np.int8)
        chosen = self.rng.random(len(action_masks)) * cumulative[:, -1]
        return np.asarray((cumulative > chosen[:, None]).argmax(axis=1))


class Scripted(Agent):
    """Goes out when it can, takes and discards by fixed rules, and leaves the picks to `pick`."""

    def __init__(self, rules: rk.Rules | str = "sabra", seed: int = 0) -> None:
        super().__init__(rules, seed)
        self.tactics = Tactics(self.rules)

    @abstractmethod
    def pick(self, observations: Observations, masks: Masks) -> Actions:
        """The next tile to pick, or STOP. Every row has a playable tile and cannot go out."""

    def take(self, observations: Observations, masks: Masks) -> Actions:
        """Win with the trump; else take a discard that is a joker or that it wants; else draw.

        A tile that is taken stays in the rack, so two players cannot trade discards for ever.
        """
        actions = np.where(masks[:, rk.Action.TAKE_TRUMP], rk.Action.TAKE_TRUMP, rk.Action.DRAW)
        rows = np.flatnonzero((masks[:, rk.Action.TAKE_DISCARD] > 0) & (actions == rk.Action.DRAW))
        offer = self.tactics.counts(observations[rows], "discard")
        is_wanted = self._wants(observations[rows], offer) | (offer[:, JOKER] > 0)
        actions[rows[is_wanted]] = rk.Action.TAKE_DISCARD
        return actions

    def _wants(self, observations: Observations, offer: Counts) -> NDArray[np.bool_]:
        """Whether the discard on offer makes the largest play larger."""
        without = self.tactics.free_to_meld(observations)
        before = self.tactics.analyst.best_plays(without)
        after = self.tactics.analyst.best_plays(self.tactics.adding(without, "rack", offer))
        return np.asarray(after.sum(axis=1) > before.sum(axis=1))

    def discard(self, observations: Observations, masks: Masks) -> Actions:
        """Of the tiles outside the best play, discard the one that is least likely to be melded.

        Ties go to the highest tile. On the game's last turn only a tile's value matters.
        """
        view = self.layout.view(observations)
        melded = self.tactics.analyst.best_plays(self.tactics.free_to_meld(observations))
        spare = view.counts("rack") - melded
        # A tile is worth its outs, unless a second copy would keep them.
        worth = np.where(spare > 1, 0, pairs(spare > 0, view.counts("unseen")))
        worth[:, JOKER] = 1000
        worth[spare == 0] = 2000
        worth[view.pool_size == 0] = 0
        order = np.where(masks[:, rk.Action.DISCARD :], worth * (VALUES.max() + 1) - VALUES, np.inf)
        return np.asarray(rk.Action.DISCARD + order.argmin(axis=1))

    def act(self, observations: Observations, action_masks: Masks) -> Actions:
        observations, masks = self.checked(observations, action_masks)
        actions = np.where(masks.sum(axis=1) > 1, STOP, masks.argmax(axis=1))
        actions[masks[:, rk.Action.GO_OUT] > 0] = rk.Action.GO_OUT
        if (rows := np.flatnonzero((actions == STOP) & masks[:, :KINDS].any(axis=1))).size:
            actions[rows] = self.pick(observations[rows], masks[rows])
        if not self.rules.discards:
            end = np.where(masks[:, rk.Action.END_TURN], rk.Action.END_TURN, rk.Action.DRAW)
            return np.where(actions == STOP, end, actions)
        taking = self.layout.view(observations).must_take > 0
        if (rows := np.flatnonzero((actions == STOP) & taking)).size:
            actions[rows] = self.take(observations[rows], masks[rows])
        actions[(actions == STOP) & (masks[:, rk.Action.END_TURN] > 0)] = rk.Action.END_TURN
        if (rows := np.flatnonzero(actions == STOP)).size:
            actions[rows] = self.discard(observations[rows], masks[rows])
        return actions


class Greedy(Scripted):
    """Lays as many tiles as it can, every turn."""

    name = "greedy"

    def pick(self, observations: Observations, masks: Masks) -> Actions:
        return self.tactics.towards_best(observations)


class JokerSaver(Scripted):
    """Plays like `greedy`, but lays a joker only to go out or when it cannot open without one."""

    name = "joker-saver"

    def pick(self, observations: Observations, masks: Masks) -> Actions:
        analyst, view = self.tactics.analyst, self.layout.view(observations)
        plays = np.zeros((len(observations), KINDS), np.int8)
        if (rows := np.flatnonzero(view.counts("picks")[:, JOKER] == 0)).size:
            plays[rows] = analyst.best_plays(observations[rows], jokers=False)
        must_lay = (view.opened[:, 0] == 0) | (view.picks_jokers > 0) | ~can_stop(masks)
        if (rows := np.flatnonzero(must_lay & ~plays.any(axis=1))).size:
            plays[rows] = analyst.best_plays(observations[rows])
        return self.tactics.towards(observations, plays)


class Hoarder(Scripted):
    """Opens with few tiles, then draws until it can go out. On an empty pool it is `greedy`."""

    name = "hoarder"

    def pick(self, observations: Observations, masks: Masks) -> Actions:
        view = self.layout.view(observations)
        opens = (view.opened[:, 0] == 0) & ~view.counts("picks").any(axis=1)
        picks = np.where(opens, highest(masks), short_play(observations, masks))
        if (rows := np.flatnonzero(view.pool_size == 0)).size:
            picks[rows] = self.tactics.towards_best(observations[rows])
        return picks

"""Determinizations: full game states that are sampled to fit one player's observation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Observations
from agents.baselines.tactics import KINDS, ONE_TILE, Counts, Tactics

Beliefs = NDArray[np.floating[Any]]
"""`[n, places, 53]`: how likely an unseen copy is to be in the pool, and with each rival."""

_TRIES = 8  # of rejection sampling
_EPSILON = 1e-6


def determinize(
    rules: rk.Rules,
    observations: Observations,
    rows: NDArray[np.intp],
    seed: int,
    beliefs: Beliefs | None = None,
) -> NDArray[Any]:
    """A state for each of these rows. If possible, it is consistent with the last player's turn."""
    env, rng = rk.BatchEnv(1, rules), np.random.default_rng(seed)

    def sample(rows: NDArray[np.intp], attempt: int) -> NDArray[Any]:
        seen = observations[rows]
        held = None if beliefs is None else _sample_racks(env.layout.view(seen), beliefs[rows], rng)
        return env.sample_states(seen, seed + attempt, held)

    states, rejected = sample(rows, 0), np.arange(len(rows))
    for attempt in range(1, 1 if rules.discards else _TRIES):
        rejected = rejected[
            _is_inconsistent(rules, observations[rows[rejected]], states[rejected], rng)
        ]
        if not rejected.size:
            break
        states[rejected] = sample(rows[rejected], attempt)
    return states


def _sample_racks(view: rk.View, beliefs: Beliefs, rng: np.random.Generator) -> Counts:
    """Each rival's unseen tiles, by Pareto sampling (Rosén 1997), which matches the beliefs."""
    unseen = view.counts("unseen")
    is_left = np.concatenate([unseen > 0, unseen > 1], axis=1)  # a column for each copy
    known = view.counts("taken").sum(axis=2) if hasattr(view, "taken") else 0
    sizes = view.rack_size - known
    held = np.zeros((len(unseen), beliefs.shape[1] - 1, KINDS), np.int8)
    for rival in range(beliefs.shape[1] - 1, 0, -1):
        odds = (beliefs[:, rival] + _EPSILON) / (beliefs[:, :rival].sum(axis=1) + _EPSILON)
        keys = np.tile(np.log(odds), 2) + rng.logistic(size=is_left.shape)
        ranks = np.where(is_left, -keys, np.inf).argsort(axis=1).argsort(axis=1)
        is_held = ranks < sizes[:, rival, None]
        held[:, rival - 1] = is_held.reshape(-1, 2, KINDS).sum(axis=1)
        is_left &= ~is_held
    return held


def _is_inconsistent(
    rules: rk.Rules, observations: Observations, states: NDArray[Any], rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Whether the last player could have gone out and laid less, or had to play and drew."""
    tactics = Tactics(rules)
    view = tactics.layout.view(observations)
    last = view.seated.sum(axis=1) - 1
    size, laid, drawn = (
        field[np.arange(len(last)), last]
        for field in (view.rack_size, view.last_laid, view.last_drawn)
    )
    was_stuck = (size > (rules.limit_in_force or np.inf)) & (drawn == 1) & (laid == 0)
    found = np.zeros(len(states), np.bool_)
    is_same_table = view.just_opened == 0
    if (rows := np.flatnonzero((was_stuck | (laid > 0)) & is_same_table)).size:
        env = rk.BatchEnv(len(rows), rules, auto_reset=False)
        env.set_states(states[rows])
        theirs = env.observe(last[rows])
        masks = tactics.analyst.action_masks(theirs)
        found[rows] = masks[:, rk.Action.GO_OUT] > 0
        stuck = was_stuck[rows]
        found[rows[stuck]] = _had_a_play(tactics, theirs[stuck], masks[stuck, :KINDS], rng)
    return found


def _had_a_play(
    tactics: Tactics, observations: Observations, playable: Counts, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Whether it could play before its draw. A random playable tile stands for the drawn one."""
    drawn = ONE_TILE[(playable * rng.random(playable.shape)).argmax(axis=1)] * playable
    masks = tactics.analyst.action_masks(tactics.adding(observations, "rack", -drawn))
    return np.asarray(masks[:, :KINDS].any(axis=1))

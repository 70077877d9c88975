"""Plays planned turns out to the end, in games sampled to fit an observation."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Agent, Observations, Policy
from agents.baselines.planner import Plan
from agents.baselines.tactics import UNDECIDED, automatic_actions
from agents.search.worlds import sample_worlds

SCORE_WEIGHT = 1e-4
"""Small enough that a point of score only ever settles a tie in wins."""
_UNPLANNED = -1


class Rollouts:
    """`policy` plays every seat. Worlds follow the beliefs of `believer`, if it has any."""

    def __init__(self, policy: Agent, believer: Agent | None = None) -> None:
        self.policy, self.believer, self.rng = policy, believer, np.random.default_rng(0)

    def __call__(
        self,
        observations: Observations,
        plans: Sequence[Sequence[Plan]],
        budget: int,
        turns: int,
        estimate: bool = False,
    ) -> list[NDArray[np.float64]]:
        """What each plan earns the mover in each world, as `[plans, worlds]` for each observation.

        An observation's plans share its budget evenly and all meet the same worlds, so luck cancels
        between them. A game earns the mover's reward, plus a trace of the score. One still going
        after `turns` turns earns NaN, or with `estimate` what the policy thinks it is worth:
        nothing, unless it has a value.
        """
        if not plans:
            return []
        counts = np.array([len(own) for own in plans])
        worlds = budget // counts
        seats = self.policy.layout.view(observations).seated.sum(axis=1).max()
        rules = rk.Rules.of(self.policy.rules, players=int(seats))
        sampled = self._worlds(rules, observations, np.repeat(np.arange(len(plans)), worlds))
        blocks = np.split(np.arange(len(sampled)), np.cumsum(worlds)[:-1])
        states = sampled[np.concatenate([*map(np.tile, blocks, counts)])]
        scripts = _padded([plan for own in plans for plan in own])
        scripts = np.repeat(scripts, np.repeat(worlds, counts), axis=0)
        earned = _run(self.policy, rules, states, scripts, turns, estimate)
        parts = np.split(earned, np.cumsum(counts * worlds)[:-1])
        return [part.reshape(count, -1) for part, count in zip(parts, counts, strict=True)]

    def _worlds(
        self, rules: rk.Rules, observations: Observations, rows: NDArray[np.intp]
    ) -> NDArray[Any]:
        chances = None
        if rack_chances := getattr(self.believer, "rack_chances", None):
            chances = rack_chances(observations, rk.Analyst(rules).action_masks(observations))
        seed = int(self.rng.integers(2**32))
        return sample_worlds(rules, observations, rows, seed, chances)


def _ask(
    policy: Any,
    step: rk.Step,
    rows: NDArray[np.intp],
    games: NDArray[np.int64],
    is_new: bool = True,
) -> Any:
    """A policy with a memory is told whose rows these are, unless it has seen them."""
    seen: list[Any] = [step.observation[rows], step.action_mask[rows]]
    if policy.needs_context and is_new:
        seen.append(rk.Context(games[rows], step.player[rows], np.zeros(len(rows), np.bool_)))
    return policy.act(*seen)


def _worth(
    policy: Any, env: rk.BatchEnv, step: rk.Step, rows: NDArray[np.intp]
) -> NDArray[np.float64]:
    """What these unfinished games are worth to seat 0, which is to move."""
    if not isinstance(policy, Policy):
        return np.zeros(len(rows))
    observations, masks = step.observation[rows], step.action_mask[rows]
    if imagined_values := getattr(policy, "imagined_values", None):
        values = imagined_values(observations, masks, env.state()[rows])
    else:
        _, values = policy.explain(observations, masks)
    return np.asarray(values)


def _can_be_valued(step: rk.Step) -> NDArray[np.bool_]:
    """At seat 0's choices. Even in a duel, the two seats' learned values do not sum to zero."""
    has_choice = automatic_actions(step.action_mask) == UNDECIDED
    return np.asarray(has_choice & (step.player == 0))


def _padded(plans: Sequence[Plan]) -> NDArray[np.int64]:
    scripts = np.full((len(plans), max(map(len, plans)) + 1), _UNPLANNED)
    for script, plan in zip(scripts, plans, strict=True):
        script[: len(plan)] = plan
    return scripts


def _run(
    policy: Any,
    rules: rk.Rules,
    states: NDArray[Any],
    scripts: NDArray[np.int64],
    turns: int,
    estimate: bool,
) -> NDArray[np.float64]:
    earned = np.full(len(states), np.nan)
    games = np.arange(len(states))
    reward = policy.values_in if isinstance(policy, Policy) else "win"
    new_batch = partial(rk.BatchEnv, rules=rules, reward=reward, auto_reset=False)
    env = new_batch(len(states))
    step = env.set_states(states)
    if policy.needs_context:  # The mover keeps its memory, and the others' pasts are unknown.
        policy = policy.branch(step.observation)
    last_turn = step.turns + turns
    for time in itertools.count():
        going = ~step.done & np.isnan(earned[games])
        live = going & (step.turns < last_turn[games])
        if estimate and isinstance(policy, Policy):
            live |= going & ~_can_be_valued(step)
        stopped = np.flatnonzero(going & ~live)
        if estimate and stopped.size:
            if policy.needs_context:
                _ask(policy, step, stopped, games)
            earned[games[stopped]] = _worth(policy, env, step, stopped)
        if not live.any():
            break
        if live.mean() < 0.5:  # Idle games still cost an observation at every step.
            states, games = env.get_states()[live], games[live]
            env = new_batch(len(games))
            step, live = env.set_states(states), live[live]
        actions = scripts[games, min(time, scripts.shape[1] - 1)]
        if (rows := np.flatnonzero(live & (actions == _UNPLANNED))).size:
            actions[rows] = _ask(policy, step, rows, games, is_new=time > 0)
        step = env.step(actions[live], where=np.flatnonzero(live))
        # The mover sits in seat 0 of a sampled game.
        ended = step.ended
        earned[games[ended]] = step.rewards[ended, 0] + SCORE_WEIGHT * step.scores[ended, 0]
    return earned

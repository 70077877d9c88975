"""Plays planned turns out to the end, in games sampled to fit an observation."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Agent, Observations, Policy
from agents.planner import Plan

SCORE_WEIGHT = 1e-4
"""Small enough that a point of score only ever settles a tie in wins."""
_UNPLANNED = -1
_TRIES = 8
"""How many worlds are drawn in search of one that fits what the last player did."""


def play_out(
    policy: Agent,
    observations: Observations,
    plans: Sequence[Sequence[Plan]],
    worlds: Sequence[int],
    seed: int,
    turns: int,
    estimate: bool = False,
) -> list[NDArray[np.float64]]:
    """What each plan earns the mover in each world, as `[plans, worlds]` for each observation.

    An observation's plans all meet the same worlds, so luck cancels between them. After a plan,
    `policy` plays every seat. A game earns the mover's reward, plus a trace of the
    score. One still going after `turns` turns earns NaN, or with `estimate` what `policy` thinks
    it is worth: nothing, unless it has a value.
    """
    seats = policy.layout.view(observations).seated.sum(axis=1).max()
    rules = rk.Rules.of(policy.rules, players=int(seats))
    sampled = sample_worlds(rules, np.repeat(observations, worlds, axis=0), seed)
    firsts = np.cumsum([0, *worlds])
    world_of_game = np.concatenate(
        [np.tile(np.arange(firsts[i], firsts[i + 1]), len(own)) for i, own in enumerate(plans)]
    )
    scripts = _padded([plan for own in plans for plan in own])
    scripts = np.repeat(scripts, np.repeat(worlds, [len(own) for own in plans]), axis=0)
    earned = _run(policy, rules, sampled[world_of_game], scripts, turns, estimate)
    ends = np.cumsum([len(own) * count for own, count in zip(plans, worlds, strict=True)])
    return [
        part.reshape(-1, n) for part, n in zip(np.split(earned, ends[:-1]), worlds, strict=True)
    ]


def sample_worlds(rules: rk.Rules, observations: Observations, seed: int) -> NDArray[Any]:
    """A game for each observation, where possible not one that the last player would have won.

    A player who has just laid tiles and could still lay the rest could have gone out at once.
    """
    env, analyst = rk.BatchEnv(1, rules), rk.Analyst(rules)
    states = env.sample_states(observations, seed)
    view = env.layout.view(observations)
    last = view.seated.sum(axis=1) - 1
    rows = np.flatnonzero(view.last_laid[np.arange(len(last)), last])
    for attempt in range(1, 1 if rules.discards else _TRIES):
        if not rows.size:
            break
        env = rk.BatchEnv(len(rows), rules, auto_reset=False)
        env.set_states(states[rows])
        rows = rows[analyst.action_masks(env.observe(last[rows]))[:, rk.Action.GO_OUT] > 0]
        states[rows] = env.sample_states(observations[rows], seed + attempt)
    return states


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


def _worth(policy: Agent, step: rk.Step, rows: NDArray[np.intp]) -> NDArray[np.float64]:
    """What these unfinished games are worth to seat 0, by the value of the seat to move."""
    if not isinstance(policy, Policy):
        return np.zeros(len(rows))
    observations, masks = step.observation[rows], step.action_mask[rows]
    values = np.where(masks[:, rk.Action.GO_OUT], 1.0, policy.explain(observations, masks)[1])
    others = policy.layout.view(observations).seated.sum(axis=1) - 1
    return np.where(step.player[rows] == 0, values, -values / others)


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
    env = rk.BatchEnv(len(states), rules, auto_reset=False)
    step = env.set_states(states)
    if policy.needs_context:  # The mover keeps its memory, and the others' pasts are unknown.
        policy = policy.branch(step.observation)
    last_turn = step.turns + turns
    for time in itertools.count():
        live = ~step.done & (step.turns < last_turn[games])
        stopped = np.flatnonzero(~step.done & ~live & np.isnan(earned[games]))
        if estimate and stopped.size:
            if policy.needs_context:
                _ask(policy, step, stopped, games)
            earned[games[stopped]] = _worth(policy, step, stopped)
        if not live.any():
            break
        if live.mean() < 0.5:  # Idle games still cost an observation at every step.
            states, games = env.get_states()[live], games[live]
            env = rk.BatchEnv(len(games), rules, auto_reset=False)
            step, live = env.set_states(states), live[live]
        actions = scripts[games, min(time, scripts.shape[1] - 1)]
        if (rows := np.flatnonzero(live & (actions == _UNPLANNED))).size:
            actions[rows] = _ask(policy, step, rows, games, is_new=time > 0)
        step = env.step(actions[live], where=np.flatnonzero(live))
        # The mover sits in seat 0 of a sampled game.
        ended = step.ended
        earned[games[ended]] = step.rewards[ended, 0] + SCORE_WEIGHT * step.scores[ended, 0]
    return earned

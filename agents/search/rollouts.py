"""Rollouts of planned turns, in determinizations of an observation."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Actions, Agent, Observations, Policy
from agents.baselines.planner import Plan
from agents.baselines.tactics import UNDECIDED, automatic_actions
from agents.search.determinization import determinize

Returns = list[NDArray[np.float64]]

SCORE_WEIGHT = 1e-4  # so small that the score only breaks ties in wins
UNPLANNED = -1


class Rollouts:
    """`policy` plays every seat. Determinizations follow the beliefs of `predictor`, if any."""

    def __init__(self, policy: Agent, predictor: Agent | None = None) -> None:
        self.policy, self.predictor, self.rng = policy, predictor, np.random.default_rng(0)

    def __call__(
        self,
        observations: Observations,
        plans: Sequence[Sequence[Plan]],
        budget: int,
        turns: int,
        bootstrap: bool = False,
    ) -> Returns:
        """The mover's returns, as `[plans, determinizations]` for each observation.

        An observation's plans share its budget evenly. They all use the same determinizations, so
        that luck cancels between them. A game that is unfinished after `turns` turns returns NaN.
        With `bootstrap` it returns the policy's value instead, or 0 if the policy has none.
        """
        if not plans:
            return []
        counts = np.array([len(own) for own in plans])
        samples = budget // counts
        sampled = self.worlds(observations, np.repeat(np.arange(len(plans)), samples))
        blocks = np.split(np.arange(len(sampled)), np.cumsum(samples)[:-1])
        states = sampled[np.concatenate([*map(np.tile, blocks, counts)])]
        flat = [(*plan, UNPLANNED) for own in plans for plan in own]
        scripts = np.array([*itertools.zip_longest(*flat, fillvalue=UNPLANNED)]).T
        scripts = np.repeat(scripts, np.repeat(samples, counts), axis=0)
        rules = self._rules_of(observations)
        returns = roll_out(self.policy, rules, states, scripts, turns, bootstrap)
        parts = np.split(returns, np.cumsum(counts * samples)[:-1])
        return [part.reshape(count, -1) for part, count in zip(parts, counts, strict=True)]

    def worlds(self, observations: Observations, rows: Actions) -> NDArray[Any]:
        """A determinization for each of these rows."""
        rules, beliefs = self._rules_of(observations), None
        if isinstance(self.predictor, Policy):
            masks = rk.Analyst(rules).action_masks(observations)
            beliefs = self.predictor.rack_chances(observations, masks)
        return determinize(rules, observations, rows, int(self.rng.integers(2**32)), beliefs)

    def _rules_of(self, observations: Observations) -> rk.Rules:
        seats = self.policy.layout.view(observations).seated.sum(axis=1).max()
        return rk.Rules.of(self.policy.rules, players=int(seats))


def _act(policy: Any, step: rk.Step, rows: Actions, games: Actions, is_new: bool = True) -> Any:
    """A recurrent policy also gets the context, unless it has already seen these observations."""
    seen: list[Any] = [step.observation[rows], step.action_mask[rows]]
    if policy.needs_context and is_new:
        seen.append(rk.Context(games[rows], step.player[rows], np.zeros(len(rows), np.bool_)))
    return policy.act(*seen)


def _values(policy: Any, env: rk.BatchEnv, step: rk.Step, rows: Actions, games: Actions) -> Any:
    if not isinstance(policy, Policy):
        return 0
    if policy.needs_context:
        _act(policy, step, rows, games)
    return policy.state_values(step.observation[rows], step.action_mask[rows], env.state()[rows])


def _can_be_valued(step: rk.Step) -> NDArray[np.bool_]:
    """Only at seat 0's choices, since even two seats' learned values do not sum to zero."""
    has_choice = automatic_actions(step.action_mask) == UNDECIDED
    return np.asarray(has_choice & (step.player == 0))


def roll_out(
    policy: Any,
    rules: rk.Rules,
    states: NDArray[Any],
    scripts: NDArray[np.int64],
    turns: int,
    bootstrap: bool,
) -> NDArray[np.float64]:
    """Seat 0's return in each state. Its row of `scripts` is played first, up to UNPLANNED."""
    returns = np.full(len(states), np.nan)
    games = np.arange(len(states))
    has_values = isinstance(policy, Policy)
    reward = policy.values_in if has_values else "win"
    tie_break = SCORE_WEIGHT if reward == "win" else 0
    new_batch = partial(rk.BatchEnv, rules=rules, reward=reward, auto_reset=False)
    env = new_batch(len(states))
    step = env.set_states(states)
    if policy.needs_context:  # The mover keeps its memory. The others' histories are unknown.
        policy = policy.branch(step.observation)
    last_turn = step.turns + turns
    for time in itertools.count():
        goes_on = step.turns < last_turn[games]
        if bootstrap and has_values:
            goes_on |= ~_can_be_valued(step)
        live = goes_on & ~step.done
        # Idle games still cost an observation at every step, and a call for values is costly too.
        if live.mean() < 0.5:
            if bootstrap and (stopped := np.flatnonzero(~live & ~step.done)).size:
                returns[games[stopped]] = _values(policy, env, step, stopped, games)
            if not live.any():
                break
            states, games = env.get_states()[live], games[live]
            env = new_batch(len(games))
            step, live = env.set_states(states), live[live]
        actions = scripts[games, min(time, scripts.shape[1] - 1)]
        if (rows := np.flatnonzero(live & (actions == UNPLANNED))).size:
            actions[rows] = _act(policy, step, rows, games, is_new=time > 0)
        step = env.step(actions[live], where=np.flatnonzero(live))
        # The mover sits in seat 0 of a sampled game.
        ended = step.ended
        returns[games[ended]] = step.rewards[ended, 0] + tie_break * step.scores[ended, 0]
    return returns

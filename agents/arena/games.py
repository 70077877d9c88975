"""Plays a batch of deals to the end, and stops at an agent's first error."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.arena.protocol import agent_seed
from agents.base import Agent, reseed


class Games(NamedTuple):
    """Finished games, one row each."""

    seeds: NDArray[np.int64]
    scores: NDArray[np.float64]  # by absolute seat
    turns: NDArray[np.int64]
    endings: NDArray[np.int64]
    actions: NDArray[np.object_]  # as `bytes`. With the seed, they are enough to replay the game.

    def select(self, rows: NDArray[np.int64]) -> "Games":
        return Games._make(column[rows] for column in self)

    @staticmethod
    def join(parts: Sequence["Games"]) -> "Games":
        return Games._make(np.concatenate(columns) for columns in zip(*parts, strict=True))


def play(
    seated: Sequence[Agent],
    rules: rk.Rules,
    seeds: NDArray[Any],
    on_finished: Callable[[int], object] = lambda games: None,
) -> Games:
    """Play each deal once, with a fresh copy of `seated[i]` in seat i."""
    players = [_fresh_copy(agent, agent_seed(seeds[0], seat)) for seat, agent in enumerate(seated)]
    env = rk.BatchEnv(len(seeds), rules, auto_reset=False)
    step = env.reset(seeds=seeds)
    scores = np.zeros((len(seeds), rules.players))
    turns, endings, lengths = np.zeros((3, len(seeds)), np.int64)
    seating = rk.Seating(dict(enumerate(players)), np.indices(scores.shape)[1])
    log: list[NDArray[np.uint8]] = []
    while not step.done.all():
        try:
            actions = seating.act(step.player, step.observation, step.action_mask, ~step.done)
        except rk.AgentError as error:
            moves = [int(earlier[error.game]) for earlier in log]
            names = [agent.name for agent in seated]
            error.record = rk.Record.from_actions(rules, int(seeds[error.game]), moves, names)
            raise
        actions[step.done] = 0  # which a finished game ignores
        log.append(actions.astype(np.uint8))
        step = env.step(actions)
        ended = step.ended
        scores[ended], turns[ended] = step.scores[ended], step.turns[ended]
        endings[ended], lengths[ended] = step.ending[ended], len(log)
        on_finished(len(ended))
    played = [row[:n].tobytes() for row, n in zip(np.stack(log, axis=1), lengths, strict=True)]
    return Games(seeds, scores, turns, endings, np.array(played, object))


def _fresh_copy(agent: Agent, seed: int) -> Agent:
    try:
        player = copy.deepcopy(agent)
    except (Exception, SystemExit) as error:
        raise rk.AgentError(f"{agent.name} cannot be copied with copy.deepcopy: {error}") from error
    reseed(player, seed)
    return player

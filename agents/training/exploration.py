"""Exploration that lasts for many turns, which no single sampled action can give."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import rummikub_env as rk
from agents.base import Masks
from agents.baselines.tactics import KINDS
from agents.training.decisions import Indices


@dataclass(frozen=True)
class LateStarts:
    """Restarts a `share` of the new games as if all had drawn until 1 to `pool` tiles were left."""

    share: float
    pool: int

    def __call__(
        self, env: rk.BatchEnv, games: Indices, rng: np.random.Generator
    ) -> rk.Step | None:
        games = games[rng.random(len(games)) < self.share]
        positions = [self._position(env.rules, seats, rng) for seats in env.players[games].tolist()]
        return env.reset(positions=positions, where=games) if positions else None

    def _position(self, rules: rk.Rules, players: int, rng: np.random.Generator) -> dict[str, Any]:
        spare = len(rules.tiles) - players * rules.rack_size
        drawn = spare - int(rng.integers(min(self.pool, spare)) + 1)
        mover = int(rng.integers(players))
        draws = [(drawn + (seat - mover) % players) // players for seat in range(players)]
        return {
            "racks": [rules.rack_size + count for count in draws],
            # An opening that laid nothing would teach the value that to open costs nothing.
            "opened": False,
            "player": mover,
        }


@dataclass(frozen=True)
class Hurry:
    """In a `share` of the games, a seat must play if it can once the pool is down to a set size.

    Self-play settles on one moment to stop drawing, and then fails against any other. So the
    games' sizes are spread from 2 to `pool`. The last tile may always be drawn.
    """

    share: float
    pool: int

    def __call__(self, env: rk.BatchEnv, step: rk.Step) -> Masks:
        sizes, hurried = np.zeros(env.num_games), round(self.share * env.num_games)
        sizes[:hurried] = np.linspace(2, self.pool + 1, hurried, endpoint=False).astype(int)
        pool, masks = env.layout.view(step.observation).pool_size, step.action_mask.copy()
        must_play = (pool > 1) & (pool <= sizes) & masks[:, :KINDS].any(axis=1)
        masks[must_play, rk.Action.DRAW] = 0
        # Below that size it lays all that it can, which in a duel would only give the game away.
        masks[must_play & (pool < sizes) & (env.players > 2), rk.Action.END_TURN] = 0
        return masks

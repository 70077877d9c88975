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
    games' sizes are spread up to `pool`, from a tile for each seat, where a draw may be its last.
    """

    share: float
    pool: int

    def __call__(self, env: rk.BatchEnv, step: rk.Step) -> Masks:
        hurried, seats = round(self.share * env.num_games), env.players
        games, choices = np.arange(env.num_games), np.maximum(self.pool + 1 - seats, 1)
        sizes = seats + games * choices // max(hurried, 1)
        pool, masks = env.layout.view(step.observation).pool_size, step.action_mask.copy()
        must_play = (games < hurried) & (pool <= sizes) & masks[:, :KINDS].any(axis=1)
        # Below that size it lays all that it can. In a duel that would give the game away, and so
        # might a play in place of the last draw.
        masks[must_play & (pool < sizes) & (seats > 2), rk.Action.END_TURN] = 0
        masks[must_play & ((pool > 1) | (seats > 2)), rk.Action.DRAW] = 0
        return masks

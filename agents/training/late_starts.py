"""Games that begin as if everyone had drawn until the pool was nearly gone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import rummikub_env as rk
from agents.training.decisions import Indices


@dataclass(frozen=True)
class LateStarts:
    """Restarts a `share` of the new games with 1 to `pool` tiles in the pool."""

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

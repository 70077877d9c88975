"""Who sits where: the learner, snapshots of its past, and named agents."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

import rummikub_env as rk
from agents.base import reseed
from agents.loading import own_copy
from agents.networks.protocols import Recurrent
from agents.training.decisions import Indices
from rummikub_env.support.seeds import FIRST_RESERVED

SELF, POOL = "self", "pool"  # the two opponents that are not named agents
# A seat's occupant is a number: the learner, the named agents, the pool's slots, and then the
# retired snapshots, which have left the pool and only finish their games.
LEARNER = 0
_ANY_SNAPSHOT = -1
_SMOOTHING = 0.01  # one game's weight in the running record against a snapshot
_FLOOR = 0.01  # keeps beaten snapshots in play, so that forgetting is noticed


class League:
    """Whom a learner meets. It always holds seat 0, and the deal picks who starts.

    Args:
        opponents: Weights for "self", for "pool" (its snapshots), and for what `agents.load` takes.
        mixed_tables: Draw an opponent for each seat, and not one for all.
        pool_size, snapshot_every: How many snapshots are kept, and the collections between two.
    """

    def __init__(
        self,
        opponents: Mapping[Any, float],
        rules: rk.Rules,
        mixed_tables: bool = False,
        pool_size: int = 8,
        snapshot_every: int = 20,
    ) -> None:
        weights = np.array([*opponents.values()] if isinstance(opponents, Mapping) else [], float)
        if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
            raise ValueError(
                f"opponents are weights such as {{'self': 2, 'greedy': 1}}, not {opponents!r:.80}"
            )
        mix = {name: opponents[name] for name in sorted(opponents, key=str) if opponents[name] > 0}
        names = [name for name in mix if name not in (SELF, POOL)]
        try:
            self.named = {
                number: own_copy(name, rules) for number, name in enumerate(names, LEARNER + 1)
            }
        except ValueError as error:
            raise ValueError(f"opponents: {error}") from error
        labels = [
            n if isinstance(n, str) else a.name
            for n, a in zip(names, self.named.values(), strict=True)
        ]
        self._labels = [SELF, *labels, POOL]
        self.first_snapshot = 1 + len(names)
        self.snapshots: list[nn.Module] = []
        self.retired: list[nn.Module] = []
        self.beaten = np.full(pool_size, 0.5)  # how often the learner outscores each
        self._seats, self._mixed_tables = rules.players, mixed_tables
        self._snapshot_every = snapshot_every
        self._kinds = [
            _ANY_SNAPSHOT if name == POOL else [SELF, *names].index(name) for name in mix
        ]
        self._shares = np.array(list(mix.values())) / sum(mix.values())
        self._snapshot_in_use = 0

    def needs_every_turn(self, network: nn.Module) -> bool:
        """Whether someone at the table has a memory, and so must be shown forced steps."""
        return isinstance(network, Recurrent) or any(
            a.needs_every_turn for a in self.named.values()
        )

    def label(self, occupant: int) -> str:
        return self._labels[min(occupant, self.first_snapshot)]

    def snapshot(self, occupant: int) -> nn.Module:
        return [*self.snapshots, *self.retired][occupant - self.first_snapshot]

    def begin_rollout(
        self, network: nn.Module, rollouts: int, occupants: Indices, rng: np.random.Generator
    ) -> None:
        """Reseed the agents, take a snapshot if one is due, and choose one for new games.

        One snapshot a rollout keeps few in play at a time, and so their batches large.
        `occupants` are those of the games in progress, and are renumbered in place.
        """
        for agent in self.named.values():
            reseed(agent, int(rng.integers(FIRST_RESERVED)))
        if _ANY_SNAPSHOT not in self._kinds:
            return
        taken, since = divmod(rollouts, self._snapshot_every)
        if since == 0:
            slot = taken % len(self.beaten)  # once the pool is full, the oldest goes
            self._retire(self.first_snapshot + slot, occupants)
            self.snapshots[slot : slot + 1] = [copy.deepcopy(network)]
            self.beaten[slot] = 0.5
        weights = (1 - self.beaten[: len(self.snapshots)]) ** 2 + _FLOOR
        self._snapshot_in_use = int(rng.choice(len(weights), p=weights / weights.sum()))

    def seat(self, players: NDArray[np.integer[Any]], rng: np.random.Generator) -> Indices:
        """Occupants, [games, seats], for new games of these sizes. Empty seats read LEARNER."""
        draws = (len(players), self._seats if self._mixed_tables else 1)
        drawn = rng.choice(self._kinds, draws, p=self._shares)
        drawn[drawn == _ANY_SNAPSHOT] = self.first_snapshot + self._snapshot_in_use
        seat = np.arange(self._seats)
        return np.where((seat > 0) & (seat < players[:, None]), drawn, LEARNER)

    def record(self, occupants: Indices, scores: NDArray[Any]) -> None:
        """Note how the learner fared against the snapshots in these finished games."""
        slots = occupants - self.first_snapshot
        for game, seat in np.argwhere((slots >= 0) & (slots < len(self.snapshots))):
            slot = slots[game, seat]
            outcome = (1 + np.sign(scores[game, 0] - scores[game, seat])) / 2
            self.beaten[slot] += _SMOOTHING * (outcome - self.beaten[slot])

    def _retire(self, leaving: int, occupants: Indices) -> None:
        """Let a snapshot finish its games outside the pool, and forget those that have."""
        first = self.first_snapshot + len(self.beaten)
        seats = (occupants == leaving) | (occupants >= first)
        playing, numbers = np.unique(occupants[seats], return_inverse=True)
        self.retired = [self.snapshot(occupant) for occupant in playing]
        occupants[seats] = first + numbers


def copies_with(network: nn.Module, weights: list[dict[str, Any]]) -> list[nn.Module]:
    copies = [copy.deepcopy(network) for _ in weights]
    for snapshot, stored in zip(copies, weights, strict=True):
        snapshot.load_state_dict(stored)
    return copies

"""The learner's decisions between two updates.

Seats act in no fixed order, so decisions are chained: each points to the next one that the same
seat made in the same game. A seat's latest decision is *open* until that next one or the end of
the game closes it. Open decisions are not trained on. Their values bootstrap the ones before
them, and they are carried into the next rollout, so every decision is trained on exactly once.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

NONE = -1
Columns = dict[str, NDArray[Any]]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Decisions:
    """A row for each decision, in the order made. The next collection overwrites the arrays.

    Attributes:
        closed: The rows to learn from.
        successors: The row of the seat's next decision in the game, or `NONE`.
        rewards: The seat's reward, on its last decision of a game.
        turns: Equal for decisions of one turn.
        statistics: Of the games that ended, to log.
    """

    closed: Indices
    successors: Indices
    rewards: NDArray[np.float32]
    turns: NDArray[np.int64]
    features: NDArray[Any]
    masks: NDArray[np.int8]
    actions: NDArray[np.int64]
    log_probs: NDArray[np.float32]
    values: NDArray[np.float32]
    statistics: dict[str, float]
    states: NDArray[np.int8] | None = None

    def tensors(
        self, rows: Indices, device: torch.device, **more: NDArray[Any]
    ) -> dict[str, torch.Tensor]:
        """These rows of what a loss reads, and of further columns of the caller's."""
        names = ("features", "masks", "actions", "log_probs", "states")
        columns = {name: getattr(self, name) for name in names} | more
        return {
            k: torch.from_numpy(v[rows]).to(device) for k, v in columns.items() if v is not None
        }


class Rollout:
    """Room for `batch_size` closed decisions from `games` games of up to `seats` seats."""

    def __init__(self, batch_size: int, games: int, seats: int) -> None:
        self.capacity = batch_size + 2 * games * seats  # the open ones, and the last step's surplus
        self.columns: Columns = {}
        self.size = 0
        self.open = np.full((games, seats), NONE)

    @property
    def closed(self) -> int:
        return self.size - int(np.count_nonzero(self.open != NONE))

    def add(self, games: Indices, seats: Indices, **columns: NDArray[Any]) -> None:
        """Record one decision in each of `games`. The columns include `values` and `turns`."""
        fresh = {"successors": np.full(len(games), NONE), "rewards": np.zeros(len(games), "f4")}
        rows = self._append(columns | fresh)
        earlier = self.open[games, seats]
        self.columns["successors"][earlier[earlier != NONE]] = rows[earlier != NONE]
        self.open[games, seats] = rows

    def end_games(self, games: Indices, rewards: NDArray[Any], cut_off: NDArray[np.bool_]) -> None:
        """Close each seat's last decision with its reward.

        A game that was cut off had a future, so there the seat's last value stands in for it.
        """
        game, seat = np.nonzero(self.open[games] != NONE)
        if len(game):
            rows = self.open[games[game], seat]
            self.columns["rewards"][rows] = np.where(
                cut_off[game], self.columns["values"][rows], rewards[game, seat]
            )
            self.open[games] = NONE

    def decisions(self, statistics: dict[str, float]) -> Decisions:
        columns = {name: column[: self.size] for name, column in self.columns.items()}
        closed = np.setdiff1d(np.arange(self.size), self.open)
        return Decisions(closed=closed, statistics=statistics, **columns)

    def carry_over(self) -> None:
        """Forget the closed decisions."""
        self.restore(self.open_decisions())

    def open_decisions(self) -> Columns:
        waiting = self.open != NONE
        columns = {name: column[self.open[waiting]] for name, column in self.columns.items()}
        return columns | {"waiting": waiting}

    def restore(self, open_decisions: Columns) -> None:
        """Start again from what `open_decisions` returned."""
        columns = dict(open_decisions)
        waiting = columns.pop("waiting")
        self.size = 0
        self.open[:] = NONE
        if columns:
            self.open[waiting] = self._append(columns)

    def _append(self, columns: Columns) -> Indices:
        start, stop = self.size, self.size + len(columns["values"])
        for name, column in columns.items():
            if name not in self.columns:
                self.columns[name] = np.empty((self.capacity, *column.shape[1:]), column.dtype)
            self.columns[name][start:stop] = column
        self.size = stop
        return np.arange(start, stop)

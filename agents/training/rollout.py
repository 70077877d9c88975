"""The learner's decisions between two updates, and their advantages.

Seats act in no fixed order, so decisions are chained: each points to the next one that the same
seat made in the same game. A seat's latest decision is *open* until that next one or the end of
the game closes it. Open decisions are not trained on. Their values bootstrap the ones before
them, and they are carried into the next rollout, so every decision is trained on exactly once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

NONE = -1
Columns = dict[str, NDArray[Any]]
Indices = NDArray[np.intp]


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

    def closed_rows(self) -> Indices:
        return np.setdiff1d(np.arange(self.size), self.open)

    def advantages(self, between_turns: float, within_turn: float) -> NDArray[np.float32]:
        """Generalised advantage estimates along each seat's chain, with no discount.

        The arguments are lambda for the two kinds of link. Open decisions get zero.
        """
        rewards, values, turns, successors = (
            self.columns[name][: self.size].tolist()
            for name in ("rewards", "values", "turns", "successors")
        )
        advantages = [0.0] * self.size
        for row in self.closed_rows()[::-1].tolist():
            advantages[row] = rewards[row] - values[row]
            if (successor := successors[row]) != NONE:
                trace = within_turn if turns[successor] == turns[row] else between_turns
                advantages[row] += values[successor] + trace * advantages[successor]
        return np.array(advantages, np.float32)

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

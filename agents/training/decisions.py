"""The learner's decisions between two updates.

Seats act in no fixed order, so decisions are chained: each points to the next one that the same
seat made in the same game. A seat's latest decision is *open* until that next one or the end of
the game closes it. Open decisions are not trained on. Their values bootstrap the ones before
them, and they are carried into the next rollout, so every decision is trained on exactly once.

With `all_seats`, a game has one chain through the decisions of all its seats, and `rewards` and
`values` have a column for each absolute seat.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

NONE = -1
Columns = dict[str, NDArray[Any]]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Decisions:
    """A row for each decision, each after its seat's last. The next collection overwrites them.

    Attributes:
        closed: The rows to learn from.
        games, seats: The slot in the batch, and the absolute seat.
        successors: The row of the seat's next decision in the game, or -1.
        rewards: What the seat was paid from this decision until its next.
        turns: Equal for decisions of one turn.
        log_probs, values: Of the action taken, and of the position, as they were then.
        inputs: What `outputs_of` reads: `features`, `masks`, and whatever else the network needs.
        statistics: Of the games that ended, to log.
        closed_per_rank: The mean number of closed rows, so that all ranks split theirs alike.
    """

    closed: Indices
    games: Indices
    seats: Indices
    successors: Indices
    rewards: NDArray[np.float32]
    turns: NDArray[np.int64]
    actions: NDArray[np.int64]
    log_probs: NDArray[np.float32]
    values: NDArray[np.float32]
    inputs: Columns
    statistics: dict[str, float]
    closed_per_rank: float

    @cached_property
    def returns(self) -> NDArray[np.float32]:
        """The seat's rewards from here to the end of the game, or NaN if that is still to come."""
        returns = np.full(self.rewards.shape, np.nan)
        for rows, linked in self.backwards():
            returns[rows] = self.rewards[rows]
            returns[linked] += returns[self.successors[linked]]
        return returns.astype(np.float32)

    def backwards(self) -> Iterator[tuple[Indices, Indices]]:
        """The closed rows in groups, each after its successors; and those that have a successor."""
        is_closed, is_linked = np.zeros(len(self.successors), bool), self.successors != NONE
        is_closed[self.closed] = True
        predecessors = np.full_like(self.successors, NONE)
        predecessors[self.successors[is_linked]] = np.flatnonzero(is_linked)
        rows = np.flatnonzero(~is_linked)
        while rows.size:
            yield rows[is_closed[rows]], rows[is_closed[rows] & is_linked[rows]]
            rows = predecessors[rows][predecessors[rows] != NONE]

    def tensors(
        self, rows: Indices, device: torch.device | str = "cpu", **more: NDArray[Any]
    ) -> dict[str, Tensor]:
        """These rows of the inputs, `actions`, `log_probs` and any columns of the caller's."""
        columns: Columns = {**self.inputs, "actions": self.actions, "log_probs": self.log_probs}
        for name, column in more.items():
            if len(column) != len(self.actions):
                raise ValueError(f"{name} needs an entry for every decision, the open ones too")
        columns |= more
        return {name: torch.from_numpy(column[rows]).to(device) for name, column in columns.items()}

    def minibatches(
        self, size: float, device: torch.device | str = "cpu", **more: NDArray[Any]
    ) -> Iterator[dict[str, Tensor]]:
        """The `tensors` of all closed rows, shuffled by torch, in equal parts of about `size`."""
        shuffled = self.closed[torch.randperm(len(self.closed)).numpy()]
        for rows in np.array_split(shuffled, max(1, round(self.closed_per_rank / size))):
            yield self.tensors(rows, device, **more)


_OWN_COLUMNS = Decisions.__annotations__.keys()


class Rollout:
    """Decisions as they are made. With `whole_games`, none is closed before its game is over."""

    def __init__(
        self, games: int, seats: int, whole_games: bool = False, all_seats: bool = False
    ) -> None:
        self.columns: Columns = {}
        self.size = 0
        self.latest = np.full((games, 1 if all_seats else seats), NONE)
        self._whole_games, self._all_seats = whole_games, all_seats
        self._begun_at = np.zeros(games, np.intp)  # the size when each slot's game began

    @property
    def closed(self) -> int:
        return self.size - len(self._open_rows())

    def add(self, games: Indices, seats: Indices, **columns: NDArray[Any]) -> None:
        """Record one decision in each of `games`."""
        fresh = {
            "successors": np.full(len(games), NONE),
            "rewards": np.zeros_like(columns["values"]),
        }
        rows = self._append(columns | fresh | {"games": games, "seats": seats.astype(np.intp)})
        earlier = self.latest[chains := self._chains(games, seats)]
        self.columns["successors"][earlier[earlier != NONE]] = rows[earlier != NONE]
        self.latest[chains] = rows

    def pay(self, rewards: NDArray[Any]) -> None:
        """Add a step's rewards, `[games, seats]`, to the latest decision of each chain."""
        paid = rewards.any(axis=1, keepdims=True) & (self.latest != NONE)
        if paid.any():
            self.columns["rewards"][self.latest[paid]] += rewards[
                paid[:, 0] if self._all_seats else paid
            ]

    def end_games(self, games: Indices, cut_off: NDArray[np.bool_]) -> None:
        """A game that was cut off had a future, so there the seat's last value stands in for it."""
        rows = self.latest[games[cut_off]]
        if (rows := rows[rows != NONE]).size:
            self.columns["rewards"][rows] = self.columns["values"][rows]
        self.latest[games], self._begun_at[games] = NONE, self.size

    def decisions(self, statistics: dict[str, float]) -> Decisions:
        inputs = {name: column[: self.size] for name, column in self.columns.items()}
        own = {name: inputs.pop(name) for name in _OWN_COLUMNS & inputs.keys()}
        closed = np.setdiff1d(np.arange(self.size), self._open_rows())
        return Decisions(
            closed=closed, inputs=inputs, statistics=statistics, closed_per_rank=len(closed), **own
        )

    def carry_over(self) -> None:
        """Forget the closed decisions."""
        self.restore(self.open_decisions())

    def open_decisions(self) -> Columns:
        rows = self._open_rows()
        columns = {name: column[rows] for name, column in self.columns.items()}
        if self._whole_games and columns:  # the only case in which one leads to another
            successors = columns["successors"]
            successors[successors != NONE] = np.searchsorted(rows, successors[successors != NONE])
        return columns

    def restore(self, columns: Columns) -> None:
        """Start again from what `open_decisions` returned."""
        self.size = 0
        self.latest[:], self._begun_at[:] = NONE, 0
        if columns:
            rows, last = self._append(columns), columns["successors"] == NONE
            self.latest[self._chains(columns["games"][last], columns["seats"][last])] = rows[last]

    def _chains(self, games: Indices, seats: Indices) -> tuple[Indices, Indices | int]:
        return games, 0 if self._all_seats else seats

    def _open_rows(self) -> Indices:
        if self._whole_games and self.size:
            begun_at = self._begun_at[self.columns["games"][: self.size]]
            return np.flatnonzero(np.arange(self.size) >= begun_at)
        return np.asarray(self.latest[self.latest != NONE])

    def _append(self, columns: Columns) -> Indices:
        start, stop = self.size, self.size + len(columns["values"])
        for name, column in columns.items():
            kept = self.columns.get(name, column[:0])
            if len(kept) <= stop:  # Room that is never written to takes no memory.
                self.columns[name] = np.empty((2 * stop + 1, *column.shape[1:]), column.dtype)
                self.columns[name][:start] = kept[:start]
            self.columns[name][start:stop] = column
        self.size = stop
        return np.arange(start, stop)

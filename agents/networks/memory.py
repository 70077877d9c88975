"""What the seats of a batch of games remember, for a network with a recurrent state.

The state moves on at each step at which a seat has no tile picked, and so in each of its turns.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import rummikub_env as rk
from agents.base import Observations
from agents.networks.protocols import Recurrent

Indices = NDArray[np.integer[Any]]
_SEATS = 4  # an agent plays any table, whatever its rules say


class Past(NamedTuple):
    """For each row: its latest observations, how many of them are real, and the state before."""

    memory_steps: Any
    memory_count: Any
    memory_start: Any


@contextmanager
def playing(network: nn.Module) -> Iterator[None]:
    """Inference in eval mode. A network in training mode is put back in it."""
    if was_training := network.training:
        network.eval()
    try:
        with torch.inference_mode():
            yield
    finally:
        if was_training:
            network.train()


def recall(network: Any, past: Past) -> Tensor:
    """The state now. The recent steps are gone through again, so that gradients reach them."""
    device = next(network.parameters()).device
    recent, count, memory = (torch.as_tensor(part, device=device) for part in past)
    for age in range(min(recent.shape[1], int(count.max()) if len(count) else 0), 0, -1):
        later = network.remember(recent[:, -age], memory)
        memory = torch.where(count[:, None] >= age, later, memory)
    return memory


class Memories:
    """A `Past` for each seat of each game. Playing needs only a `window` of one step."""

    def __init__(self, network: nn.Module, rules: rk.Rules, games: int, window: int) -> None:
        self._layout, seats = rk.Layout(rules), (games, _SEATS)
        self.size = network.memory_size if isinstance(network, Recurrent) else 0
        self.past = Past(
            np.zeros((*seats, window, self._layout.size), np.int8),
            np.zeros(seats, np.int64),
            np.zeros((*seats, self.size), np.float32),
        )

    def make_room(self, games: int) -> None:
        if (more := games - len(self.past.memory_start)) > 0:
            room = (np.zeros((more, *part.shape[1:]), part.dtype) for part in self.past)
            self.past = Past._make(map(np.concatenate, zip(self.past, room, strict=True)))

    def forget(self, games: Indices, seats: Indices | slice = slice(None)) -> None:
        for part in self.past:
            part[games, seats] = 0

    def of(self, games: Indices, seats: Indices) -> Past:
        return Past._make(part[games, seats] for part in self.past)

    def see(self, network: nn.Module, games: Indices, seats: Indices, seen: Observations) -> None:
        """Add these observations. One that leaves the window goes into the earlier state."""
        new = ~self._layout.view(seen).counts("picks").any(axis=1)
        place = games[new], seats[new]
        recent, count, earlier = self.of(*place)
        window = recent.shape[1]
        with playing(network):
            earlier = recall(network, Past(recent[:, :1], count // window, earlier))
        self.past.memory_steps[place] = np.concatenate([recent[:, 1:], seen[new, None]], axis=1)
        self.past.memory_count[place] = np.minimum(count + 1, window)
        self.past.memory_start[place] = earlier.cpu().numpy()

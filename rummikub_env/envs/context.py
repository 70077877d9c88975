"""What an agent with memory is told about each row of a batch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Context(NamedTuple):
    """Passed as `act(observations, action_masks, context)` to agents with `needs_context = True`.

    Keep one memory per `(game, seat)`, and clear it where `new_game` is set.
    """

    game: NDArray[np.int64]
    """The slot in the batch that the row belongs to. Later games reuse the slot."""
    seat: NDArray[np.int64]
    """The absolute seat that the agent acts for."""
    new_game: NDArray[np.bool_]
    """Whether this is the first time in this game that the agent acts for that seat."""

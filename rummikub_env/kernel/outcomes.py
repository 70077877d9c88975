"""From a batch's reports to the arrays of its `Step`.

No other thread works meanwhile, and NumPy would take a pass over the reports for each array.
"""

from typing import Annotated

import numpy as np

from .arrays import ByteRows, ByteRowSets, Bytes, Flags, Games, Ints, Reports
from .jit import Array, entry
from .observe import write_observation, write_state
from .state import Ending


@entry
def write_outcomes(
    reports: Reports,
    player: Ints,
    rewards: Annotated[Array, Annotated[float, np.float32], 2],
    terminated: Flags,
    truncated: Flags,
    done: Flags,
    illegal: Flags,
    scores: Annotated[Array, float, 2],
    turns: Ints,
    ending: Bytes,
) -> None:
    """The arrays start as zeros, which most games leave as they are."""
    for row in range(len(reports)):
        report = reports[row]
        player[row], turns[row] = report.player, report.turns
        if report.ending or report.done or report.was_illegal:
            ending[row], done[row], illegal[row] = report.ending, report.done, report.was_illegal
            truncated[row] = report.ending == Ending.CUT_OFF.value
            terminated[row] = report.ending != 0 and not truncated[row]
            for seat in range(scores.shape[1]):
                scores[row, seat], rewards[row, seat] = report.scores[seat], report.rewards[seat]


@entry
def write_finals(finished: Games, ended: Ints, observations: ByteRowSets, states: ByteRows) -> None:
    """Each seat's view of the games in the rows `ended`, and their states. Empty seats are left."""
    for place in range(len(ended)):
        game = finished[ended[place]]
        for seat in range(game.rules.players):
            write_observation(game, seat, observations[place, seat])
        write_state(game, states[place])

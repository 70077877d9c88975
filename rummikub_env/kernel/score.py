"""The scores and rewards of a finished game."""

from typing import Annotated

from ..rulebook.rules import MAX_PLAYERS
from .jit import kernel
from .state import Ending, State, all_tiles
from .tiles import value

#: `reward="score"` is the score divided by this.
SCORE_SCALE = 100


class Report:
    """What a step did to a game. The last three are zero unless it ended the game."""

    player: int
    turns: int
    done: bool
    was_illegal: bool
    ending: int
    scores: Annotated[list[float], MAX_PLAYERS]
    rewards: Annotated[list[float], MAX_PLAYERS]


@kernel
def report_ending(game: State, report: Report, by_score: bool) -> None:
    players = game.rules.players
    report.ending, report.turns = game.ending, game.turns
    if game.ending == Ending.FORFEIT.value:
        _forfeit(game, report)
    else:
        _settle(game, report)
    for seat in range(players):
        if game.ending == Ending.CUT_OFF.value:
            report.rewards[seat] = 0.0
        elif by_score:
            report.rewards[seat] = report.scores[seat] / SCORE_SCALE


@kernel
def _settle(game: State, report: Report) -> None:
    """The lowest racks win. Going out is the same rule, since an empty rack is worth nothing."""
    players = game.rules.players
    least = value(game.seats[0].rack)
    for seat in range(players):
        least = min(least, value(game.seats[seat].rack))
    winners = pot = 0
    for seat in range(players):
        owed = value(game.seats[seat].rack) - least
        report.scores[seat], report.rewards[seat] = -owed, -1 / (players - 1)
        winners += owed == 0
        pot += owed
    for seat in range(players):
        if report.scores[seat] == 0:
            report.scores[seat] = pot / winners
            report.rewards[seat] = (players - winners) / (players - 1) / winners


@kernel
def _forfeit(game: State, report: Report) -> None:
    """The mover loses more than any real game could cost, and the others share it."""
    others, everything = game.rules.players - 1, value(all_tiles(game.rules))
    for seat in range(game.rules.players):
        report.rewards[seat] = -1.0 if seat == game.player else 1 / others
        report.scores[seat] = report.rewards[seat] * everything

"""From "lay these tiles" to the actions that do it, or to the reason that none do."""

import copy
from collections.abc import Sequence

from rummikub_env.engine.actions import Action, IllegalAction
from rummikub_env.engine.live import LiveGame
from rummikub_env.rulebook.melds import without
from rummikub_env.rulebook.position import Position
from rummikub_env.rulebook.referee import judge_holding
from rummikub_env.rulebook.tiles import TILES, Tile, format_tiles


def actions_to_lay(game: LiveGame, tiles: Sequence[Tile], discard: Tile | None) -> list[int]:
    """The picks still to make and the action that lays them, tried out on a copy of `game`."""
    position = game.position()
    if lacking := without([*tiles, *([discard] if discard else [])], position.rack):
        another = "further " if lacking[0] in position.rack else ""
        raise IllegalAction(f"the rack has no {another}{lacking[0]}")
    if left_out := without(position.picks, tiles):
        raise IllegalAction(f"the play must hold {format_tiles(left_out)}, already picked")

    trial, seat = copy.deepcopy(game), position.player
    picked, picks = list(position.picks), without(tiles, position.picks)
    for tile in picks:
        if not trial.action_mask(seat)[tile]:
            together = f" together with {format_tiles(picked)}" if picked else ""
            raise IllegalAction(f"no play lays {tile}{together}{_reminder(position)}")
        trial.act(tile)
        picked.append(tile)

    last = Action.DISCARD + discard if discard else Action.END_TURN
    mask = trial.action_mask(seat)
    if mask[last]:
        return [*picks, last]
    if tiles:
        more = format_tiles(tile for tile in TILES if mask[tile])
        raise IllegalAction(
            f"{format_tiles(tiles)} is only part of a play{_reminder(position)}; "
            f"it can go on with one of {more}"
        )
    if discard:
        raise IllegalAction(judge_holding(position))
    raise IllegalAction("a play lays at least one tile from the rack")


def _reminder(position: Position) -> str:
    if position.opened[position.player]:
        return ""
    return f" (an opening needs {position.rules.opening_points} points from the rack alone)"

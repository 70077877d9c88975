"""Turns a person's play into moves, or gives the reason why it is illegal."""

import copy
from dataclasses import replace

from rummikub_env.engine.actions import Action, IllegalAction
from rummikub_env.engine.live import LiveGame
from rummikub_env.play.history import Move, Penalty
from rummikub_env.render.position import Position
from rummikub_env.rulebook.melds import without
from rummikub_env.rulebook.notation import (
    TableLike,
    TilesLike,
    parse_table,
    parse_tile,
    parse_tiles,
)
from rummikub_env.rulebook.referee import judge_holding, judge_turn
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import TILES, format_tiles
from rummikub_env.rulebook.written_melds import InvalidMeld
from rummikub_env.support.black import HINT, fits_as_black


def table_move(
    game: LiveGame, position: Position, table: TableLike, discard: str | int | None, trump: bool
) -> Move:
    """The move that leaving `table` comes to: that table, or a failed attempt."""
    move = _table_move(game, position, table, discard, trump)

    def is_legal(table: TableLike, discard: str | int | None) -> bool:
        return not _table_move(game, position, table, discard, trump).fault

    if move.fault and HINT not in move.fault and fits_as_black(is_legal, table, discard):
        return replace(move, fault=move.fault + HINT)
    return move


def _table_move(
    game: LiveGame, position: Position, table: TableLike, discard: str | int | None, trump: bool
) -> Move:
    rules, tile = game.rules, parse_tile(discard, game.rules)
    _require_in_order(game, position, tile is not None, trump)
    try:
        melds = parse_table(table, rules)
    except InvalidMeld as invalid:
        return Move(penalty=Penalty.FAILED_ATTEMPT, fault=str(invalid))
    if rules.discards and not tile and melds == position.table:
        raise IllegalAction("a turn ends with a discard; name one")
    can_play = bool(position.picks or game.action_mask(game.player)[: Action.END_TURN].any())
    if fault := judge_turn(position, melds, tile, trump, can_play):
        return Move(penalty=Penalty.FAILED_ATTEMPT, fault=fault)
    return Move(table=melds, before=position.table, discard=tile, trump=trump)


def actions_to_lay(game: LiveGame, laid: TilesLike, discarded: str | int | None) -> list[int]:
    """The picks still to make and the action that lays them, tried out on a copy of `game`."""
    tiles, discard = parse_tiles(laid, game.rules), parse_tile(discarded, game.rules)
    position = game.position()
    _require_in_order(game, position, discard is not None)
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


def require_discards(rules: Rules) -> None:
    if not rules.discards:
        raise IllegalAction("these rules have no discards and no trump")


def _require_in_order(
    game: LiveGame, position: Position, discards: bool, trump: bool = False
) -> None:
    """Refuse a play at the wrong point of a turn: that is a slip, and no attempt."""
    game.require_under_way()
    if discards or trump:
        require_discards(game.rules)
    if position.must_take and not trump:
        raise IllegalAction("a turn begins by taking a tile")
    if trump and not position.must_take:
        raise IllegalAction("this turn's tile is already taken, so the trump cannot be")
    goes_on = game.rules.play_after_opening and not position.opened[game.player] and not trump
    if game.rules.discards and not discards and not goes_on:
        raise IllegalAction("a turn ends with a discard; name one")


def _reminder(position: Position) -> str:
    if position.opened[position.player]:
        return ""
    return f" (an opening needs {position.rules.opening_points} points from the rack alone)"

"""A person's moves in one game, and what a mistake costs them."""

from collections import Counter
from collections.abc import Iterable, Sequence

import rummikub_env as rk

SEAT = 0

_TAKE_FIRST = "a turn begins by taking a tile: draw, take or trump"
_REFUSALS = {
    rk.Action.DRAW: "you have a play, so you must make one",
    rk.Action.TAKE_DISCARD: "there is no discard to take",
    rk.Action.TAKE_TRUMP: "the trump does not win you the game",
    rk.Action.GO_OUT: "you cannot lay all your tiles",
}

Table = str | Sequence[rk.Meld | Sequence[rk.Tile]]


class Human:
    """Makes the person's moves. A mistake raises a ValueError for them, and changes nothing.

    With `penalties`, a play that breaks a rule is instead penalised as a failed attempt.
    """

    def __init__(self, game: rk.Game, penalties: bool) -> None:
        self.game, self.penalties = game, penalties

    @property
    def must_discard(self) -> bool:
        """Whether the next play needs a discard. With `play_after_opening`, an opening does not."""
        rules, opened = self.game.rules, self.game.position.opened[SEAT]
        return rules.discards and (opened or not rules.play_after_opening)

    @property
    def must_lay(self) -> bool:
        """Whether the hold limit binds: every way to end this turn lays a tile."""
        position, mask = self.game.position, self.game.action_mask()
        can_decline = mask[rk.Action.DRAW] or mask[rk.Action.DISCARD :].any()
        return not (can_decline or position.just_opened)

    def act(self, action: rk.Action) -> None:
        """Draw, take the discard or the trump, or go out."""
        game = self.game
        if action >= game.rules.num_actions:
            raise ValueError("these rules have no discards and no trump")
        if game.action_mask()[action]:
            game.act(action)
        elif action is rk.Action.GO_OUT:
            raise ValueError(_TAKE_FIRST if game.position.must_take else _REFUSALS[action])
        elif game.rules.discards and not game.position.must_take:
            raise ValueError("you have taken this turn's tile; end the turn with a discard")
        elif game.position.just_opened:
            raise ValueError("you have played this turn; lay more tiles, or end it with done")
        else:
            raise ValueError(_REFUSALS[action])

    def end_turn(self) -> None:
        """Lay no more after an opening."""
        if self.game.rules.discards:
            raise ValueError("a turn ends with a discard, as in: discard k2")
        if not self.game.position.just_opened:
            raise ValueError("a turn ends when you lay tiles or draw")
        self.game.act(rk.Action.END_TURN)

    def kept(self, tiles: Sequence[rk.Tile]) -> list[rk.Tile]:
        """The rack without `tiles`. Naming a tile that is not there is never penalised."""
        if self.game.position.must_take:
            raise ValueError(_TAKE_FIRST)
        if lacking := without(tiles, rack := self.game.position.rack):
            raise ValueError(f"your rack lacks {format_tiles(lacking)}")
        return without(rack, tiles)

    def discardable(self, tiles: Sequence[rk.Tile]) -> list[rk.Tile]:
        """What is left to discard once `tiles` are laid."""
        if not self.game.rules.discards:
            raise ValueError("these rules have no discards")
        if not (kept := self.kept(tiles)):
            raise ValueError("keep one tile back to discard")
        return kept

    def any_discard(self, tiles: Sequence[rk.Tile]) -> rk.Tile | None:
        """A discard with which to try out laying `tiles`, if one is needed."""
        return self.discardable(tiles)[0] if self.must_discard else None

    def risks_penalty(self, tiles: Sequence[rk.Tile]) -> bool:
        """Whether laying these tiles risks the penalty, so that it should be confirmed first."""
        return self.penalties and bool(tiles)

    def lay_table(self, table: Table, tiles: Sequence[rk.Tile], discard: rk.Tile | None) -> None:
        """Play exactly this table. `tiles` are the ones that it takes from the rack."""
        if self._passes(tiles, self.game.check(table, discard)):
            self.game.play(table, discard)

    def lay_tiles(self, text: str, discard: rk.Tile | None) -> None:
        """Lay the tiles that `text` names, and leave the table to the engine."""
        tiles = rk.parse_tiles(text, self.game.rules)
        if not self._passes(tiles, self.game.check_tiles(text, discard)):
            return
        if table := self._with_new_melds(text, discard):
            self.game.play(table, discard)
        else:
            self.game.play_tiles(tiles, discard)

    def _with_new_melds(self, text: str, discard: rk.Tile | None) -> tuple[rk.Meld, ...]:
        """The new table, if `text` is whole melds: then jokers go where they were written."""
        try:
            table = (*self.game.position.table, *rk.parse_table(text, self.game.rules))
        except ValueError:
            return ()
        return () if self.game.check(table, discard) else table

    def _passes(self, tiles: Sequence[rk.Tile], fault: str | None) -> bool:
        if fault and not self.risks_penalty(tiles):
            raise ValueError(fault)
        if fault:
            self.game.penalise(fault)
        return not fault


def largest_play(position: rk.Position, *extra: rk.Tile) -> rk.Play:
    """The mover's play with the most tiles, with `extra` added to the rack."""
    opened = position.opened[position.player]
    return rk.solve(position.table, [*position.rack, *extra], position.rules, opened)


def by_number(tile: rk.Tile) -> tuple[int, int]:
    """The sort key for a rack by number. Without a key, tiles sort by colour."""
    return tile.value, tile


def without(tiles: Iterable[rk.Tile], removed: Iterable[rk.Tile]) -> list[rk.Tile]:
    return sorted((Counter(tiles) - Counter(removed)).elements())


def format_tiles(tiles: Iterable[rk.Tile]) -> str:
    return " ".join(map(str, sorted(tiles)))

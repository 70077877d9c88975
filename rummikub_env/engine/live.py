"""One game on the kernel, with its table as melds. `Game` and the single environments sit on it."""

import copy
from collections.abc import Sequence

import numpy as np

from rummikub_env.engine import codec
from rummikub_env.engine.actions import Action, IllegalAction, checked_action, illegal_action
from rummikub_env.engine.observation import LAYOUTS
from rummikub_env.engine.threads import advance_in_threads
from rummikub_env.kernel import advance, queries
from rummikub_env.kernel.jit import Array
from rummikub_env.kernel.state import Ending
from rummikub_env.render.position import Position
from rummikub_env.rulebook.melds import Meld
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import Tile
from rummikub_env.support.checks import whole_number

_NEVER_LAY = frozenset((*range(Action.END_TURN), Action.DRAW, Action.TAKE_DISCARD))


class LiveGame:
    """A game under way. `scores` and `rewards` are by seat, and zero until it is `over`."""

    def __init__(
        self, rules: Rules, seed: int = 0, position: Position | None = None, reward: str = "win"
    ) -> None:
        self.rules, self._reward = rules, reward
        self._commands = np.zeros(1, np.int64)
        self._reports = np.zeros(1, codec.REPORT)
        self._observations = np.zeros((1, LAYOUTS[rules.discards].size), np.int8)
        self._masks = np.zeros((1, rules.num_actions), np.int8)
        self._melds: tuple[Meld, ...] = position.table if position else ()
        self._table = codec.encode_table(self._melds)
        self.player, self.over = 0, False
        if position:
            self._games = codec.encode_position(position, codec.seed_word(seed))
        else:
            self._games = codec.new_games(1, rules)
            self._games["seed"] = codec.seed_word(seed)
        self._advance(advance.REFRESH if position else advance.DEAL)

    def _advance(self, command: int, illegal: str = "raise") -> None:
        self._commands[0] = command
        options, games = codec.options(self._reward, illegal), self._games
        outputs = self._reports, self._observations, self._masks
        advance_in_threads(1, options, games, self._commands, games, *outputs)
        self.player, self.over = self._reports["player"].item(), self._reports["done"].item()

    def act(self, action: object, illegal: str = "raise") -> bool:
        """Take an action, and say whether it was legal."""
        action = checked_action(action, self.rules)
        self.require_under_way()
        legal = bool(self._masks[0, action])
        if not legal and illegal == "raise":
            raise illegal_action(action, self._masks[0])
        if not legal or action in _NEVER_LAY:
            self._advance(action, illegal)
            return legal
        is_opening = not self._games["seats"]["opened"][0, self.player]
        self._advance(action, illegal)
        advance.arrange_table(codec.workspace(), self._games, self._table, is_opening)
        return True

    def draw_tile(self, tile: int) -> None:
        """Draw this tile, from wherever it lies in the pool."""
        pool = self._games["pool"][0, : self._games["pool_size"][0]]
        place = (pool == tile).argmax()
        pool[place], pool[-1] = pool[-1], tile
        self.act(Action.DRAW.value)

    def lay(self, table: Sequence[Meld], discard: Tile | None = None, trump: bool = False) -> None:
        """Leave exactly these melds on the table. The referee must have accepted them."""
        self.require_under_way()
        self._melds, self._table = tuple(table), codec.encode_table(table)
        discarded = 0 if discard is None else 1 << discard
        advance.lay_table(codec.workspace(), self._games, self._table, discarded, bool(trump))
        self._advance(advance.REFRESH)

    def penalise(self, tiles: int) -> None:
        """Drop the picks, draw so many tiles and end the turn."""
        self.require_under_way()
        advance.charge_penalty(self._games, tiles)
        self._advance(advance.REFRESH)

    def require_under_way(self) -> None:
        if self.over:
            raise IllegalAction("the game is over")

    def observe(self, seat: int) -> Array:
        if seat == self.player:
            return self._observations[0].copy()  # type: ignore[no-any-return]
        seat = whole_number("seat", seat, 0, self.rules.players - 1)
        observations = np.empty_like(self._observations)
        queries.write_observations(self._games, np.array([seat], np.int64), observations)
        return observations[0]  # type: ignore[no-any-return]

    def action_mask(self, seat: int) -> Array:
        mask: Array = self._masks[0]
        return mask.copy() if seat == self.player else np.zeros_like(mask)

    def state(self) -> Array:
        states = np.empty((1, LAYOUTS[self.rules.discards].state_size), np.int8)
        queries.write_states(self._games, states)
        return states[0]  # type: ignore[no-any-return]

    def position(self) -> Position:
        table = codec.decode_table(self._table, self._melds)
        return codec.decode_position(self._games[0], self.rules, table)

    def resample(self, seat: int, seed: int) -> "LiveGame":
        """A copy that looks the same from `seat`, with the hidden tiles dealt from `seed`."""
        self.require_under_way()
        other = copy.deepcopy(self)
        other._games["seed"] = codec.seed_word(seed)
        advance.resample_game(other._games, int(seat), self.observe(seat))
        other._advance(advance.REFRESH)
        return other

    def __deepcopy__(self, memo: object) -> "LiveGame":
        """Only the arrays ever change in place, and a search copies often."""
        other = copy.copy(self)
        arrays = {key: it.copy() for key, it in vars(self).items() if isinstance(it, np.ndarray)}
        vars(other).update(arrays)
        return other

    @property
    def turns(self) -> int:
        return int(self._reports["turns"][0])

    @property
    def ending(self) -> Ending:
        return Ending(self._reports["ending"][0])

    @property
    def scores(self) -> tuple[float, ...]:
        return tuple(self._reports["scores"][0, : self.rules.players].tolist())

    @property
    def rewards(self) -> tuple[float, ...]:
        return tuple(self._reports["rewards"][0, : self.rules.players].tolist())

"""Write a bot for one game at a time; these classes do the batching."""

import operator
from abc import abstractmethod
from collections.abc import Iterable
from functools import cache

import numpy as np

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations
from agents.baselines.planner import Plan, Planner, rest_of
from agents.baselines.simple import Hoarder
from agents.baselines.tactics import KINDS, Objective, Tactics, can_stop, highest, tiles_of
from rummikub_env import AgentError

TilesLike = str | Iterable[int | str]
_hoarder = cache(Hoarder)


class Bot(Agent):
    """Chooses one action from one observation: override `choose`."""

    @abstractmethod
    def choose(self, view: rk.View, legal: list[int]) -> int:
        """One of the `legal` actions, given the observation's named fields."""

    def act(self, observations: Observations, action_masks: Masks) -> Actions:
        observations, action_masks = self.checked(observations, action_masks)
        actions = np.empty(len(observations), np.int64)
        for row, (observation, mask) in enumerate(zip(observations, action_masks, strict=True)):
            with AgentError.blaming(self, row):
                action = self.choose(self.layout.view(observation), np.flatnonzero(mask).tolist())
            try:
                actions[row] = operator.index(action)
            except (TypeError, OverflowError):
                raise AgentError(f"{self.name} chose {action!r}, not an action", row) from None
        return actions


class TurnView:
    """What a `TurnBot` knows when it decides. `view` has the observation's named fields."""

    def __init__(self, tactics: Tactics, observation: Observations, mask: Masks) -> None:
        self.view = tactics.layout.view(observation)
        self._tactics, self._observations, self._masks = tactics, observation[None], mask[None]

    @property
    def rack(self) -> list[rk.Tile]:
        return tiles_of(self.view.counts("rack"))

    @property
    def playable(self) -> list[rk.Tile]:
        """Each kind of tile that is part of some legal play."""
        return tiles_of(self._masks[0, :KINDS])

    @property
    def opened(self) -> bool:
        return bool(self.view.opened[0])

    @property
    def can_go_out(self) -> bool:
        return bool(self._masks[0, rk.Action.GO_OUT])

    def best_play(self, objective: Objective = "tiles", jokers: bool = True) -> list[rk.Tile]:
        """The legal play of the most tiles or points; empty if there is none."""
        return tiles_of(self._tactics.analyst.best_plays(self._observations, objective, jokers)[0])

    def is_legal(self, tiles: TilesLike) -> bool:
        """Whether `play` may return these tiles."""
        laid = list(rk.parse_tiles(tiles, self._tactics.rules))
        return self._goes_out(laid) or self._after(laid) is not None

    def unseen_could_go_out(self, tiles: TilesLike = ()) -> bool:
        """Whether a rack of all the unseen tiles could go out after this play, or else now."""
        laid = list(rk.parse_tiles(tiles, self._tactics.rules))
        after = self._after(laid) if laid else self
        if after is None:
            raise ValueError(f"{' '.join(map(str, laid))} is not a legal play")
        return bool(self._tactics.analyst.unseen_could_go_out(after._observations)[0])

    def _goes_out(self, tiles: list[rk.Tile]) -> bool:
        return self.can_go_out and sorted(tiles) == self.rack

    def _after(self, tiles: list[rk.Tile]) -> "TurnView | None":
        """The turn with these tiles picked, if it can end there."""
        turn = self
        for tile in tiles:
            if not turn._masks[0, tile]:
                return None
            turn = self._at(self._tactics.picking(turn._observations, np.array([tile])))
        return turn if can_stop(turn._masks)[0] else None

    def _at(self, observations: Observations) -> "TurnView":
        masks = self._tactics.analyst.action_masks(observations)
        return TurnView(self._tactics, observations[0], masks[0])


Turn = TurnView  # the public name. The class has another, to tell it from `rk.Turn`.


class TurnBot(Planner):
    """Chooses a whole turn's tiles: override `play`. By default it discards like `hoarder`."""

    @abstractmethod
    def play(self, turn: TurnView) -> TilesLike | None:
        """The tiles to lay, as tiles or in the notation. None or no tiles draws."""

    def take(self, turn: TurnView) -> int:
        """Begin an `american` turn: `Action.DRAW`, `TAKE_DISCARD` or `TAKE_TRUMP`."""
        return int(_hoarder(self.rules).take(turn._observations, turn._masks)[0])

    def discard(self, turn: TurnView) -> int | str:
        """The tile to end an `american` turn with. The tiles being laid are in `view.picks`."""
        action = _hoarder(self.rules).discard(turn._observations, turn._masks)[0]
        return rk.Tile(action - rk.Action.DISCARD)

    def _plan(self, observations: Observations, masks: Masks, rows: Actions) -> list[Plan]:
        plans = []
        for row in rows.tolist():
            turn = TurnView(self._tactics, observations[row], masks[row])
            with AgentError.blaming(self, row):
                plans.append(self._rest_of_turn(turn))
        return plans

    def _rest_of_turn(self, turn: TurnView) -> Plan:
        if self.rules.discards and turn.view.must_take:
            return (operator.index(self.take(turn)),)
        if not (picked := tiles_of(turn.view.counts("picks"))):
            return self._whole_turn(turn)
        # Someone else made these picks, such as an environment that skips forced steps.
        start = turn._at(self._tactics.without_picks(turn._observations))
        plan = self._whole_turn(start)
        if plan == (rk.Action.GO_OUT,) and turn.can_go_out:
            return plan
        if rest := rest_of(plan, picked):
            return rest
        if can_stop(turn._masks)[0]:
            return (self._last_action(turn),)
        return (int(highest(turn._masks)[0]),)

    def _whole_turn(self, turn: TurnView) -> Plan:
        chosen = self.play(turn)
        tiles = [] if chosen is None else list(rk.parse_tiles(chosen, self.rules))
        if turn._goes_out(tiles):
            return (rk.Action.GO_OUT,)
        if after := turn._after(tiles):
            return (*tiles, self._last_action(after))
        laid, rack = " ".join(map(str, tiles)) or "nothing", " ".join(map(str, turn.rack))
        raise AgentError(f"{self.name} chose to lay {laid}, which is not legal; its rack is {rack}")

    def _last_action(self, turn: TurnView) -> int:
        for action in rk.Action.END_TURN, rk.Action.DRAW:
            if turn._masks[0, action]:
                return action
        (tile,) = rk.parse_tiles([self.discard(turn)], self.rules)
        return rk.Action.DISCARD + tile

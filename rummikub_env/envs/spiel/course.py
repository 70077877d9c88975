"""A game in which chance is a player: the caller names who starts, and each tile that comes up."""

import copy
from collections import Counter
from collections.abc import Iterable
from typing import Any, Final, Self

from rummikub_env.engine.actions import Action, IllegalAction, checked_action, illegal_action
from rummikub_env.engine.live import LiveGame
from rummikub_env.engine.observation import LAYOUTS
from rummikub_env.envs.spiel.events import GETS, HIDDEN, Event, deal_events, listed
from rummikub_env.render.position import Position
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import KINDS, TILES

#: Chance outcomes below this are tiles, and `STARTER + seat` lets that seat start.
STARTER: Final = KINDS


class Course:
    """A game as far as `history` goes. Serialised states hold this class by its import path.

    Attributes:
        live: The kernel's game, once the deal is complete.
        events: For each seat, all that it has learnt.
    """

    def __init__(self, rules: Rules, reward: str, history: Iterable[int] = ()) -> None:
        self.rules, self._reward = rules, reward
        self.history: list[int] = []
        self.live: LiveGame | None = None
        self.events: list[list[Event]] = [[] for _ in range(rules.players)]
        self.is_chance = True
        self._face_down = list(rules.tiles)
        for action in history:
            self.apply(action)

    def outcomes(self) -> list[tuple[int, float]]:
        """What chance can do now, in order, with the probabilities."""
        if not self.history:
            return [(STARTER + seat, 1 / self.rules.players) for seat in range(self.rules.players)]
        return [(tile, n / len(self._face_down)) for tile, n in Counter(self._face_down).items()]

    def apply(self, action: int) -> None:
        """Take the mover's action, or chance's. An illegal one changes nothing."""
        if self.live and not self.is_chance:
            self._decide(self.live, checked_action(action, self.rules))
        elif self.history and action in self._face_down:
            self._face_down.remove(TILES[action])
            if self.live:
                self._draw(self.live, action)
            else:
                self._deal([*self.history, action])
        elif self.history or not 0 <= action - STARTER < self.rules.players:
            raise IllegalAction(f"{action} is not among the chance outcomes here")
        self.history.append(action)

    def _deal(self, outcomes: list[int]) -> None:
        rules, size = self.rules, self.rules.rack_size
        if len(outcomes) < 1 + rules.players * size + rules.discards:
            return
        starter, tiles = outcomes[0] - STARTER, [TILES[tile] for tile in outcomes[1:]]
        racks = [tiles[seat * size : (seat + 1) * size] for seat in range(rules.players)]
        trump = tiles[-1] if rules.discards else None
        position = Position(
            rules,
            table=(),
            racks=tuple(tuple(sorted(rack)) for rack in racks),
            opened=(False,) * rules.players,
            pool=tuple(self._face_down),
            player=starter,
            must_take=rules.discards,
            trump=trump,
        )
        self.live = LiveGame(rules, position=position, reward=self._reward)
        self.events = [deal_events(rules, s, starter, rack, trump) for s, rack in enumerate(racks)]
        self.is_chance = False

    def _draw(self, live: LiveGame, tile: int) -> None:
        self._tell(Event(live.player, GETS, (tile,)), Event(live.player, GETS, (HIDDEN,)))
        live.draw_tile(tile)
        self.is_chance = False

    def _decide(self, live: LiveGame, action: int) -> None:
        own = Event(live.player, action)
        if action < Action.END_TURN:
            live.act(action)
            self.events[own.seat].append(own)
        elif action == Action.DRAW:  # which the kernel is told once chance has named the tile
            live.require_under_way()
            if not (mask := live.action_mask(own.seat))[action]:
                raise illegal_action(action, mask)
            self.is_chance = True
            self._tell(own, own)
        else:
            self._tell(own, self._play(live, action))

    def _play(self, live: LiveGame, action: int) -> Event:
        """Take an action that is neither a pick nor a draw, and say what the others see of it."""
        seat, view = live.player, LAYOUTS[self.rules.discards].view
        before = view(live.observe(seat))
        live.act(action)
        if action == Action.GO_OUT:  # to them, the same as picking tile by tile
            after = view(live.observe(seat))
            laid = listed(after.counts("laid")[0] - before.counts("laid")[0])
            if self.rules.discards:
                return Event(seat, Action.DISCARD + listed(after.counts("discard"))[0], laid)
            return Event(seat, Action.END_TURN, laid)
        shown = before.counts("rack" if action == Action.TAKE_TRUMP else "picks")
        return Event(seat, action, listed(shown))

    def _tell(self, own: Event, public: Event) -> None:
        for seat, events in enumerate(self.events):
            events.append(own if seat == own.seat else public)

    def __deepcopy__(self, memo: object) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other.history, other._face_down = self.history.copy(), self._face_down.copy()
        other.events = [events.copy() for events in self.events]
        other.live = copy.deepcopy(self.live)
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        # The kernel's record may change between releases, and a history does not.
        return Course, (self.rules, self._reward, self.history)

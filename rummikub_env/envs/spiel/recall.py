"""From the observations that an agent gets to the states that OpenSpiel's bots want."""

import numpy as np

from rummikub_env.engine.actions import Action, checked_action
from rummikub_env.engine.observation import Layout, View, checked_observations
from rummikub_env.envs.spiel.events import GETS, HIDDEN, Event, deal_events, listed
from rummikub_env.envs.spiel.game import RummikubGame, RummikubState, Sampler, observe, sample_state
from rummikub_env.kernel.jit import Array
from rummikub_env.support.checks import whole_number

_NO_GAME = (
    "no game fits these observations and actions: a Recall needs each decision of its seat "
    "from the deal on, the forced ones too"
)


class Recall:
    """One seat's information state in one game, put together from its observations.

    At each of the seat's decisions, call `see` and then `note`.
    """

    def __init__(self, game: RummikubGame, seat: int) -> None:
        if not isinstance(game, RummikubGame):
            raise ValueError(f"game must be pyspiel.load_game('python_rummikub'), not {game!r:.60}")
        self._game, self._rules = game, game.task.rules
        self._seat = whole_number("seat", seat, 0, self._rules.players - 1)
        self._layout = Layout(self._rules)
        self._events: list[Event] = []
        self._observation = np.zeros(self._layout.size, np.int8)
        self._is_deciding = False

    def see(self, observation: Array) -> None:
        """Take in the observation on which the seat is to act."""
        self._require_deciding(False)
        row = checked_observations(np.asarray(observation)[None], self._layout)[0].copy()
        before, now = self._layout.view(self._observation), self._layout.view(row)
        try:
            self._events += self._since(before, now) if self._events else self._start(before, now)
        except ValueError as error:
            raise ValueError(_NO_GAME) from error
        self._observation, self._is_deciding = row, True

    def note(self, action: int) -> None:
        """Take in the action that the seat chose."""
        self._require_deciding(True)
        self._events.append(Event(self._seat, checked_action(action, self._rules)))
        self._is_deciding = False

    def sample_state(self, probability_sampler: Sampler) -> RummikubState:
        """A random state in which the seat is to act, and has this information state."""
        self._require_deciding(True)
        try:
            state = sample_state(self._game, self._seat, self._events, probability_sampler)
        except ValueError as error:
            raise ValueError(_NO_GAME) from error
        seen = observe(state, self._seat)
        if seen is None or (seen != self._observation).any():
            raise ValueError(_NO_GAME)
        return state

    def _require_deciding(self, expected: bool) -> None:
        if self._is_deciding != expected:
            raise RuntimeError("call see() first" if expected else "call note() first")

    def _start(self, blank: View, now: View) -> list[Event]:
        players = self._rules.players
        moved = [at for at in range(1, players) if now.drawn[at] or now.opened[at]]
        starter = (self._seat + min(moved, default=0)) % players
        trump = int(now.counts("trump").argmax()) if self._rules.discards else None
        deal = deal_events(self._rules, self._seat, starter, listed(now.counts("rack")), trump)
        return deal + self._turns(blank, now, moved)

    def _since(self, before: View, now: View) -> list[Event]:
        action, events = self._events[-1].kind, []
        if action == Action.DRAW:
            drawn = listed(now.counts("rack") - before.counts("rack"))
            events.append(Event(self._seat, GETS, drawn))
        closes = action >= Action.DISCARD if self._rules.discards else action >= Action.END_TURN
        return events + self._turns(before, now, [*range(1, self._rules.players)] if closes else [])

    def _turns(self, before: View, now: View, offsets: list[int]) -> list[Event]:
        """One turn of each of these rivals, who are counted from the seat."""
        events = []
        for offset in offsets:
            rival = (self._seat + offset) % self._rules.players
            laid = listed(now.counts("laid")[offset] - before.counts("laid")[offset])
            if drew := now.drawn[offset] > before.drawn[offset]:
                events += [Event(rival, Action.DRAW), Event(rival, GETS, (HIDDEN,))]
            if self._rules.discards:  # for two players, so the discard on offer is this rival's
                events += [] if drew else [Event(rival, Action.TAKE_DISCARD)]
                discard = int(now.counts("discard").argmax())
                events.append(Event(rival, Action.DISCARD + discard, laid))
            elif not drew:
                events.append(Event(rival, Action.END_TURN, laid))
        return events

"""Determinization: random histories that fit a seat's events, made from those events alone.

Each tile that the seat did not see come up gets a place: one of the rivals' hidden deals and
draws, or the pool. A tile that a rival has shown must have reached that rival in time, and a
rival who drew at the hold limit must have had no play.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Final

import numpy as np

from rummikub_env.engine.actions import Action
from rummikub_env.engine.analyst import Analyst
from rummikub_env.engine.observation import Layout
from rummikub_env.envs.spiel.course import STARTER, Course
from rummikub_env.envs.spiel.events import GETS, HIDDEN, STARTS, TURNS_UP, Event
from rummikub_env.kernel.jit import Array
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import KINDS

#: A search mostly ends soon or is trapped for good, so many short ones beat a long one.
_SEARCHES, _SWAPS = 200, 300
#: How many more playable tiles a swap may leave, on average, and still be kept.
_SLACK: Final = 2.0


class Determinizer:
    """Samples legal histories in which `viewer` has these events, or raises ValueError."""

    def __init__(self, rules: Rules, viewer: int, events: Sequence[Event]) -> None:
        self._rules, self._viewer, self._events = rules, viewer, events
        self._limit = rules.limit_in_force or np.inf
        owners: list[int] = []  # of the hidden places, in the order of the game
        shown: list[tuple[int, int, int]] = []  # a tile, by whom, and the places until then
        stuck: list[tuple[int, int, int]] = []  # a draw at the limit: who, places and shown tiles
        unseen, taken = Counter[int](rules.tiles), Counter[tuple[int, int]]()
        sizes, discard = [0] * rules.players, HIDDEN
        for seat, kind, tiles in events:
            if kind >= Action.DISCARD:
                discard = kind - Action.DISCARD
                tiles = (*tiles, discard)
            if kind == TURNS_UP or (kind == GETS and seat == viewer):
                unseen.subtract(tiles)
            elif seat == viewer:
                continue
            elif kind == GETS:
                owners += [seat] * len(tiles)
                sizes[seat] += len(tiles)
            elif kind == Action.TAKE_DISCARD:
                taken[seat, discard] += 1
            elif kind == Action.DRAW and sizes[seat] >= self._limit:
                stuck.append((seat, len(owners), len(shown)))
            else:
                sizes[seat] -= len(tiles)
                for tile in tiles:
                    if taken[seat, tile]:
                        taken[seat, tile] -= 1
                    else:
                        shown.append((tile, seat, len(owners)))
                        unseen[tile] -= 1
        if min(unseen.values()) < 0:
            raise ValueError("more copies of a tile were seen than the game has")

        self._shown = len(shown)
        self._tiles = np.array([*(tile for tile, _, _ in shown), *unseen.elements()])
        index = np.arange(len(self._tiles))
        owner = np.array(owners + [-1] * (len(index) - len(owners)))
        #: [tile, place]: whether it may be there.
        self._fits = np.ones((len(index), len(index)), np.bool_)
        for row, (_, seat, places) in enumerate(shown):
            self._fits[row] = (owner == seat) & (index < places)
        #: [draw at the limit, place]: whether it had reached the rack. [.., tile]: not yet left it.
        self._reached = np.array([(owner == seat) & (index < places) for seat, places, _ in stuck])
        self._kept = np.array([index >= gone for _, _, gone in stuck])
        self._views = self._views_at_limit() if stuck else None

    def sample(self, rng: np.random.Generator) -> list[int]:
        for _ in range(_SEARCHES):
            places = self._scatter(rng)
            if self._views is None or self._remove_plays(places, self._views.copy(), rng):
                return self._history(places, rng)
        raise ValueError("no deal was found in which every draw at the hold limit is legal")

    def _scatter(self, rng: np.random.Generator) -> Array:
        """Each tile's place. Those shown first have the fewest to choose from, so they go first."""
        places, free = np.empty_like(self._tiles), np.ones(len(self._tiles), np.bool_)
        for tile in range(self._shown):
            places[tile] = _any(self._fits[tile] & free, rng)
            free[places[tile]] = False
        places[self._shown :] = rng.permutation(np.flatnonzero(free))
        return places

    def _views_at_limit(self) -> Array:
        """What rivals saw as they drew at the limit. Any deal will do: only the racks differ."""
        rng, layout = np.random.default_rng(0), Layout(self._rules)
        course = Course(Rules.from_dict(self._rules.to_dict() | {"hold_limit": None}), "win")
        views = []
        for action in self._history(self._scatter(rng), rng):
            course.apply(action)
            if course.is_chance and (live := course.live) and live.player != self._viewer:
                view = live.observe(live.player)
                if layout.view(view).rack_size[0] >= self._limit:
                    views.append(view)
        return np.array(views)

    def _remove_plays(self, places: Array, views: Array, rng: np.random.Generator) -> bool:
        """Swap tiles out of the racks that had a play, and say whether that left none.

        Dealing afresh until then would take for ever: late in a game hardly any rack is stuck.
        So would keeping every swap, since most bring in a tile that makes new plays.
        """
        analyst = Analyst(self._rules)
        racks = Layout(self._rules).view(views).counts("rack")
        racks[:] = 0
        kinds = np.eye(KINDS, dtype=np.float32)[self._tiles]
        masks = np.zeros((len(views), self._rules.num_actions), np.bool_)

        def playable() -> Array:
            """[draw at the limit, tile]: whether it could have been laid instead."""
            held: Array = self._reached[:, places] & self._kept
            counts = held @ kinds
            changed = (counts != racks).any(axis=1)
            racks[:] = counts
            masks[changed] = analyst.action_masks(views[changed])
            held &= masks[:, self._tiles]
            return held

        plays = playable()
        for _ in range(_SWAPS):
            if not plays.any():
                break
            draw = _any(np.asarray(plays.any(axis=1)), rng)
            out = _any(plays[draw], rng)
            can_swap = self._fits[out, places] & self._fits[:, places[out]]
            pair = [out, _any(can_swap & ~self._reached[draw, places], rng)]
            places[pair] = places[pair[::-1]]
            if (after := playable()).sum() <= plays.sum() + rng.exponential(_SLACK):
                plays = after
            else:
                places[pair] = places[pair[::-1]]
        return not plays.any()

    def _history(self, places: Array, rng: np.random.Generator) -> list[int]:
        hidden = iter(self._tiles[places.argsort()].tolist())
        history: list[int] = []
        for seat, kind, tiles in self._events:
            if kind == STARTS:
                history.append(STARTER + seat)
            elif HIDDEN in tiles:
                history += [next(hidden) for _ in tiles]
            elif kind != Action.TAKE_TRUMP:  # which takes no picks
                history += rng.permutation(tiles).tolist() if len(tiles) > 1 else tiles
            if kind >= 0:
                history.append(kind)
        return history


def _any(allowed: Array, rng: np.random.Generator) -> int:
    choices = np.flatnonzero(allowed)
    if not len(choices):
        raise ValueError("a rival showed more tiles than it held")
    return int(choices[rng.integers(len(choices))])

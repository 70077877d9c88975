"""Building blocks for scripted turns. Each works on a batch of observations."""

from collections.abc import Callable
from itertools import combinations
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Actions, Masks, Observations

Counts = NDArray[np.integer[Any]]
"""One row for each game: how many there are of each tile, indexed like the pick actions."""
Scores = NDArray[np.floating[Any]]
Objective = Literal["tiles", "points"]

JOKER = int(rk.Action.JOKER)
KINDS = JOKER + 1
_TILES = [rk.Tile(tile) for tile in range(KINDS)]
COLOUR, NUMBER, VALUES = np.array(
    [(tile.colour, tile.number, tile.value) for tile in _TILES]
).T.copy()
HIGHEST_FIRST = np.append(np.argsort(-VALUES[:JOKER], kind="stable"), JOKER)
"""Tiles from 13 down to 1, colours in the order of the actions, and last the joker."""
STOP = -1  # in place of a pick: no more tiles this turn
UNDECIDED = -1
ONE_TILE = np.eye(KINDS, dtype=np.int8)


def _melds_of_three() -> NDArray[np.int64]:
    grid = np.arange(JOKER).reshape(-1, NUMBER.max())
    runs = [colour[low : low + 3] for colour in grid for low in range(len(colour) - 2)]
    groups = [three for number in grid.T for three in combinations(number, 3)]
    return np.array([*runs, *groups])


# Each meld of three, seen from each of its tiles: that tile, and its two partners.
TILE, LEFT, RIGHT = np.concatenate([np.roll(_melds_of_three(), n, axis=1) for n in range(3)]).T
OWNER = np.eye(KINDS, dtype=np.float32)[TILE]
"""`values @ OWNER` sums a value for each of those melds into a value for each tile."""
_BY_TILE = np.argsort(TILE, kind="stable")
_FIRST_OF_TILE = np.searchsorted(TILE[_BY_TILE], np.arange(JOKER))
NEIGHBOURS = np.zeros((KINDS, KINDS), np.float32)
"""1 where two tiles could share a meld of three."""
NEIGHBOURS[LEFT, TILE] = NEIGHBOURS[RIGHT, TILE] = 1


def neighbours(tiles: NDArray[Any]) -> NDArray[np.float32]:
    """For each tile, how many of `tiles` could share a meld of three with it."""
    return np.asarray(tiles.astype(np.float32) @ NEIGHBOURS)


def pairs(first: NDArray[Any], second: NDArray[Any]) -> Scores:
    """For each tile, the ways to meld it with one tile of `first` and one of `second`."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    ways = first[:, LEFT] * second[:, RIGHT] + first[:, RIGHT] * second[:, LEFT]
    # Not `ways @ OWNER`, since BLAS's threads would slow the quick baselines several times over.
    by_tile = np.zeros((len(ways), KINDS), np.float32)
    by_tile[:, :JOKER] = np.add.reduceat(ways[:, _BY_TILE], _FIRST_OF_TILE, axis=1)
    return by_tile


def tiles_of(counts: Counts) -> list[rk.Tile]:
    """One row of counts as a sorted list."""
    return [rk.Tile(tile) for tile in np.repeat(np.arange(KINDS), counts).tolist()]


def highest(tiles: Counts) -> Actions:
    """The first tile of `HIGHEST_FIRST` in each row of counts or of a mask, or else STOP."""
    present = tiles[:, HIGHEST_FIRST] > 0
    return np.where(present.any(axis=1), HIGHEST_FIRST[present.argmax(axis=1)], STOP)


def can_stop(masks: Masks) -> NDArray[np.bool_]:
    """Whether the turn may end with the picks as they are."""
    ends = masks[:, rk.Action.END_TURN] | masks[:, rk.Action.DRAW]
    return np.asarray((ends > 0) | masks[:, rk.Action.DISCARD :].any(axis=1))


def automatic_actions(action_masks: Masks) -> Actions:
    """A winning action or the only one, and UNDECIDED where there is a choice to make."""
    actions = np.where(action_masks.sum(1, np.int8) <= 1, action_masks.argmax(1), UNDECIDED)
    for winning in (rk.Action.TAKE_TRUMP, rk.Action.GO_OUT):
        if winning < action_masks.shape[1]:
            actions[action_masks[:, winning] != 0] = winning
    return actions


def short_play(observations: Observations, masks: Masks) -> Actions:
    """The next pick of a short play: the highest playable tile, until the turn can end."""
    return np.where(can_stop(masks), STOP, highest(masks))


class Tactics:
    """Edits copies of observations, to ask what would follow from a hypothetical move."""

    def __init__(self, rules: rk.Rules) -> None:
        self.rules = rules
        self.layout = rk.Layout(rules)
        self.analyst = rk.Analyst(rules)

    def counts(self, observations: Observations, field: str) -> Counts:
        return self.layout.view(observations).counts(field)

    def adding(self, observations: Observations, field: str, tiles: Counts) -> Observations:
        """A copy of the observations with more tiles in one field."""
        edited = observations.copy()
        self.counts(edited, field)[...] += tiles
        return edited

    def picking(self, observations: Observations, tiles: Actions) -> Observations:
        """A copy of the observations with one more tile picked in each."""
        return self.adding(observations, "picks", ONE_TILE[tiles])

    def without_picks(self, observations: Observations) -> Observations:
        return self.adding(observations, "picks", -self.counts(observations, "picks"))

    def laying(self, observations: Observations) -> Observations:
        """A copy with the picks moved to the table. Locked melds are left as they were."""
        picks = self.counts(observations, "picks")
        edited = self.without_picks(observations)
        self.counts(edited, "rack")[...] -= picks
        self.counts(edited, "table")[...] += picks
        return edited

    def free_to_meld(self, observations: Observations) -> Observations:
        """The position after the take, as if a seat that has not opened could lay any melds."""
        edited = observations.copy()
        view = self.layout.view(edited)
        unopened = view.opened[:, 0] == 0
        view.table[unopened] = view.table_jokers[unopened] = view.locked[unopened] = 0
        view.opened[:, 0] = 1
        view.must_take[...] = 0
        return edited

    def towards(self, observations: Observations, plays: Counts) -> Actions:
        """The next pick on the way to each play, or STOP once it is all picked."""
        return highest(plays - self.counts(observations, "picks"))

    def towards_best(self, observations: Observations, objective: Objective = "tiles") -> Actions:
        return self.towards(observations, self.analyst.best_plays(observations, objective))

    def complete(
        self, observations: Observations, choose: Callable[[Observations, Masks], Actions]
    ) -> tuple[Observations, Actions]:
        """Let `choose` go on picking until it does something else.

        Returns the observations with all the picks in them, and that last choice.
        """
        observations = observations.copy()
        last = np.full(len(observations), STOP)
        rows = np.arange(len(observations))
        while rows.size:
            current = observations[rows]
            last[rows] = choose(current, self.analyst.action_masks(current))
            rows = rows[(last[rows] != STOP) & (last[rows] < KINDS)]
            observations[rows] = self.picking(observations[rows], last[rows])
        return observations, last

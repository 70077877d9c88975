"""The move generator for agents: batched answers from observations alone."""

from collections.abc import Callable
from typing import Final

import numpy as np

from rummikub_env.engine import codec
from rummikub_env.engine.observation import Layout, checked_observations
from rummikub_env.engine.refusals import raise_if_fault
from rummikub_env.kernel import queries
from rummikub_env.kernel.facts import records
from rummikub_env.kernel.jit import Array
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import KINDS
from rummikub_env.support.checks import as_bytes, require_known


def by_points(objective: str) -> bool:
    require_known("objective", [objective], ("tiles", "points"))
    return objective == "points"


class Analyst:
    """Answers what a player could work out from what it sees, as if it were to move.

    Each method takes observations of shape (n, size), from games of any player count. To ask
    "what if", edit a copy through `Layout.view`, for instance by adding picks. An observation
    that leaves the question no meaning, such as one of other tiles, raises ValueError.
    """

    FACTS: Final = records.FACTS

    def __init__(self, rules: Rules | str = "sabra") -> None:
        self.rules = Rules.of(rules)
        self.layout = Layout(self.rules)

    def action_masks(self, observations: Array) -> Array:
        """The exact masks, int8 of shape (n, actions)."""
        rows = checked_observations(observations, self.layout)
        masks = np.empty((len(rows), self.rules.num_actions), np.int8)
        self._ask(queries.action_masks, rows, masks)
        return masks

    def best_plays(
        self, observations: Array, objective: str = "tiles", jokers: bool = True
    ) -> Array:
        """A play with the most `"tiles"` or `"points"` that holds the picks, as (n, 53) counts.

        A row is zero where there is none. With `jokers` off, no joker is added to the picks.
        """
        rows = checked_observations(observations, self.layout)
        plays = np.zeros((len(rows), KINDS), np.int8)
        self._ask(queries.best_plays, rows, by_points(objective), bool(jokers), plays)
        return plays

    def unseen_could_go_out(self, observations: Array) -> Array:
        """Whether an opened rack of all the unseen tiles could be laid, as (n,) booleans.

        Picks that are a legal play are laid first.
        """
        rows = checked_observations(observations, self.layout)
        answers = np.empty(len(rows), np.bool_)
        self._ask(queries.unseen_go_out, rows, answers)
        return answers

    def small_plays(self, observations: Array, action_masks: Array) -> tuple[Array, Array]:
        """How quickly each legal pick can be made into a play, and whether that is safe.

        Returns two (n, 53) arrays. The first is 1 where the picks and the tile are a play, 2 or 3
        where a numbered tile needs one or two of its neighbours (in its number, or within two
        in its colour) for that, and 0 elsewhere. The second is true where, after one such
        play of that size, `unseen_could_go_out` is false.
        """
        rows = checked_observations(observations, self.layout)
        masks = self._checked_masks(action_masks, len(rows))
        sizes, safe = np.zeros((2, len(rows), KINDS), np.int8)
        self._ask(queries.small_plays, rows, masks, sizes, safe)
        return sizes, safe > 0

    def facts(self, observations: Array, action_masks: Array) -> Array:
        """What the built-in networks are told, as (n,) records of int8 in which 16 stands for 1.

        Their fields are `tiles` (53 records), `offer` and `totals`. Unlike the other answers,
        some are estimates.
        """
        rows = checked_observations(observations, self.layout)
        facts = np.zeros(len(rows), self.FACTS)
        self._ask(queries.describe, rows, self._checked_masks(action_masks, len(rows)), facts)
        return facts

    def loose_tiles(self, observations: Array) -> tuple[Array, Array]:
        """What the best play would leave of the rack, had it opened, and whether it could go out.

        Returns (n, 53) counts and (n,) booleans. Like the facts, these are estimates.
        """
        rows = checked_observations(observations, self.layout)
        answers = np.zeros((len(rows), KINDS + 1), np.int8)
        self._ask(queries.describe_racks, rows, answers)
        return answers[:, :KINDS], answers[:, KINDS] > 0

    def winning_hands(
        self, observations: Array, pool: Array | None = None
    ) -> tuple[Array, Array, Array]:
        """A weight that grows with the chance of going out soon, with the trump or without.

        Returns it as (n, 1), then as (n, 53) with one more of each tile, and with one fewer. It is
        an estimate, as if the seat had opened, and zero for a hand of over 15 tiles. Tiles come
        from the unseen ones, or from the (n, 53) counts of `pool`.
        """
        rows = checked_observations(observations, self.layout)
        unseen = self.layout.view(rows).counts("unseen")
        to_come = np.array(unseen if pool is None else np.broadcast_to(pool, unseen.shape), np.int8)
        sums = np.zeros((len(rows), 1 + 2 * KINDS))
        self._ask(queries.winning_hands, rows, np.ascontiguousarray(to_come), sums)
        weight, gains, spared = np.split(sums, [1, 1 + KINDS], axis=1)
        return weight, weight + gains, spared

    def _checked_masks(self, action_masks: Array, count: int) -> Array:
        masks = np.require(as_bytes("masks", np.asarray(action_masks), 1), np.int8, ["C", "W"])
        if masks.shape != (count, self.rules.num_actions):
            raise ValueError(f"expected a mask for each observation, not shape {masks.shape}")
        return masks

    def _ask(self, query: Callable[..., tuple[int, int]], *arguments: object) -> None:
        row, fault = query(codec.workspace(), codec.settings(self.rules), *arguments)
        raise_if_fault("observation", row, fault)

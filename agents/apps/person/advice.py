"""What an agent would do in the mover's place."""

from collections import Counter
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import rummikub_env as rk
from agents.apps.person.human import without
from agents.apps.person.runner import hashed_seed
from agents.base import Agent, act_explained, in_units, reseed


class Advice(NamedTuple):
    """The rest of a `turn`, and each of its `steps` as `Move.describe` gives it.

    `positions` are those before the steps, and `reward` is what the steps' values predict.
    """

    turn: rk.Turn
    steps: list[dict[str, Any]]
    positions: list[rk.Position]
    reward: str

    @property
    def first_table(self) -> tuple[rk.Meld, ...]:
        """The table after the next play. With `play_after_opening`, that may be the opening."""
        tables = (position.table for position in self.positions)
        return next(
            (table for table in tables if table != self.positions[0].table), self.turn.table
        )

    def rest_from(self, position: rk.Position) -> "Advice | None":
        """What is left of the advice at `position`, if following it has led there."""
        for index, own in enumerate(self.positions):
            if own.rack == position.rack and Counter(own.table) == Counter(position.table):
                turn = _since(position, self.turn)
                return Advice(turn, self.steps[index:], self.positions[index:], self.reward)
        return None


def advise(game: rk.Game, agent: Agent) -> Advice:
    """Let the agent finish this turn in a copy of the game. It stops if it draws a hidden tile."""
    seat, before = game.player, game.position
    # Seeded by the observation: a question keeps its answer, and questions sample independently.
    reseed(agent, hashed_seed(game.observe().tobytes()))
    seating = rk.Seating({seat: agent}, [range(game.rules.players)])
    if agent.needs_context:
        for earlier, move in game.record().walk():
            if move and earlier.player == seat:
                seating.action_in(earlier)  # to fill its memory

    trial, steps, positions = game.resample(seat), [], []
    reward = getattr(agent, "values_in", "win")
    while True:
        positions.append(trial.position)
        act_explained(trial, agent, seating.action_in(trial))
        move = trial.record().moves[-1]
        steps.append(move.describe(positions[-1]))
        if len(trial.history) > len(game.history):
            return Advice(_since(before, trial.history[-1]), steps, positions, reward)
        if move.action == rk.Action.DRAW:
            return Advice(rk.Turn(seat, before.table, drawn=1), steps, positions, reward)


def describe_value(advice: Advice) -> str:
    """The first step's value, as a chance of winning or as points. Empty if it has none."""
    value, players = advice.steps[0]["value"], advice.positions[0].rules.players
    if value is None:
        return ""
    worth = in_units(value, advice.reward, players)
    if advice.reward == "score":
        return f"a score of about {round(worth):+} points in this game"
    return f"a chance of about {worth:.0%} of winning this game"


def _since(position: rk.Position, turn: rk.Turn) -> rk.Turn:
    """`turn` without the tile taken, or the opening laid, before `position`."""
    if position.rules.discards and not position.must_take:
        turn = replace(turn, drawn=0, took=None)
    return replace(turn, laid=tuple(without(chain(*turn.table), chain(*position.table))))

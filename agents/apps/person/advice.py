"""What an agent would do in the mover's place."""

from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import rummikub_env as rk
from agents.apps.person.human import without
from agents.apps.person.runner import hashed_seed
from agents.base import Agent, act_explained, reseed


class Advice(NamedTuple):
    """The rest of a `turn`, and each of its `steps` as `Move.describe` gives it.

    `first_table` is the table after the turn's first play. With `play_after_opening`, that is the
    opening alone.
    """

    turn: rk.Turn
    steps: list[dict[str, Any]]
    first_table: tuple[rk.Meld, ...]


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

    trial, steps, opening = game.resample(seat), [], None
    while True:
        position = trial.position
        act_explained(trial, agent, seating.action_in(trial))
        move = trial.record().moves[-1]
        steps.append(move.describe(position))
        if trial.position.just_opened and not position.just_opened:
            opening = trial.position.table
        if len(trial.history) > len(game.history):
            turn = _since(before, trial.history[-1])
            return Advice(turn, steps, opening or turn.table)
        if move.action == rk.Action.DRAW:
            return Advice(rk.Turn(seat, before.table, drawn=1), steps, before.table)


def _since(position: rk.Position, turn: rk.Turn) -> rk.Turn:
    """`turn` without the tile taken, or the opening laid, before `position`."""
    if position.rules.discards and not position.must_take:
        turn = replace(turn, drawn=0, took=None)
    return replace(turn, laid=tuple(without(chain(*turn.table), chain(*position.table))))

"""What an agent would do in the mover's place."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import rummikub_env as rk
from agents.apps.person.sitting import agent_move, ask
from agents.base import Agent, reseed


@dataclass(frozen=True)
class Advice:
    """What is left of a `turn`, and each of its `steps` as `Move.in_words` gives it.

    `first_table` is the table after its first play: an opening may be a play of its own.
    """

    turn: rk.Turn
    steps: list[dict[str, Any]]
    first_table: tuple[rk.Meld, ...]


def advise(game: rk.Game, agent: Agent) -> Advice:
    """The rest of this turn, or of it up to a draw: what comes next depends on a hidden tile.

    The game is left alone, and the same question gets the same answer.
    """
    seat, before = game.player, game.position
    reseed(agent, 0)
    seating = rk.Seating({seat: agent}, [range(game.rules.players)])
    if agent.needs_context:
        for earlier, move in game.record().walk():
            if move and earlier.player == seat:
                ask(earlier, seating)  # so that it remembers what this seat has seen

    trial, steps, opening = game.resample(seat), [], None
    while True:
        position = trial.position
        agent_move(trial, seating)
        move = trial.record().moves[-1]
        steps.append(move.in_words(position))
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
    now, then = (Counter(t for meld in side.table for t in meld) for side in (turn, position))
    return replace(turn, laid=tuple(sorted((now - then).elements())))

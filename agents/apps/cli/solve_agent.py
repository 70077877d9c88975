"""`rummikub solve --agent`: an agent's turn in a typed position."""

from collections.abc import Sequence
from typing import Any

import rummikub_env as rk
from agents.apps.person.advice import Advice

_OPTIONS_SHOWN = 5


def game_at(
    spec: dict[str, Any], table: Sequence[rk.Meld], rules: rk.Rules
) -> tuple[rk.Game, list[str]]:
    """The game for a position, and a list of what was assumed where the position was silent."""
    game = rk.Game(rules, position=spec)
    mover, opened = game.player, spec["opened"]
    rivals = [seat for seat in range(rules.players) if seat != mover]
    assumed = []
    if isinstance(opened, bool):
        others = opened or bool(table)  # someone laid those melds
        by_seat = [opened if seat == mover else others for seat in range(rules.players)]
        game = rk.Game(rules, position=spec | {"opened": by_seat})
        who = "the rival has" if len(rivals) == 1 else "the rivals have"
        assumed.append(f"{who} {'opened' if others else 'not opened'}")

    position, racks = game.position, spec.get("racks") or [None] * rules.players
    assumed += [
        f"seat {seat} holds {len(position.racks[seat])} tiles"
        for seat in rivals
        if racks[seat] is None
    ]
    if "pool" not in spec:
        assumed.append(f"the pool holds {len(position.pool)}")
    if rules.discards and "trump" not in spec:
        assumed.append(f"the trump is {position.trump}")
    if position.dead and "dead" not in spec:
        assumed.append(f"{len(position.dead)} random tiles are out of the game")
    if rules.discards and not spec.keys() & {"must_take", "discard"}:
        assumed.append("this turn's tile is already in the rack")
    return game, [*assumed, "no earlier turn was seen"]


def as_data(name: str, advice: Advice, assumed: list[str]) -> dict[str, Any]:
    turn = advice.turn
    return {
        "agent": name,
        "draws": bool(turn.drawn),
        "takes": turn.took and str(turn.took),
        "discard": turn.discarded and str(turn.discarded),
        "steps": [
            {"move": step["move"], "probabilities": dict(step["options"]), "value": step["value"]}
            for step in advice.steps
        ],
        "assumed": assumed,
    }


def format_steps(advice: Advice) -> list[str]:
    if not any(step["options"] for step in advice.steps):
        return ["It has no probabilities and no value."]
    lines = [f"{'Step':<14}{'Value':<7}Probabilities"]
    for step in advice.steps:
        value = "" if step["value"] is None else f"{step['value']:+.2f}"
        options = [
            f"{move} {probability:.1%}"
            for rank, (move, probability) in enumerate(step["options"])
            if rank < _OPTIONS_SHOWN or move == step["move"]
        ]
        lines.append(f"{step['move']:<14}{value:<7}{', '.join(options)}")
    return lines

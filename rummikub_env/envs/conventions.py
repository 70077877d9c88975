"""How every environment seeds its deals, reads `options`, fills `info` and reports a forfeit."""

import warnings
from collections.abc import Mapping
from typing import Any, Final

import numpy as np
from gymnasium.error import ResetNeeded

from rummikub_env.engine.actions import action_name
from rummikub_env.engine.live import LiveGame
from rummikub_env.render.position import Position
from rummikub_env.rulebook.rules import Rules
from rummikub_env.support.seeds import FIRST_RESERVED

ResetOptions = Mapping[str, Any]

BLANK_INFO: Final = {"illegal_action": False, "score": 0.0, "ending": 0, "turns": 0}
"""Numbers under fixed keys, as TorchRL needs them. The last three are set when a game ends."""


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(FIRST_RESERVED))


def read_options(options: ResetOptions | None, rules: Rules) -> ResetOptions:
    """Check the options of a `reset`, before it changes anything. Unknown keys are ignored."""
    if not isinstance(options, Mapping | None):
        raise ValueError(f"options must be a dict such as {{'position': ...}}, not {options!r}")
    start_position(options or {}, rules, seed=0)
    return options or {}


def start_position(options: ResetOptions, rules: Rules, seed: int) -> Position | None:
    spec = options.get("position")
    return None if spec is None else Position.from_spec(spec, rules, seed)


def info(game: LiveGame, seat: int, illegal: bool = False) -> dict[str, Any]:
    values = BLANK_INFO | {"illegal_action": illegal}
    if game.over:
        values |= {"score": game.scores[seat], "ending": int(game.ending), "turns": game.turns}
    return values


def reset_needed() -> ResetNeeded:
    return ResetNeeded("no game is under way: call reset() first")


class ForfeitWarning:
    """Warns the first time that an environment's game is lost to an illegal action."""

    def __init__(self, illegal: str) -> None:
        self._due = illegal == "forfeit"

    def __call__(self, action: Any) -> None:
        if self._due:
            self._due = False
            warnings.warn(
                f"'{action_name(np.asarray(action).item())}' is not legal here, so the game is "
                "forfeited. Choose among the actions in the 'action_mask', or pass "
                "illegal='raise'. Later forfeits show only in info['illegal_action'].",
                stacklevel=3,
            )

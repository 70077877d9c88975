"""The actions by name, and the errors for those that cannot be taken."""

from enum import IntEnum
from numbers import Integral

import numpy as np

from rummikub_env.kernel.jit import Array
from rummikub_env.rulebook import rules as rulebook
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import JOKER, TILES


class Action(IntEnum):
    """Actions 0 to 52 pick the tile of that index, and `DISCARD + tile` discards one."""

    JOKER = int(JOKER)
    END_TURN = rulebook.END_TURN
    DRAW = rulebook.DRAW
    GO_OUT = rulebook.GO_OUT
    TAKE_DISCARD = rulebook.TAKE_DISCARD
    TAKE_TRUMP = rulebook.TAKE_TRUMP
    DISCARD = rulebook.DISCARD


class IllegalAction(ValueError):
    """A move that the rules do not allow now. The game is as it was."""


def action_name(action: int) -> str:
    """An action in words: "pick r5", "end turn", "discard j"."""
    if not 0 <= action < rulebook.MAX_ACTIONS:
        raise ValueError(f"there is no action {action}")
    if action <= Action.JOKER:
        return f"pick {TILES[action]}"
    if action >= Action.DISCARD:
        return f"discard {TILES[action - Action.DISCARD]}"
    return Action(action).name.lower().replace("_", " ")


def checked_action(action: object, rules: Rules) -> int:
    if type(action) is not int:
        if isinstance(action, np.ndarray) and action.size == 1:
            action = action.item()
        if isinstance(action, bool) or not isinstance(action, Integral):
            raise IllegalAction(f"an action is a whole number, not {action!r}")
        action = int(action)
    if not 0 <= action < rules.num_actions:
        raise IllegalAction(f"action {action} is outside the space 0 to {rules.num_actions - 1}")
    return action


def illegal_action(action: int, mask: Array, where: str = "") -> IllegalAction:
    legal = ", ".join(action_name(int(other)) for other in np.flatnonzero(mask))
    problem = f"action {action} ({action_name(action)}) is not legal{where}"
    return IllegalAction(f"{problem}; legal now: {legal}")

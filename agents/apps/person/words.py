"""Turns and penalties in a player's words."""

from dataclasses import replace

import rummikub_env as rk

_COUNTS = ("no tile", "one tile", "two tiles", "three tiles")


def deeds(turn: rk.Turn) -> str:
    """What follows the player's name, as in "draws a tile". A fault is too long to list."""
    return replace(turn, fault="").deeds


def describe_penalty(turn: rk.Turn) -> str:
    """To the person who took this turn. Empty if it had no penalty."""
    if not turn.penalty:
        return ""
    drawn, cause = _COUNTS[turn.penalty_drawn], turn.fault and f", because {turn.fault}"
    return f"{turn.penalty.capitalize()}: you drew {drawn} as a penalty{cause}"

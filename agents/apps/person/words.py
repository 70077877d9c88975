"""Rules, turns and penalties in a player's words."""

from dataclasses import replace

import rummikub_env as rk

_COUNTS = ("no tile", "one tile", "two tiles", "three tiles")


def describe_rules(rules: rk.Rules) -> list[str]:
    """Sentences on what sets this game apart from the others."""
    limit = rules.limit_in_force or 0
    facts = {
        f"The set has {len(rules.tiles)} tiles.": True,
        f"Your first play needs {rules.opening_points} points from your own tiles.": True,
        "A turn begins by taking a tile, and ends with a discard.": rules.discards,
        "You must play if you can.": limit == 1,
        f"You must play if you can while you hold {limit} tiles or more.": limit > 1,
        "A joker locks its meld: no tile may leave it.": rules.jokers and rules.locked_jokers,
        "Jokers move freely.": rules.jokers and not rules.locked_jokers,
    }
    return [fact for fact, holds in facts.items() if holds]


def deeds(turn: rk.Turn) -> str:
    """What follows the player's name, as in "draws a tile". A fault is too long to list."""
    return replace(turn, fault="").deeds


def describe_penalty(turn: rk.Turn) -> str:
    """To the person who took this turn. Empty if it had no penalty."""
    if not turn.penalty:
        return ""
    drawn, cause = _COUNTS[turn.penalty_drawn], turn.fault and f", because {turn.fault}"
    return f"{turn.penalty.capitalize()}: you drew {drawn} as a penalty{cause}"

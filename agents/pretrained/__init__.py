"""The shipped networks, and which of them is the strongest for a game.

A released name always means the same weights: a better network gets the next number.
"""

from pathlib import Path

import rummikub_env as rk

PRETRAINED = "pretrained"
_FOLDER = Path(__file__).parent
NAMES = tuple(sorted(path.stem for path in _FOLDER.glob("*.pt")))
#: The networks that learned one game, by its rule set, its players and whether it has a hold limit.
_SPECIALISTS = {
    ("sabra", 2, True): ["duel-1"],
    ("sabra", 2, False): ["hoard-1"],
    ("sabra", 4, False): ["table-1"],
    ("modern", 4, False): ["modern-2"],
    ("american", 2, False): ["american-2"],
}


def is_pretrained(spec: str) -> bool:
    return spec.partition(":")[0] == PRETRAINED


def paths_of(spec: str, rules: rk.Rules) -> list[Path]:
    """The file of `pretrained:NAME`; or for `pretrained`, those for the game, the best first."""
    _, is_named, name = (part.strip() for part in spec.partition(":"))
    if is_named and name not in NAMES:
        raise ValueError(f"no shipped network is called {name!r:.60}; try {', '.join(NAMES)}")
    return [_FOLDER / f"{each}.pt" for each in ([name] if is_named else _ranked(rules))]


def _ranked(rules: rk.Rules) -> list[str]:
    """Each rule set's first network learned at tables of every size, with no hold limit."""
    game = rules.name, rules.players, rules.limit_in_force is not None
    is_tiny = rules.players == 2 and not rk.TASKS["tiny-v0"].rules.misfit(rules)
    return [*(["tiny-1"] if is_tiny else _SPECIALISTS.get(game, ())), f"{rules.name}-1"]

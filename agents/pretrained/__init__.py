"""The shipped networks, and which of them is the strongest for a game.

A released name always means the same weights: a better network gets the next number.
"""

from pathlib import Path

import rummikub_env as rk

PRETRAINED = "pretrained"
_FOLDER = Path(__file__).parent
NAMES = tuple(sorted(path.stem for path in _FOLDER.glob("*.pt")))


def is_pretrained(spec: str) -> bool:
    return spec.partition(":")[0] == PRETRAINED


def paths_of(spec: str, rules: rk.Rules) -> list[Path]:
    """The file of `pretrained:NAME`; or for `pretrained`, those for the game, the best first."""
    _, is_named, name = (part.strip() for part in spec.partition(":"))
    if is_named and name not in NAMES:
        raise ValueError(f"no shipped network is called {name!r:.60}; try {', '.join(NAMES)}")
    return [_FOLDER / f"{each}.pt" for each in ([name] if is_named else _ranked(rules))]


def _ranked(rules: rk.Rules) -> list[str]:
    return [f"{rules.name}-1"]

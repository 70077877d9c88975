"""The shipped networks, and which of them plays a game.

A released name always means the same weights: a better network gets the next number.
"""

from pathlib import Path

import rummikub_env as rk

PRETRAINED = "pretrained"
_FOLDER = Path(__file__).parent
NAMES = tuple(sorted(path.stem for path in _FOLDER.glob("*.pt")))
#: The networks that learned one game alone, and that game.
_SPECIALISTS = {
    "duel-1": rk.TASKS["duel-v0"].rules,
    "table-1": rk.TASKS["table-v0"].rules,
    "american-2": rk.TASKS["american-v0"].rules,
    "hoard-1": rk.TASKS["hoard-v0"].rules,
    "tiny-1": rk.TASKS["tiny-v0"].rules,
    "modern-2": rk.Rules.preset("modern", players=4),
}
#: Up to this hold limit `duel-1` beats the networks that never met one, in `modern` too.
_LOW_LIMIT = 20


def is_pretrained(spec: str) -> bool:
    return spec.partition(":")[0] == PRETRAINED


def paths_of(spec: str, rules: rk.Rules) -> list[Path]:
    """The file of `pretrained:NAME`; or for `pretrained`, those for the game, the best first."""
    _, is_named, name = (part.strip() for part in spec.partition(":"))
    if is_named and name not in NAMES:
        raise ValueError(f"no shipped network is called {name!r:.60}; try {', '.join(NAMES)}")
    return [_FOLDER / f"{each}.pt" for each in ([name] if is_named else _ranked(rules))]


def generalist(rules: rk.Rules) -> str:
    """The rule set's network that learned at tables of every size."""
    return f"{rules.name}-1"


def _ranked(rules: rk.Rules) -> list[str]:
    games = dict(_SPECIALISTS)
    if not rules.discards and rules.hold_limit is not None and rules.hold_limit <= _LOW_LIMIT:
        games["duel-1"] = rk.Rules.preset(rules.name, hold_limit=rules.hold_limit)
    own = [
        name
        for name, game in games.items()
        if game.players == rules.players and not game.misfit(rules)
    ]
    return [*own, generalist(rules)]

"""The shipped networks, and which of them plays a game.

A released name always means the same weights: a better network gets the next number.
"""

from pathlib import Path

import rummikub_env as rk

PRETRAINED = "pretrained"
TINY_TILES = 44  # A game with at most so many is nearest to tiny-v0.
_FOLDER = Path(__file__).parent
NAMES = tuple(sorted(path.stem for path in _FOLDER.glob("*.pt")))


def is_pretrained(spec: str) -> bool:
    return spec.partition(":")[0] == PRETRAINED


def paths_of(spec: str, rules: rk.Rules, any_seats: bool = False) -> list[Path]:
    """The file of `pretrained:NAME`. For `pretrained`, those that fit the game, best first.

    A config with `init_from: pretrained` may ask for the shape of a later one in the list.
    """
    _, is_named, name = (part.strip() for part in spec.partition(":"))
    if is_named and name not in NAMES:
        raise ValueError(f"no shipped network is called {name!r:.60}; try {', '.join(NAMES)}")
    specialists = [] if is_named or any_seats else _with_earlier(_specialist(rules))
    names = [name] if is_named else [*specialists, generalist(rules), f"{rules.name}-1"]
    return [_FOLDER / f"{each}.pt" for each in dict.fromkeys(names)]


def generalist(rules: rk.Rules) -> str:
    """The strongest network that has played this game's preset with two, three and four."""
    return "american-3" if rules.discards else "generalist-1"


def _specialist(rules: rk.Rules) -> str | None:
    """The network trained on the nearest game, if there is one."""
    if rules.players == 4 and not rk.TASKS["table-v0"].rules.misfit(rules):
        return "table-2"
    if rules.players == 2 and not rules.discards:
        if len(rules.tiles) <= TINY_TILES:
            return "tiny-2"
        if rules.limit_in_force and rules.limit_in_force <= len(rules.tiles) / 5:
            return "duel-2"
    by_preset = {("sabra", 2): "hoard-2", ("american", 2): "american-3"}
    return by_preset.get((rules.name, rules.players))


def _with_earlier(name: str | None) -> list[str]:
    if name is None:
        return []
    series, _, number = name.rpartition("-")
    return [f"{series}-{each}" for each in range(int(number), 0, -1)]

"""What a user names for a plot or a report: under which label, and what its policy reads."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from agents.curves.reading import Source
from agents.curves.seeds import settings_of

Runs = Source | Sequence[Source] | Mapping[str, Source | Sequence[Source]]
RAW, FACTS, HIDDEN, UNKNOWN = "raw", "facts", "hidden tiles", "own inputs"


def labelled(runs: Runs) -> dict[str, list[Source]]:
    """A path is labelled by its last part, unless another path has the same."""
    if isinstance(runs, Mapping):
        return {str(label): _listed(sources) for label, sources in runs.items()}
    by_path = {
        os.fspath(source) if isinstance(source, str | os.PathLike) else f"curve {number}": source
        for number, source in enumerate(_listed(runs), start=1)
    }
    short = {path: Path(os.path.abspath(path)).name for path in by_path}
    uses = Counter(short.values())
    return {short[path] if uses[short[path]] == 1 else path: [by_path[path]] for path in by_path}


def _listed(sources: Source | Sequence[Source]) -> list[Source]:
    if isinstance(sources, Sequence) and not isinstance(sources, str):
        return [*sources]
    return [sources]


def reads(run: Path) -> str:
    """What a run's policy is given, as far as its config tells."""
    settings = settings_of(run)
    options: Any = settings.get("network_options") or {}
    if settings.get("sees_hidden_tiles"):
        return HIDDEN
    if ":" in str(network := settings.get("network", ":")):  # a user's class
        return UNKNOWN
    return RAW if network == "mlp" or options.get("inputs") == RAW else FACTS

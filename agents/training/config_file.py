"""Reading a config from YAML and `key=value` overrides."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agents.training.config import BUDGETS, GAME_KEYS, ConfigT, read_settings
from agents.yaml_files import parse_setting


def load(
    kind: type[ConfigT],
    path: str | Path | None,
    overrides: Iterable[str],
    base: Mapping[str, Any] | None,
) -> ConfigT:
    """The defaults or a task's, overlaid in turn by `base`, the file and the overrides.

    A key replaces its whole value, while `opponents.greedy=0` changes one entry of it.
    A budget replaces the one beneath it, whether that is in minutes or in steps, and a task
    replaces the game of `base`.
    """
    written = {} if path is None else read_settings(Path(path))
    parsed = [parse_setting(override) for override in overrides]
    replaced = GAME_KEYS if (written | dict(parsed)).get("task") is not None else ()
    settings = _overlay({k: v for k, v in (base or {}).items() if k not in replaced}, written)
    tuned = kind.task_settings(settings | dict(parsed))
    changes: dict[str, Any] = {}
    for name, value in parsed:
        key, dot, entry = name.partition(".")
        if dot and key in kind.model_fields:
            entries = (tuned | settings | changes).get(key, kind.model_fields[key].default)
            if not isinstance(entries, dict):
                raise ValueError(f"{key} has no entry {entry!r}: write {key}=VALUE")
            value = {**entries, entry: value}
        changes[key] = value
    return kind.of(_overlay(settings, changes))


def _overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    replaced = BUDGETS if any(above.get(key) is not None for key in BUDGETS) else ()
    return {key: value for key, value in below.items() if key not in replaced} | dict(above)

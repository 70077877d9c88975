"""Reading a config from YAML and `key=value` overrides."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agents.training.config import BUDGETS, GAME_KEYS, Config, task_settings
from agents.yaml_files import parse_settings, read_settings


def load_config(
    path: str | Path | None = None,
    overrides: Iterable[str] = (),
    base: Mapping[str, Any] | None = None,
) -> Config:
    """The defaults or a task's, overlaid in turn by `base`, the file and `key=value` overrides.

    A key replaces its whole value, while `opponents.greedy=0` changes one entry of it.
    A budget replaces the one beneath it, whether that is in minutes or in steps, and a task
    replaces the game of `base`.
    """
    written = {} if path is None else read_settings(Path(path))
    parsed = [_read_override(override) for override in overrides]
    replaced = GAME_KEYS if (written | dict(parsed)).get("task") is not None else ()
    settings = _overlay({k: v for k, v in (base or {}).items() if k not in replaced}, written)
    tuned = task_settings(settings | dict(parsed))
    changes: dict[str, Any] = {}
    for name, value in parsed:
        key, dot, entry = name.partition(".")
        if dot and key in Config.model_fields:
            entries = (tuned | settings | changes).get(key, Config.model_fields[key].default)
            if not isinstance(entries, dict):
                raise ValueError(f"{key} has no entry {entry!r}: write {key}=VALUE")
            value = {**entries, entry: value}
        changes[key] = value
    return Config.of(_overlay(settings, changes))


def _read_override(override: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in override.partition("="))
    if not (name and equals):
        raise ValueError(f"an override is written key=value, not {override!r:.60}")
    return name, parse_settings(f"value: {text}", name)["value"]


def _overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    replaced = BUDGETS if any(above.get(key) is not None for key in BUDGETS) else ()
    return {key: value for key, value in below.items() if key not in replaced} | dict(above)

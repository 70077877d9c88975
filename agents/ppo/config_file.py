"""Reading a config from YAML and `key=value` overrides."""

import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from agents.ppo.config import Config

MAX_BYTES = 64 * 1024
MAX_DEPTH = 16
_BUDGETS = {"minutes", "steps"}
_MISREAD_NUMBER = re.compile(r"[-+]?(0[\d_]+|\d+(:\d+)+(\.\d*)?)")  # YAML: 010 is 8, 1:30 is 90


def load_config(
    path: str | Path | None = None,
    overrides: Iterable[str] = (),
    base: Mapping[str, Any] | None = None,
) -> Config:
    """The defaults, overlaid in turn by `base`, the YAML file and the `key=value` overrides.

    A key replaces its whole value, while `opponents.greedy=0` changes one entry of it.
    A budget replaces the one beneath it, whether that is in minutes or in steps.
    """
    settings = _overlay(base or {}, {} if path is None else read_settings(Path(path)))
    changes: dict[str, Any] = {}
    for override in overrides:
        name, equals, text = (part.strip() for part in override.partition("="))
        if not (name and equals):
            raise ValueError(f"an override is written key=value, not {override!r:.60}")
        value = _parse(f"value: {text}", name)["value"]
        key, dot, entry = name.partition(".")
        if dot and key in Config.model_fields:
            entries = (settings | changes).get(key, Config.model_fields[key].default)
            if not isinstance(entries, dict):
                raise ValueError(f"{key} has no entry {entry!r}: write {key}=VALUE")
            value = {**entries, entry: value}
        changes[key] = value
    return Config.of(_overlay(settings, changes))


def read_settings(path: Path) -> dict[str, Any]:
    """The keys of a YAML file in UTF-8 or UTF-16, not yet checked."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"{path} is too large for a config: over {MAX_BYTES // 1024} KB")
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        encoding = "utf-16"
    elif b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    else:
        encoding = "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if re.search(r"^\t+[^\s#]", text, re.MULTILINE) and re.search(r"^ +[^\s#]", text, re.MULTILINE):
        raise ValueError(f"{path} indents some lines with tabs and others with spaces")
    # YAML forbids tabs for indenting, and takes a pasted no-break space for a letter.
    return _parse(text.replace("\xa0", " ").expandtabs(), str(path))


def _overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    replaced = _BUDGETS if any(above.get(key) is not None for key in _BUDGETS) else ()
    return {key: value for key, value in below.items() if key not in replaced} | dict(above)


def _parse(text: str, source: str) -> dict[str, Any]:
    try:
        if not _has_settings(text):
            return {}
        # Unresolved, so that ${...} stays text and reads nothing from the environment.
        settings: Any = OmegaConf.to_container(OmegaConf.load(io.StringIO(text)), resolve=False)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f", line {mark.line + 1}" if mark and "\n" in text else ""
        raise ValueError(f"{source}{place}: {error.problem}") from None
    except (yaml.YAMLError, OmegaConfBaseException, ValueError) as error:
        raise ValueError(f"{source}: {str(error).splitlines()[0]}") from None
    return dict(settings)


def _has_settings(text: str) -> bool:
    """Whether there is a mapping to load. Refuses what would load wrongly, or never."""
    depth, found = 0, False
    for event in yaml.parse(text):
        scalar = event.value if isinstance(event, yaml.ScalarEvent) and not event.style else ""
        problem = None
        if depth == 0 and (scalar or isinstance(event, yaml.SequenceStartEvent)):
            problem = "expected lines of the form `key: value`"
        elif _MISREAD_NUMBER.fullmatch(scalar):
            problem = f"write {scalar} as a plain number, with no leading zero or colon"
        elif depth > MAX_DEPTH:
            problem = f"nested more than {MAX_DEPTH} deep"
        if problem:
            mark: Any = event.start_mark
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
        found |= isinstance(event, yaml.MappingStartEvent)
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
    return found

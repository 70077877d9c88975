"""Reading YAML as people write it, into keys and plain values."""

import io
import re
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

MAX_BYTES = 64 * 1024
MAX_DEPTH = 16
_MISREAD_NUMBER = re.compile(r"[-+]?(0[\d_]+|\d+(:\d+)+(\.\d*)?)")  # YAML: 010 is 8, 1:30 is 90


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
    return parse_settings(text.replace("\xa0", " ").expandtabs(), str(path))


def parse_settings(text: str, source: str) -> dict[str, Any]:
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

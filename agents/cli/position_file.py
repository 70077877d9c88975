"""Reads the position files of `rummikub solve`: JSON, or YAML as a person would type it."""

import json
import reprlib
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

MAX_BYTES = 64 * 1024
# The keys that hold tiles, each with the depth of lists at which a number is a size, if any.
_TILE_KEYS = {"racks": 1, "pool": 0} | dict.fromkeys(
    ("table", "rack", "trump", "discard", "dead", "taken")
)


def read_position_file(path: Path) -> dict[str, Any]:
    """The file's entries, with keys in lower case and empty ones left out."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    try:
        if len(content) > MAX_BYTES:
            raise ValueError(f"over the limit of {MAX_BYTES // 1024} KiB for a position")
        return _parse(_decode(content))
    except RecursionError:
        raise ValueError(f"{path}: nested too deeply to be a position") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _decode(content: bytes) -> str:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")  # what older Windows editors write
    # YAML takes neither a tab nor a no-break space for a blank.
    return unicodedata.normalize("NFKC", text).expandtabs()


def _parse(text: str) -> dict[str, Any]:
    """JSON is YAML too, so one parser reads both."""
    try:
        loader = yaml.SafeLoader(text)
        root = loader.get_single_node()
        if not isinstance(root, yaml.MappingNode):
            raise ValueError("expected keys with values, as in 'rack: r5 k9 k11'")
        return _entries((str(key.value), _value(node, loader, text)) for key, node in root.value)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"line {line} is neither JSON nor YAML: {error.problem}") from error
    except yaml.YAMLError as error:
        raise ValueError("not a text file") from error


def _value(node: yaml.Node, loader: yaml.SafeLoader, text: str) -> Any:
    if isinstance(node, yaml.ScalarNode) and not node.style and node.tag.endswith(":str"):
        # YAML would fold lines into one, but on a table they part the melds.
        return text[node.start_mark.index : node.end_mark.index]
    return loader.construct_document(node)


def _entries(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for written, value in pairs:
        if (key := written.strip().lower()) in entries:
            raise ValueError(f"{reprlib.repr(key)} is given twice")
        if key in _TILE_KEYS:
            _require_colours(key, value)
        entries[key] = value
    return {key: value for key, value in entries.items() if value is not None}


def _require_colours(key: str, value: Any, depth: int = 0) -> None:
    """Python takes a number for a tile's index, but a person who writes 5 does not mean k6."""
    if isinstance(value, list) and depth < 2:  # the notation refuses anything deeper
        for item in value:
            _require_colours(key, item, depth + 1)
    elif type(value) is int and depth != _TILE_KEYS[key]:
        raise ValueError(f"{key!r} holds the bare number {value}; a tile has a colour, as in r5")

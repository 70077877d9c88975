"""Reads the position files of `rummikub solve`: JSON, or YAML as a person would type it."""

import reprlib
import unicodedata
from pathlib import Path
from typing import Any

from agents.yaml_files import parse_mapping, read_text

# The keys that hold tiles, each with the depth of lists at which a number is a size, if any.
_TILE_KEYS = {"racks": 1, "pool": 0} | dict.fromkeys(
    ("table", "rack", "trump", "discard", "dead", "taken")
)


def read_position_file(path: Path) -> dict[str, Any]:
    """The file's entries, with keys in lower case and empty ones left out."""
    text = unicodedata.normalize("NFKC", read_text(path, "a position"))
    entries: dict[str, Any] = {}
    for written, value in parse_mapping(text, path, keep_lines=True).items():  # lines part melds
        if (key := str(written).strip().lower()) in entries:
            raise ValueError(f"{path}: {reprlib.repr(key)} is given twice")
        if key in _TILE_KEYS:
            _require_colours(key, value)
        entries[key] = value
    if not entries and "".join(text.split()) != "{}":  # which leaves it all to the options
        raise ValueError(f"{path}: expected keys with values, as in 'rack: r5 k9 k11'")
    return {key: value for key, value in entries.items() if value is not None}


def _require_colours(key: str, value: Any, depth: int = 0) -> None:
    """Python takes a number for a tile's index, but a person who writes 5 does not mean k6."""
    if isinstance(value, list) and depth < 2:  # the notation refuses anything deeper
        for item in value:
            _require_colours(key, item, depth + 1)
    elif type(value) is int and depth != _TILE_KEYS[key]:
        raise ValueError(f"{key!r} holds the bare number {value}; a tile has a colour, as in r5")

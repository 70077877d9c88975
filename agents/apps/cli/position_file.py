"""Reads the position files of `rummikub solve`: JSON, or YAML as a person would type it."""

import re
import reprlib
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any

import rummikub_env as rk
from agents.support.yaml_files import parse_mapping, read_text

# The keys that hold tiles, each with the depth of lists at which a number is a size, if any.
_TILE_KEYS = {"racks": 1, "pool": 0} | dict.fromkeys(
    ("table", "rack", "trump", "discard", "dead", "taken")
)


def read_position_file(path: Path) -> dict[str, Any]:
    """The file's entries, with keys in lower case and empty ones left out."""
    text = _hidden_from_yaml(unicodedata.normalize("NFKC", read_text(path, "a position")))
    entries: dict[str, Any] = {}
    for written, value in parse_mapping(text, path, keep_lines=True).items():  # a meld a line
        if (key := str(written).strip().lower()) in entries:
            raise ValueError(f"{path}: {reprlib.repr(key)} is given twice")
        entries[key] = _without_indices(key, value) if key in _TILE_KEYS else value
    if not entries and "".join(text.split()) != "{}":  # which leaves it all to the options
        raise ValueError(f"{path}: expected keys with values, as in 'rack: r5 k9 k11'")
    return {key: value for key, value in entries.items() if value is not None}


def _hidden_from_yaml(text: str) -> str:
    """YAML would take the joker `*` for an alias, and the colour in `red: 1 2 3` for a key."""
    text = re.sub(r"(?<![\w*])\*+(?![\w*])", lambda stars: " ".join("j" * len(stars[0])), text)
    return re.sub(
        r"\b([A-Za-z]{1,6}) ?: +", lambda key: f"{key[1]}:" if _is_colour(key[1]) else key[0], text
    )


@lru_cache(maxsize=256)
def _is_colour(word: str) -> bool:
    try:
        return bool(rk.parse_tiles(f"{word} 1", rk.Rules()))
    except ValueError:
        return False


def _without_indices(key: str, value: Any, depth: int = 0, is_coloured: bool = False) -> Any:
    """Refuse bare numbers: the Python API reads 5 as the index of k6, which no person means."""
    if isinstance(value, list) and depth < 3:  # the notation refuses anything deeper
        texts = [item for item in value if isinstance(item, str)]
        is_coloured = any(map(_is_colour, re.findall(r"\b[A-Za-z]{1,6}\b", " ".join(texts))))
        return [_without_indices(key, item, depth + 1, is_coloured) for item in value]
    if type(value) is not int or depth == _TILE_KEYS[key]:
        return value
    if not is_coloured:
        raise ValueError(f"{key!r} holds the bare number {value}; a tile has a colour, as in r5")
    return str(value)

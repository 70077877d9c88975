"""Checks on plain values that users supply, each with an error that names the value."""

import difflib
import reprlib
from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(
            f"{name} must be a whole number from {low} to {high}, not {reprlib.repr(value)}"
        )
    return int(value)


def plain(value: Any) -> Any:
    """A NumPy scalar, such as a field of an observation, as a Python value."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def flag(name: str, value: object) -> bool:
    """True or false, or 1 or 0 as observations hold them."""
    if not isinstance(value := plain(value), int) or value not in (0, 1):
        raise ValueError(f"{name} must be true or false, not {reprlib.repr(value)}")
    return bool(value)


def require_known(what: str, names: Iterable[object], known: Collection[str]) -> None:
    """Refuse the first of `names` that is not `known`, and suggest the nearest that is."""
    for name in names:
        if not isinstance(name, str) or name not in known:
            near = difflib.get_close_matches(str(name)[:80].lower(), known, n=1)
            hint = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(known)}"
            raise ValueError(f"unknown {what} {name!r:.300}; {hint}")


def seat_names(names: object, players: int) -> tuple[str, ...]:
    """A name for each seat, or none at all."""
    if (
        isinstance(names, list | tuple)
        and len(names) in (0, players)
        and all(isinstance(name, str) for name in names)
    ):
        return tuple(names)
    raise ValueError(f"names must be {players} texts, one for each seat, not {reprlib.repr(names)}")


def as_bytes(name: str, array: NDArray[Any], most: int = 127) -> NDArray[np.int8]:
    """Cast whole numbers back to int8, since a wrapper may have changed their dtype."""
    if array.dtype == np.int8:
        return array
    numeric = array.dtype.kind in "biuf"
    if not (numeric and ((array >= 0) & (array <= most) & (array == np.rint(array))).all()):
        raise ValueError(f"{name} hold whole numbers from 0 to {most}; give them unscaled")
    return array.astype(np.int8)


def printable(text: str) -> str:
    """A user's text on one line, with no control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)

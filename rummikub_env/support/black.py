"""A hint for users who write black as `b`, as other programs do. Here `b` is blue."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Final, TypeVar

HINT: Final = " (it would fit with b as black; here b is blue, and black is k)"

_LETTERS: Final = re.compile(r"(?<![a-z])[krboy]{1,4}(?![a-z])", re.IGNORECASE)
_DEEPEST: Final = 5  # the arguments, a position, its table, a meld, a (colour, number) pair

_T = TypeVar("_T")


def with_black_hint(read: Callable[..., _T], *typed: Any) -> _T:
    """Call `read(*typed)`. Add the hint to its ValueError if `b` as black would have worked."""
    try:
        return read(*typed)
    except ValueError as error:
        if HINT not in str(error) and fits_as_black(lambda *b: read(*b) is not None, *typed):
            error.args = (f"{error}{HINT}",)
        raise


def fits_as_black(fits: Callable[..., bool], *typed: Any) -> bool:
    """Whether there is a `b` in what was typed, and it `fits` once that is black."""
    changes: list[str] = []
    try:
        black = _as_black(typed, _DEEPEST, changes)
        return bool(changes) and fits(*black)
    except ValueError:
        return False


def _as_black(typed: Any, depth: int, changes: list[str]) -> Any:
    if isinstance(typed, str):
        black = _LETTERS.sub(lambda word: word[0].replace("b", "k").replace("B", "K"), typed)
        changes += [black] if black != typed else []
        return black
    if hasattr(typed, "__next__"):
        raise ValueError("an iterator cannot be read again")
    if depth and isinstance(typed, Mapping):
        return {key: _as_black(value, depth - 1, changes) for key, value in typed.items()}
    if depth and isinstance(typed, list | tuple):
        return [_as_black(item, depth - 1, changes) for item in typed]
    return typed

"""What lets kernels run as plain Python, under `NUMBA_DISABLE_JIT=1`.

Records are seen through ctypes, which treats them as compiled code does and NumPy does not: fields
are attributes, a narrow one reads as a full integer, and assigning a record copies it.
"""

import ctypes
import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numpy as np

_COUNTING = threading.Lock()


@cache
def _ctype(dtype: np.dtype[Any]) -> Any:
    if dtype.shape:
        return _ctype(np.dtype((dtype.base, dtype.shape[1:]))) * dtype.shape[0]
    if dtype.names:
        fields = [(name, _ctype(dtype[name])) for name in dtype.names]
        return type("Record", (ctypes.Structure,), {"_fields_": fields})
    return np.ctypeslib.as_ctypes_type(dtype)


def _as_records(value: Any) -> Any:
    has_records = isinstance(value, np.ndarray) and value.dtype.names
    return (_ctype(value.dtype) * len(value)).from_buffer(value) if has_records else value


def entry(function: Callable[..., Any]) -> Any:
    @wraps(function)
    def run(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):  # the mixing of seeds wraps round on purpose
            return function(*map(_as_records, arguments))

    return run


def overlay(row: np.ndarray[Any, Any], dtype: np.dtype[Any]) -> Any:
    return _ctype(dtype).from_address(row.ctypes.data)


def count_bits(bits: int) -> int:
    return (int(bits) % 2**64).bit_count()


def count_up(counter: np.ndarray[Any, Any]) -> int:
    with _COUNTING:
        counter[0] += 1
        return int(counter[0]) - 1

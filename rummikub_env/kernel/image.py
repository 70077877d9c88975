# mypy: allow-untyped-calls
"""The machine code of all entry points as bytes, and back again as functions to call."""

import pickle
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba.core import compiler, serialize
from numba.core.registry import cpu_target

from .pipeline import link


def dumps(entries: list[Any]) -> bytes:
    """Link the results of compiling each entry point."""
    libraries = link(entries)
    if any(library.has_dynamic_globals for library in libraries):
        raise ValueError("a kernel holds an address, such as a large array's, and cannot be kept")
    code = {library: library.serialize_using_object_code() for library in set(libraries)}
    stored = {}
    for entry, library in zip(entries, libraries, strict=True):
        described = entry.fndesc
        described.typemap = described.calltypes = None  # not needed, and not fit to be pickled
        parts = code[library], described, entry.environment, entry.signature
        stored[described.modname, described.qualname] = parts
    return bytes(serialize.dumps(stored))


def loads(image: bytes, functions: list[Callable[..., Any]]) -> dict[Any, Any]:
    """For each function, a dispatcher that runs its code, and refuses arguments of other types."""
    context, stored, dispatchers = cpu_target.target_context, pickle.loads(image), {}
    context.refresh()
    library_of = cache(context.codegen().unserialize_library)
    for function in functions:
        code, described, environment, signature = stored[function.__module__, function.__qualname__]
        start = context.get_executable(library_of(code), described, environment)
        dispatcher = dispatchers[function] = numba.njit(function)
        dispatcher.add_overload(
            compiler.compile_result(entry_point=start, signature=signature, objectmode=False)
        )
        dispatcher.disable_compile()
    return dispatchers

"""How kernels are compiled and cached, and how their records are declared."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
import platformdirs
from numba.core import event, types
from numba.extending import intrinsic, register_jitable

from .pipeline import PIPELINE

Function = TypeVar("Function", bound=Callable[..., Any])

Array: TypeAlias = np.ndarray[Any, Any]
Byte = Annotated[int, np.int8]
Short = Annotated[int, np.int16]
Index = Annotated[int, np.int32]

# Kernels allocate nothing, so reference counting would only cost time.
_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Let compiled code call this function."""
    return register_jitable(pipeline_class=PIPELINE, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """A kernel that is compiled into each caller, so that constant arguments shape its loops."""
    return register_jitable(pipeline_class=PIPELINE, forceinline=True, **_OPTIONS)(function)


def entry(function: Function) -> Function:
    """Compile a function that Python calls: on first use, cached on disk, without the GIL."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if folder := _cache_folder():
        default, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder  # type: ignore[attr-defined]
        dispatcher.enable_caching()
        numba.config.CACHE_DIR = default  # type: ignore[attr-defined]
    return cast(Function, dispatcher)


@cache
def _cache_folder() -> str | None:
    """A folder named after every kernel source, since Numba only watches an entry's own file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("rummikub_env")
    folder = Path(root, hashlib.sha256(sources).hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)


class _CompileNotice(event.Listener):
    """Explains the pause, once a process. Loading from the cache fires no event."""

    shown = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if not self.shown and module.startswith(__package__):
            self.shown = True
            later = "later starts are quick" if _cache_folder() else "no cache folder is writable"
            print(f"rummikub_env: compiling the game kernel ({later})...", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())  # type: ignore[no-untyped-call]


def dtype_of(hint: Any) -> np.dtype[Any]:
    """The NumPy layout of a record, which is declared as a class of annotated fields.

    A field is a number, another record, or `Annotated[list[Item], length]`.
    """
    if get_origin(hint) is Annotated:
        base, detail = get_args(hint)
        if get_origin(base) is not list:
            return cast("np.dtype[Any]", np.dtype(detail))
        item = dtype_of(get_args(base)[0])
        return cast("np.dtype[Any]", np.dtype((item.base, (detail, *item.shape))))
    if hint in (int, float, bool):
        return np.dtype({int: np.int64, float: np.float64, bool: np.bool_}[hint])
    fields = get_type_hints(hint, include_extras=True)
    return np.dtype([(name, dtype_of(field)) for name, field in fields.items()], align=True)


def _overlay(_context: Any, row: Any, dtype: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(row)(context, builder, arguments[0]).data
        return builder.bitcast(data, context.get_value_type(signature.return_type))

    return dtype.dtype(row, dtype), emit


def _count_bits(_context: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), emit


def _bit_index(_context: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


_intrinsic: Any = intrinsic  # its own annotations describe the generator, not the call
#: A contiguous row of bytes, seen as a record of the given dtype.
overlay: Callable[[Array, np.dtype[Any]], Any] = _intrinsic(_overlay)
#: How many bits are set.
count_bits: Callable[[int], int] = _intrinsic(_count_bits)
#: The index of the lowest bit that is set.
bit_index: Callable[[int], int] = _intrinsic(_bit_index)

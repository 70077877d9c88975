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

from ..rulebook import melds, rules, tiles
from ..support import seeds
from . import interpreted
from .pipeline import PIPELINE

Function = TypeVar("Function", bound=Callable[..., Any])

Array: TypeAlias = np.ndarray[Any, Any]
Byte = Annotated[int, np.int8]
Short = Annotated[int, np.int16]
Index = Annotated[int, np.int32]

_CONFIG: Any = numba.config  # its settings are made at run time
#: Kernels may import whole numbers from these modules, and nothing else from outside.
_OUTSIDE = (melds, rules, seeds, tiles)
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
    if _CONFIG.DISABLE_JIT:
        return cast(Function, interpreted.entry(function))
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if folder := _cache_folder():
        default, _CONFIG.CACHE_DIR = _CONFIG.CACHE_DIR, folder
        dispatcher.enable_caching()
        _CONFIG.CACHE_DIR = default
    return cast(Function, dispatcher)


@cache
def _cache_folder() -> str | None:
    """A folder named after all that is compiled in, since Numba only watches an entry's file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    constants = [item for one in _OUTSIDE for item in vars(one).items() if type(item[1]) is int]
    switches = (PIPELINE, _CONFIG.BOUNDSCHECK, _CONFIG.OPT, _CONFIG.DEBUGINFO_DEFAULT)
    key = hashlib.sha256(sources + repr((constants, switches)).encode()).hexdigest()
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("rummikub_env")
    folder = Path(root, key[:16])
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


def _primitive(compiled: Any, plain: Function) -> Function:
    return plain if _CONFIG.DISABLE_JIT else cast(Function, intrinsic(compiled))


#: A contiguous row of bytes, seen as a record of the given dtype.
overlay = _primitive(_overlay, interpreted.overlay)
#: How many bits are set.
count_bits = _primitive(_count_bits, interpreted.count_bits)
#: The index of the lowest bit that is set.
bit_index = _primitive(_bit_index, interpreted.bit_index)

"""How kernels are compiled, and how their records are declared."""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba.core import types
from numba.extending import intrinsic, register_jitable

from . import interpreted
from .cache import EntryCache
from .pipeline import PIPELINE

Function = TypeVar("Function", bound=Callable[..., Any])

Array: TypeAlias = np.ndarray[Any, Any]
Byte = Annotated[int, np.int8]
Short = Annotated[int, np.int16]
Index = Annotated[int, np.int32]

_CONFIG: Any = numba.config  # its settings are made at run time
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
    dispatcher._cache = EntryCache(function)
    return cast(Function, dispatcher)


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

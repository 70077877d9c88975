"""How kernels are compiled, and how their records are declared."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypeAlias, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba.core import types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, register_jitable

from . import cache, image, interpreted
from .pipeline import PIPELINE

Function = TypeVar("Function", bound=Callable[..., Any])

Array: TypeAlias = np.ndarray[Any, Any]
Byte = Annotated[int, np.int8]
Short = Annotated[int, np.int16]
Index = Annotated[int, np.int32]

_CONFIG: Any = numba.config  # its settings are made at run time
# Kernels allocate nothing, so reference counting would only cost time.
_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
_ENTRIES: list[Callable[..., Any]] = []
_DISPATCHERS: dict[Any, Any] = {}


def kernel(function: Function) -> Function:
    """Let compiled code call this function."""
    return register_jitable(pipeline_class=PIPELINE, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """A kernel that is compiled into each caller, so that constant arguments shape its loops."""
    return register_jitable(pipeline_class=PIPELINE, forceinline=True, **_OPTIONS)(function)


def entry(function: Function) -> Function:
    """Let Python call this function, without the GIL, on arguments of the annotated types.

    The first call of any entry point compiles them all, or loads them from the cache.
    """
    if _CONFIG.DISABLE_JIT:
        return cast(Function, interpreted.entry(function))
    if _DISPATCHERS or not function.__module__.startswith(f"{__package__}."):
        raise ValueError(f"{function.__name__} is not in a module of the kernel imported at start")
    cache.folder()  # now, while the sources on disk are those that were imported
    _ENTRIES.append(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return (_DISPATCHERS or _load())[function](*arguments)

    return cast(Function, call)


def _load() -> dict[Any, Any]:
    with global_compiler_lock:
        if not _DISPATCHERS:
            _DISPATCHERS.update(image.loads(cache.fetch(lambda: _compile(_ENTRIES)), _ENTRIES))
    return _DISPATCHERS


def _compile(functions: list[Callable[..., Any]]) -> bytes:
    was_collecting = gc.isenabled()
    gc.disable()  # collecting would take a tenth of the time
    try:
        return image.dumps([_compile_entry(function) for function in functions])
    finally:
        if was_collecting:
            gc.enable()


def _compile_entry(function: Callable[..., Any]) -> Any:
    hints = get_type_hints(function, include_extras=True)
    signature = tuple(_type_of(hint) for name, hint in hints.items() if name != "return")
    jit = numba.njit(signature, nogil=True, pipeline_class=PIPELINE, **_OPTIONS)
    return jit(function).overloads[signature]


def _type_of(hint: Any) -> Any:
    """An entry's argument is a number, a tuple, or an array as `arrays` declares them."""
    if get_origin(hint) is tuple:
        return types.Tuple([*map(_type_of, get_args(hint))])  # type: ignore[no-untyped-call]
    if get_origin(hint) is Annotated and get_args(hint)[0] == Array:
        _, item, *axes = get_args(hint)
        return types.Array(numba.from_dtype(dtype_of(item)), axes[0] if axes else 1, "C")
    if hint not in (int, float, bool):
        raise TypeError(f"an entry point cannot take {hint}: see kernel/arrays.py")
    return numba.from_dtype(dtype_of(hint))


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


def _count_up(_context: Any, counter: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", data, context.get_constant(counter.dtype, 1), "monotonic")

    return counter.dtype(counter), emit


def _primitive(compiled: Any, plain: Function) -> Function:
    return plain if _CONFIG.DISABLE_JIT else cast(Function, intrinsic(compiled))


#: A contiguous row of bytes, seen as a record of the given dtype.
overlay = _primitive(_overlay, interpreted.overlay)
#: How many bits are set.
count_bits = _primitive(_count_bits, interpreted.count_bits)
#: An array's first item, which then goes up by one. No two threads get the same.
count_up = _primitive(_count_up, interpreted.count_up)


@inlined
def bit_index(bits: int) -> int:
    """The index of the lowest bit that is set. LLVM makes one instruction of this."""
    return count_bits(~bits & bits - 1)

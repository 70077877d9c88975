# mypy: allow-untyped-calls, allow-subclassing-any, allow-untyped-decorators
"""Where `pipeline` treats a single function otherwise than Numba does, and to what gain."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, ir, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes, WithLifting

#: Dear, and only for what no kernel has: `with`, closures and arithmetic on whole arrays.
_NEEDLESS = (WithLifting, InlineClosureLikes, NopythonRewrites)


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndexes(FunctionPass):
    """No kernel counts an index from the end, so none need test at run time whether it does."""

    _name = "rummikub_unsigned_indexes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            is_indexing = isinstance(node, ir.SetItem) or getattr(node, "op", "") == "getitem"
            if is_indexing and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                if isinstance(index, types.Integer):
                    del state.calltypes[node]  # Numba refuses to overwrite one
                    state.calltypes[node] = signature.replace(args=(array, types.uintp, *value))
        return True


def fit_to_kernels(manager: Any) -> Any:
    manager.add_pass_after(_UnsignedIndexes, NopythonRewrites)
    manager.passes = [(step, name) for step, name in manager.passes if step not in _NEEDLESS]
    manager.finalize()
    return manager


def copy_records_whole(module: Any) -> None:
    """Numba copies a record as a load and a store, which LLVM would take apart into bytes."""
    for function in list(module.functions):
        for block in function.blocks:
            for load, store in list(pairwise(block.instructions)):
                if _copies_bytes(load, store):
                    builder = llvm.IRBuilder(block)
                    builder.position_before(store)
                    size = cgutils.intp_t(load.type.count)
                    cgutils.raw_memmove(builder, store.operands[1], load.operands[0], size, 1)
                    builder.remove(store)


def _copies_bytes(load: Any, store: Any) -> bool:
    is_copy = load.opname == "load" and store.opname == "store" and store.operands[0] is load
    return is_copy and isinstance(load.type, llvm.ArrayType) and load.type.element == cgutils.int8_t


@contextmanager
def in_a_hurry() -> Iterator[None]:
    """Spare Numba collecting garbage, and spelling out each nested record before every pass."""
    record: Any = types.Record
    spell, was_collecting = record.__repr__, gc.isenabled()
    record.__repr__ = cache(spell)
    gc.disable()
    try:
        yield
    finally:
        record.__repr__ = spell
        if was_collecting:
            gc.enable()

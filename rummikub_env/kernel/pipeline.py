# mypy: allow-untyped-calls, allow-subclassing-any, allow-untyped-decorators
"""A Numba pipeline that optimises the kernel, and makes machine code of it, once and as a whole.

Numba does both for every function together with all that it calls, so a kernel of many small
functions would be compiled dozens of times over. This overrides private methods, and
docs/kernel.md says what each part gains. `RUMMIKUB_STOCK_PIPELINE=1` selects Numba's own pipeline.
"""

import os
from itertools import pairwise
from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import cpu_target
from numba.core.typed_passes import NopythonRewrites


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndexes(FunctionPass):
    """No kernel uses a negative index, so the test for one at run time can go."""

    _name = "rummikub_unsigned_indexes"

    def __init__(self) -> None:  # abstract in the base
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


def _copy_records_with_memmove(block: Any) -> None:
    """Numba copies a record as a load and a store, which LLVM would take apart into bytes."""
    for load, store in list(pairwise(block.instructions)):
        is_copy = load.opname == "load" and store.opname == "store" and store.operands[0] is load
        if is_copy and getattr(load.type, "element", None) == cgutils.int8_t:
            builder = llvm.IRBuilder(block)
            builder.position_before(store)
            size = cgutils.intp_t(load.type.count)
            cgutils.raw_memmove(builder, store.operands[1], load.operands[0], size, 1)
            builder.remove(store)


class _NoEngine:
    """Stands in for the code generator of a library that is never run."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: object) -> None:
        pass


class _Part(JITCodeLibrary):
    """One function's LLVM IR, unoptimised and without the functions that it calls."""

    def add_ir_module(self, module: Any) -> None:
        for block in [block for function in module.functions for block in function.blocks]:
            _copy_records_with_memmove(block)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        pass

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def _get_module_for_linking(self) -> Any:
        """For a function that the stock pipeline compiles, and that calls this one."""
        module = _with_callees([self])
        for function in module.functions:
            if not function.is_declaration:
                function.linkage = "linkonce_odr"
        return module


class _PartCompiler(Compiler):
    def define_pipelines(self) -> Any:
        codegen = _NoEngine(self.state.targetctx.codegen())
        self.state.library = _Part(codegen, self.state.func_id.func_qualname)
        (passes,) = super().define_pipelines()
        passes.add_pass_after(_UnsignedIndexes, NopythonRewrites)
        passes.finalize()
        return [passes]


PIPELINE = Compiler if os.environ.get("RUMMIKUB_STOCK_PIPELINE") == "1" else _PartCompiler


def link(entries: list[Any]) -> list[Any]:
    """For each of these results of `PIPELINE`, a library that holds its machine code."""
    libraries = [entry.library for entry in entries]
    if PIPELINE is Compiler:
        return libraries
    whole: Any = JITCodeLibrary(cpu_target.target_context.codegen(), "kernel")
    whole.enable_object_caching()
    whole._final_module.link_in(_with_callees(libraries))
    # An optimiser that knows every caller of a function drops Numba's checks for exceptions.
    exported = {entry.fndesc.llvm_cpython_wrapper_name for entry in entries}
    for function in whole._final_module.functions:
        if not function.is_declaration and function.name not in exported:
            function.linkage = "internal"
    whole.finalize()
    return [whole] * len(entries)


def _with_callees(parts: list[Any]) -> Any:
    """One LLVM module with these functions and all that they call."""
    libraries = parts.copy()
    for library in libraries:  # it grows meanwhile
        if isinstance(library, _Part):
            called = dict.fromkeys(library._linking_libraries)
            libraries += [other for other in called if other not in libraries]
    first, *own = (one._final_module for one in libraries if isinstance(one, _Part))
    stock = [one._get_module_for_linking() for one in libraries if not isinstance(one, _Part)]
    joined = first.clone()
    for module in own + stock:  # in this order, as the linker drops stock functions not yet called
        joined.link_in(module, preserve=True)
    return joined

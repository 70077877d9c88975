# mypy: allow-untyped-calls, allow-subclassing-any
"""A Numba pipeline that optimises the kernel, and makes machine code of it, once and as a whole.

Numba does both for every function together with all that it calls, so a kernel of many small
functions would be compiled dozens of times over. This only saves time: it overrides private
methods, and where Numba lacks them, or `RUMMIKUB_STOCK_PIPELINE=1`, the stock pipeline is used.
"""

import os
from collections.abc import Iterable
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import cpu_target

from .passes import copy_records_whole, fit_to_kernels

#: Each link costs as much as the module linked into is large, so modules are joined in batches.
_BATCH = 16


class _NoEngine:
    """Stands in for the code generator of a library that is never run."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: object) -> None:
        pass


class _Part(JITCodeLibrary):
    """One function as Numba wrote it, without those that it calls."""

    def add_ir_module(self, module: Any) -> None:
        copy_records_whole(module)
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


class _Whole(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Without Numba's first round, which is there for reference counts."""
        made = self._codegen._module_pass_manager()
        passes, *builder = made if isinstance(made, tuple) else (made,)  # by Numba's version
        passes.run(self._final_module, *builder)


class _PartCompiler(Compiler):
    def define_pipelines(self) -> Any:
        codegen = _NoEngine(self.state.targetctx.codegen())
        self.state.library = _Part(codegen, self.state.func_id.func_qualname)
        return [fit_to_kernels(passes) for passes in super().define_pipelines()]


def link(entries: list[Any]) -> list[Any]:
    """For each of these results of `PIPELINE`, a library that holds its machine code."""
    if PIPELINE is Compiler:
        return [entry.library for entry in entries]
    whole: Any = _Whole(cpu_target.target_context.codegen(), "kernel")
    whole.enable_object_caching()
    whole._final_module.link_in(_with_callees(entry.library for entry in entries))
    # An optimiser that knows every caller of a function drops Numba's checks for exceptions.
    exported = {entry.fndesc.llvm_cpython_wrapper_name for entry in entries}
    for function in whole._final_module.functions:
        if not function.is_declaration and function.name not in exported:
            function.linkage = "internal"
    whole.finalize()
    return [whole] * len(entries)


def _with_callees(parts: Iterable[Any]) -> Any:
    """One LLVM module with these functions and all that they call."""
    libraries = list(parts)
    for library in libraries:  # it grows meanwhile
        if isinstance(library, _Part):
            called = dict.fromkeys(library._linking_libraries)
            libraries += [other for other in called if other not in libraries]
    own = [library._final_module for library in libraries if isinstance(library, _Part)]
    batches = [_join(*own[start : start + _BATCH]) for start in range(0, len(own), _BATCH)]
    # Numba's own functions come last, as the linker drops those that nothing calls yet.
    stock = [one._get_module_for_linking() for one in libraries if not isinstance(one, _Part)]
    return _join(*batches, *stock)


def _join(first: Any, *others: Any) -> Any:
    joined = first.clone()
    for module in others:
        joined.link_in(module, preserve=True)
    return joined


_OVERRIDDEN = ("_optimize_functions", "_optimize_final_module", "_get_module_for_linking")
_STOCK = os.environ.get("RUMMIKUB_STOCK_PIPELINE") == "1"
_FITS = all(hasattr(JITCodeLibrary, name) for name in _OVERRIDDEN)
PIPELINE = _PartCompiler if _FITS and not _STOCK else Compiler

# mypy: allow-untyped-calls, allow-subclassing-any
"""A Numba pipeline that leaves optimising and machine code to the entry points.

Numba does both for every function together with all that it calls, so a kernel of many small
functions would be compiled dozens of times over. This only saves time: it overrides private
methods, and where Numba lacks them, or `RUMMIKUB_STOCK_PIPELINE=1`, the stock pipeline is used.
"""

import os
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _NoEngine:
    """Stands in for the code generator of a library that is never run."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: object) -> None:
        pass


class _LinkOnlyLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _LinkOnlyCompiler(Compiler):
    def define_pipelines(self) -> Any:
        codegen = _NoEngine(self.state.targetctx.codegen())
        self.state.library = _LinkOnlyLibrary(codegen, self.state.func_id.func_qualname)
        return super().define_pipelines()


_OVERRIDDEN = ("_optimize_final_module", "_finalize_final_module", "get_pointer_to_function")
_STOCK = os.environ.get("RUMMIKUB_STOCK_PIPELINE") == "1"
_FITS = all(hasattr(JITCodeLibrary, name) for name in _OVERRIDDEN)
PIPELINE = _LinkOnlyCompiler if _FITS and not _STOCK else Compiler

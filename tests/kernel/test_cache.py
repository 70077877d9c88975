"""The cache's folder changes with everything that is compiled in."""

import ast
import importlib
import importlib.util
import shutil
from pathlib import Path

import numba
import pytest

from rummikub_env.kernel import jit

KERNEL = Path(jit.__file__).parent
folder = jit._cache_folder.__wrapped__


@pytest.fixture(autouse=True)
def scratch_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))


def imports(file):
    """The module and the name of each thing that a file imports; no name for a whole module."""
    package = ".".join(file.relative_to(KERNEL.parents[1]).parts[:-1])
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((module, alias.name) for alias in node.names)


FROM_OUTSIDE = {
    (module, name)
    for file in KERNEL.rglob("*.py")
    if file.name != "jit.py"  # which imports those modules to make the key
    for module, name in imports(file)
    if module.startswith("rummikub_env") and not module.startswith("rummikub_env.kernel")
}


def test_the_imports_are_found():
    assert {"FAILED_ATTEMPT_TILES", "DRAWN_BITS"} <= {name for _, name in FROM_OUTSIDE}


@pytest.mark.parametrize(("module", "name"), sorted(FROM_OUTSIDE))
def test_each_constant_from_outside_changes_the_folder(module, name, monkeypatch):
    source, before = importlib.import_module(module), folder()
    value = getattr(source, name, None)
    assert type(value) is int, "the key covers whole numbers alone"
    monkeypatch.setattr(source, name, value + 1)
    assert folder() != before, "add the module to `jit._OUTSIDE`"


@pytest.mark.parametrize("switch", ["BOUNDSCHECK", "OPT", "DEBUGINFO_DEFAULT"])
def test_a_switch_of_numba_changes_the_folder(switch, monkeypatch):
    before = folder()
    monkeypatch.setattr(numba.config, switch, int(not getattr(numba.config, switch)))
    assert folder() != before


def test_the_pipeline_changes_the_folder(monkeypatch):
    before = folder()
    monkeypatch.setattr(jit, "PIPELINE", object)
    assert folder() != before


def test_a_kernel_source_changes_the_folder(tmp_path, monkeypatch):
    before, copy = folder(), shutil.copytree(KERNEL, tmp_path / "kernel")
    monkeypatch.setattr(jit, "__file__", str(copy / "jit.py"))
    assert folder() == before
    with (copy / "moves" / "runs.py").open("a") as source:
        source.write("CLOSED = 0\n")
    assert folder() != before

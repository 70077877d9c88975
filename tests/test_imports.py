"""Imports run one way, and the heavy ones wait until they are needed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import rummikub_env as rk

ROOT = Path(__file__).parents[1]
# Each package, and the packages above it, which it may not import.
MAY_NOT_IMPORT = {
    "rummikub_env": ("agents", "torch"),
    "rummikub_env.rulebook": ("numba", "rummikub_env.kernel", "rummikub_env.render"),
    "rummikub_env.kernel": (
        "rummikub_env.envs",
        "rummikub_env.engine.batch",
        "rummikub_env.play.game",
    ),
    "rummikub_env.render": ("rummikub_env.kernel", "rummikub_env.envs"),
    "agents.baselines": ("agents.arena", "agents.ppo", "agents.cli"),
    "agents.arena": ("agents.ppo", "agents.cli"),
    "agents.ppo": ("agents.cli",),
}


def imports(package):
    """Each file of a package with the full name of each thing that it imports."""
    files = sorted((ROOT / package.replace(".", "/")).rglob("*.py"))
    assert files
    for file in files:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((file.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = file.relative_to(ROOT).parts[: -node.level] if node.level else ()
                for alias in node.names:
                    yield file.name, ".".join(filter(None, (*base, node.module, alias.name)))


@pytest.mark.parametrize("package", MAY_NOT_IMPORT)
def test_imports_run_one_way(package):
    above = tuple(f"{name}." for name in MAY_NOT_IMPORT[package])
    assert [found for found in imports(package) if f"{found[1]}.".startswith(above)] == []


def test_agents_import_only_the_public_names_of_the_environment():
    public = {"rummikub_env", *(f"rummikub_env.{name}" for name in rk.__all__)}
    used = {name for _, name in imports("agents") if name.startswith("rummikub_env")}
    assert used <= public


@pytest.mark.parametrize(
    ("package", "absent"),
    [("rummikub_env", {"torch", "pandas", "PIL", "agents"}), ("agents", {"torch", "pandas"})],
)
def test_importing_loads_nothing_heavy(package, absent):
    code = f"import sys, {package}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert package in loaded
    assert not loaded & absent

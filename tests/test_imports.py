"""What importing offers and costs. `make lint` checks which way imports run."""

import ast
import importlib.metadata
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import rummikub_env as rk

ROOT = Path(__file__).parents[1]


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)


@pytest.mark.parametrize(
    ("code", "present", "absent"),
    [
        ("import rummikub_env", "numba", ("torch", "pandas", "PIL", "agents")),
        ("import agents", "tqdm", ("torch", "pandas")),
        (
            "import agents; agents.load('pretrained')",
            "torch",
            ("agents.training", "agents.ppo", "tensorboard", "pydantic"),
        ),
        ("import agents.curves", "pandas", ("torch", "matplotlib")),
    ],
    ids=["the game", "bots", "a network", "curves"],
)
def test_nothing_is_loaded_before_it_is_needed(code, present, absent):
    loaded = python(f"import sys; {code}; print(*sys.modules)").split()
    assert present in loaded
    assert [name for name in absent if name in loaded] == []


def test_the_version_is_the_packages():
    assert rk.__version__ == importlib.metadata.version("rummikub-env")


def test_no_two_classes_share_a_name():
    files = [*ROOT.glob("rummikub_env/**/*.py"), *ROOT.glob("agents/**/*.py")]
    nodes = (node for file in files for node in ast.parse(file.read_bytes()).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert names["Game"] == 1
    assert [name for name, count in names.items() if count > 1] == []

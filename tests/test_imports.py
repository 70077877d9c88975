"""What importing offers and costs. `make lint` checks which way imports run."""

import ast
import importlib.metadata
import pickle
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import rummikub_env as rk

ROOT = Path(__file__).parents[1]
RELEASED = Path(__file__).with_name("released_imports.txt").read_text().splitlines()


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: line.split()[1])
def test_released_names_import_from_where_they_did(line):
    exec(line, names := {})
    assert set(line.replace(",", "").split()[3:]) <= names.keys()


def test_an_old_path_works_as_a_programs_first_import():
    code = "import rummikub_env.game, agents.ppo.mlp as m; print(rummikub_env.game.Game, m.MLP)"
    assert python(code).count("<class") == 2


@pytest.mark.parametrize(
    ("code", "present", "absent"),
    [
        ("import rummikub_env", "numba", ("torch", "pandas", "PIL", "agents")),
        ("import agents", "rich", ("torch", "pandas")),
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


@pytest.mark.parametrize("name", ["live\nLiveGame", "clock\nDeadline"])
def test_the_classes_inside_a_game_pickled_by_an_earlier_release_are_found(name):
    assert isinstance(pickle.loads(f"crummikub_env.{name}\n.".encode()), type)

"""The golden tests go by the live code, so a task or a variant that went would go untested."""

import json
from pathlib import Path

from playing import VARIANTS

import rummikub_env as rk

TESTS = Path(__file__).parent


def test_every_pinned_task_still_exists():
    assert {path.stem for path in TESTS.glob("rulebook/golden/*.txt")} == set(rk.TASKS)


def test_every_pinned_variant_is_still_played():
    assert json.loads((TESTS / "baselines/golden.json").read_text()).keys() == VARIANTS.keys()

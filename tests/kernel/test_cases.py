"""The kernel against positions whose answers an integer program computed."""

import json
from pathlib import Path

import numpy as np
import pytest

import rummikub_env as rk
from rummikub_env import Action

FILES = sorted((Path(__file__).parents[1] / "cases").glob("*.jsonl"))


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_cases_are_there():
    assert sum(len(read(path)) for path in FILES) == 793


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_masks(path):
    for case in read(path):
        batch = rk.BatchEnv(1, case["rules"])
        analyst, rules = rk.Analyst(batch.rules), batch.rules
        position = {key: case[key] for key in ("table", "rack", "opened")}
        goes_out = case["most_tiles"] == len(case["rack"].split())
        start = batch.reset(positions=[position]).action_mask[0]
        assert start[Action.GO_OUT] == goes_out, case
        assert start[: Action.END_TURN].any() == (case["most_tiles"] > 0), case
        for expected in case.get("steps", ()):
            step = batch.reset(positions=[position])
            for tile in rk.parse_tiles(expected["picked"], rules):
                step = batch.step([tile])
            mask = step.action_mask[0]
            playable = set(rk.parse_tiles(expected["playable"], rules))
            assert set(np.flatnonzero(mask[: Action.END_TURN])) == playable, case
            assert mask[Action.END_TURN] == expected["can_end"], case
            assert mask[Action.DRAW] == (not expected["picked"]), case
            assert mask[Action.GO_OUT] == goes_out, case
            assert (analyst.action_masks(step.observation) == mask).all(), case


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_best_plays(path):
    for case in read(path):
        arguments = case["table"], case["rack"], case["rules"], case["opened"]
        assert len(rk.solve(*arguments).tiles) == case["most_tiles"], case
        tiles = rk.solve(*arguments, objective="points").tiles
        assert sum(tile.value for tile in tiles) == case["most_points"], case

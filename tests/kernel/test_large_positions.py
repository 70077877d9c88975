"""Racks too large for the brute force, where the searches take their other paths.

A mask and a best play come from different searches, so each checks the other, and the referee
checks that the play can really be laid.
"""

import random

import numpy as np
import pytest

import rummikub_env as rk
from benchmarks.hard_positions import random_puzzle
from rummikub_env.rulebook.referee import judge_play


@pytest.mark.parametrize("name", ["sabra", "modern"])
def test_masks_agree_with_best_plays(name):
    rules, rng = rk.Rules.of(name), random.Random(name)
    batch, analyst = rk.BatchEnv(1, rules), rk.Analyst(rules)
    for _ in range(60):
        puzzle = random_puzzle(rules, rng)
        table, rack, opened = puzzle.table, puzzle.rack, puzzle.opened
        play = rk.solve(table, rack, rules, opened)
        step = batch.reset(positions=[puzzle.spec()])
        assert step.action_mask[0, rk.Action.GO_OUT] == (len(play.tiles) == len(rack))
        assert not play.tiles or judge_play(rules, table, rack, opened, play.table) is None
        for tile in rng.sample(play.tiles, len(play.tiles)):
            step = batch.step([tile])  # raises if the mask has lost a tile of the play
        mask = analyst.action_masks(step.observation)[0]
        assert mask[rk.Action.END_TURN] == bool(play.tiles)
        assert not np.any(mask[: rk.Action.END_TURN]), "the play was not the largest"

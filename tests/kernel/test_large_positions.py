"""Racks too large for the brute force, where the searches take their other paths.

A mask and a best play come from different searches, so each checks the other, and the referee
checks that the play can really be laid.
"""

import random

import brute_force
import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

import rummikub_env as rk
from benchmarks.hard_positions import random_puzzle
from rummikub_env.rulebook.melds import tiles_on, without
from rummikub_env.rulebook.referee import judge_play
from rummikub_env.rulebook.tiles import TILES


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


def most_by_integer_program(rules, table, rack, worths):
    """Choose melds that hold the table and some of the rack. Longer runs are made of these."""
    melds = {brute_force.plus(m) for m, _ in brute_force.every_meld(rules) if len(m) <= 5}
    uses = np.array([np.bincount(meld, minlength=53) for meld in sorted(melds)]).T
    lying = np.bincount([tile for meld in table for tile in meld], minlength=53)
    within = LinearConstraint(uses, lying, lying + np.bincount(rack, minlength=53))
    best = milp(-worths @ uses, constraints=within, integrality=1, options={"mip_rel_gap": 0})
    return round(-best.fun) - worths @ lying


def test_ties_are_broken_as_an_integer_program_breaks_them():
    rules, rng = rk.Rules.of("modern"), random.Random(0)
    values = np.array([tile.value for tile in TILES])
    for size in range(16, 66, 5):
        table = rk.solve([], rng.sample(rules.tiles, 25), rules).table
        rack = rng.sample(without(rules.tiles, tiles_on(table)), size)
        for objective, worths in (("tiles", 1000 + values), ("points", 1000 * values + 1)):
            laid = rk.solve(table, rack, rules, True, objective).tiles
            most = most_by_integer_program(rules, table, rack, worths)
            assert sum(worths[tile] for tile in laid) == most, (table, rack)


@pytest.mark.parametrize(("shortfall", "wins"), [(0, True), (1, False)])
def test_the_trump_does_not_try_every_way_to_fall_short_of_an_opening(shortfall, wins):
    """The rack's own melds are worth 492, in more ways than could ever be listed."""
    rules = rk.Rules.preset(
        "american", opening_points=492 + shortfall, rack_size=50, play_after_opening=True
    )
    rack = "k5-13 r5-13 b5-13 o5-13 k5-13 r5-13 k1-3 r1 o2"
    position = {"table": "r2-4, b2-4", "rack": rack, "trump": "b1", "must_take": True}
    step = rk.BatchEnv(1, rules).reset(positions=[position])
    assert step.action_mask[0, rk.Action.TAKE_TRUMP] == wins

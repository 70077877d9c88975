"""`Analyst.winning_hands`, against hands worked out by hand and against asking it again."""

import numpy as np
import pytest

import rummikub_env as rk
from rummikub_env.kernel.hands import RARITY
from rummikub_env.rulebook.tiles import format_tiles

ANALYST = rk.Analyst("american")
MELDS = "k1-3 k11-13 r5 b5 o5 k5"  # ten tiles, far from the others


def observed(rack, trump="b13", must_take=True, table=""):
    seen = np.zeros((1, ANALYST.layout.size), np.int8)
    view, rules = ANALYST.layout.view(seen), ANALYST.rules
    for name, tiles in ("rack", rack), ("trump", trump), ("table", table):
        view.counts(name)[0] = np.bincount(
            np.array(rk.parse_tiles(tiles, rules), int), minlength=53
        )
        view.counts("unseen")[0] -= view.counts(name)[0]
    view.counts("unseen")[0] += np.bincount(rules.tiles).astype(np.int8)
    view.seated[0, :2], view.must_take[0] = 1, must_take
    return seen


def weighed(*position, pool=None, **more):
    return [each[0] for each in ANALYST.winning_hands(observed(*position, **more), pool)]


def test_only_the_winning_draws_make_a_whole_hand():
    (weight,), more, _ = weighed(f"{MELDS} r8 r9 r10 o1")
    assert weight < 0.5
    assert format_tiles(np.flatnonzero(more >= 1)) == "k4 k10 r7 r11 j"


def test_a_hand_that_lacks_one_tile_weighs_its_copies_to_come():
    pool = np.bincount(rk.parse_tiles("r7 r7 r11", ANALYST.rules), minlength=53)
    (weight,), _, _ = weighed(f"{MELDS} r8 r9 r10 o1", pool=pool)
    assert weight == pytest.approx(3 * RARITY, rel=0.05)


def test_the_trump_counts_as_held():
    assert weighed(f"{MELDS} r8 r9 r10 o1", trump="r11")[0] >= 1
    assert weighed(f"{MELDS} r8 r9 r10 o1", trump="r12")[0] < 0.5


def test_a_tile_that_fits_the_table_is_a_meld_alone():
    assert weighed("k1-3 o6", table="o7-9")[0] >= 1
    _, more, _ = weighed("k1-3 r9", table="o7-9")
    assert format_tiles(np.flatnonzero(more >= 1)) == "k4 o6 o10 j"


def test_the_cheapest_discards_are_the_tiles_that_no_near_hand_needs():
    _, _, fewer = weighed(f"{MELDS} r8 r9 r10 o1 o11", trump="b2", must_take=False)
    assert format_tiles(np.flatnonzero(fewer > 0.5 * fewer.max())) == "b2 o1 o11"


def test_one_fewer_is_what_the_rack_weighs_after_that_discard():
    env, rng = rk.BatchEnv(40, "american", seed=0), np.random.default_rng(0)
    env.reset()
    seen = env.step(np.full(40, rk.Action.DRAW)).observation
    _, _, fewer = ANALYST.winning_hands(seen)
    view, rows = ANALYST.layout.view(seen), np.arange(40)
    tiles = (fewer * (view.counts("rack") == 1) * (1 + rng.random(fewer.shape))).argmax(1)
    view.counts("rack")[rows, tiles], view.must_take[:] = 0, 1
    ratios = fewer[rows, tiles] / ANALYST.winning_hands(seen)[0][:, 0]
    assert np.median(ratios) == pytest.approx(1, abs=0.05)
    assert ((ratios > 0.7) & (ratios < 1.3)).all()


def test_the_densest_hand_fits_and_a_larger_one_weighs_nothing():
    dense = "k5-8 r5-8 b5-8 o5-8"
    assert weighed(dense, trump="k5", must_take=False)[0] > 1
    assert not any(each.any() for each in weighed(dense))

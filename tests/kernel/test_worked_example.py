"""The figures of the worked example in docs/kernel.md, read from the kernel's scratch memory."""

from pathlib import Path

import numba
import numpy as np
import pytest

import rummikub_env as rk
from rummikub_env.engine import codec
from rummikub_env.kernel.moves import menus, runs
from rummikub_env.kernel.tiles import LANE, LANE_BITS, meldable

PAGE = (Path(__file__).parents[2] / "docs" / "kernel.md").read_text(encoding="utf-8")
RULES, TABLE, RACK = rk.Rules(), "r1 r2 r3 r4", "k3 k4 r5 b3 b4 o9"


def shown(*cells):
    """Whether a row of a table on the page begins with these cells."""
    return f"\n| {' | '.join(map(str, cells))} |" in PAGE


def lanes(word):
    return [int(word) >> colour * LANE & LANE_BITS for colour in range(4)]


def as_bits(word):
    return [f"`{lane:013b}`" for lane in lanes(word)]


def as_sets(word):
    def states(lane):
        return "+".join(f"{a}{b}" for bit, (a, b) in enumerate(runs._STATES) if lane >> bit & 1)

    return f"`{' '.join(map(states, lanes(word)))}`"


def as_menu(store, place):
    def counts(lane):
        return "-".join(str(count) for count, takes in enumerate(runs.TAKES) if lane & takes)

    start, stop = store["menus"][place]["bounds"][:2]
    options = store["options"][start:stop]
    return " or ".join(f"`{' '.join(map(counts, lanes(option)))}`" for option in options)


def legal(step):
    return np.flatnonzero(step.action_mask[0]).tolist()


@pytest.fixture
def batch():
    batch = rk.BatchEnv(1, RULES)
    batch.reset(positions=[{"table": TABLE, "rack": RACK, "opened": True}])
    return batch


def test_the_bits(batch):
    assert f"`{TABLE}`" in PAGE and f"`{RACK}`" in PAGE
    dp = codec.workspace()[0]["search"]["dp"]
    low, high = int(dp["low"]["ones"]), int(dp["high"]["ones"])
    assert shown("`low.ones`", *as_bits(low))
    assert shown("`high.ones`", *as_bits(high))
    assert shown("in doubt", *as_bits(meldable(high, 0) & ~low))


@pytest.mark.parametrize("level", range(5))
def test_the_menus_the_look_ahead_and_the_nodes(batch, level):
    search = codec.workspace()[0]["search"]
    dp, reached = search["dp"], search["reach"]["reached"][level]
    menu = as_menu(dp["store"], dp["places"][level])
    node = reached["nodes"][reached["count"] - 1]
    assert shown(level + 1, menu, as_sets(dp["ahead"][level][0]), as_sets(node))


@numba.njit
def menu_with(workspace, level, colour):
    dp = workspace[0].search.dp
    low, high = menus.counts_at(dp.low, level), menus.counts_at(dp.high, level)
    return menus.find_menu(dp.store, dp.kinds[level], low + (1 << colour * LANE), high)


@pytest.mark.parametrize("tile", rk.parse_tiles("k3 b3 k4 b4 r5", RULES), ids=str)
def test_the_tiles_in_doubt(batch, tile):
    place = menu_with(codec.workspace(), tile.number - 1, tile.colour)
    menu = as_menu(codec.workspace()[0]["search"]["dp"]["store"], place)
    assert shown(f"`{tile}`", menu, "yes" if tile in legal(batch.current()) else "no")


def test_the_masks(batch):
    first, second = legal(batch.current()), legal(batch.step(rk.parse_tiles("r5", RULES)))
    for picks, actions in (("none", first), ("`r5`", second)):
        assert shown(picks, ", ".join(f"{action} ({rk.action_name(action)})" for action in actions))

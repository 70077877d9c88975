import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from training_kit import QUICK, assert_resumes_exactly

import rummikub_env as rk
from agents import ppo
from agents.methods import PPO, find_method

LUCK = f"{Path(__file__).parents[2] / 'examples' / 'luck.py'}:Luck"
SETTINGS = QUICK | {
    "method": LUCK,
    "network": "grid",
    "network_options": {"channels": 4, "width": 8},
    "critic_sees_state": True,
    "all_seats": True,
}


def method_of(**changes):
    return find_method(LUCK)(ppo.load_config(base=SETTINGS | changes))


def test_luck_has_a_mean_of_zero_over_the_pool_whatever_the_tiles_are_worth():
    luck_of = sys.modules[find_method(LUCK).__module__].luck_of
    tiles, worth = np.array([1, 7, 7, 30, 53]), torch.arange(53.0).square().expand(6, -1)
    orders = [[*np.roll(tiles, turn), 0, 0] for turn in range(5)]
    luck = luck_of(torch.tensor([*orders, [0] * 7]), worth)
    assert luck[0] == pytest.approx(0 - (0 + 36 + 36 + 29**2 + 52**2) / 5)
    assert luck[:5].sum() == pytest.approx(0, abs=1e-3)
    assert luck[5] == 0


def test_the_tile_that_is_appraised_is_the_one_that_comes():
    decisions = method_of(opponents={"self": 1}, num_games=64).collect()
    rows = np.flatnonzero((decisions.actions == rk.Action.DRAW) & (decisions.successors >= 0))
    inputs, later = decisions.inputs, decisions.successors[rows]
    place = (inputs["seat_order"][later] == decisions.seats[rows, None]).argmax(1)
    gained = inputs["racks"][later, place] - inputs["racks"][rows, 0]
    assert len(rows) > 20
    assert (gained[np.arange(len(rows)), inputs["pool"][rows, 0] - 1] > 0).all()


def test_a_draws_luck_is_taken_from_its_seat_and_shared_among_the_rivals(monkeypatch):
    method = method_of(players=[2, 3], opponents={"self": 1})
    decisions = method.collect()
    luck = method.appraise(decisions)
    assert luck.any()
    assert not luck[decisions.actions != rk.Action.DRAW].any()

    monkeypatch.setattr(method, "appraise", lambda _: luck)
    monkeypatch.setattr(PPO, "targets", lambda _, changed: changed.rewards)
    taken = decisions.rewards - method.targets(decisions)
    np.testing.assert_allclose(taken[np.arange(len(luck)), decisions.seats], luck, atol=1e-6)
    np.testing.assert_allclose(taken.sum(1), 0, atol=1e-6)
    assert not taken[method.collector.env.players[decisions.games] == 2, 2].any()


def test_it_resumes_exactly(tmp_path):
    ppo.train(ppo.load_config(base=SETTINGS | {"steps": 1000, "keep_checkpoints": 3}), tmp_path)
    assert_resumes_exactly(tmp_path)


def test_returns_of_one_seat_alone_are_refused():
    with pytest.raises(ValueError, match="all_seats=true"):
        method_of(all_seats=False)

from collections import defaultdict

import numpy as np
import pytest
from training_kit import TINY_RULES, assert_resumes_exactly, learner_of, quick

from agents import ppo

RULE_SETS = ["sabra", "modern"]


def restarted(**settings):
    """The positions in which 300 games begin again once they have ended."""
    games, rng = np.arange(300), np.random.default_rng(0)
    play = learner_of(opponents="self", num_games=len(games), **settings).collector
    play._seating.start(games, play.league.seat(play.env.players, rng))
    play._end_games(games, defaultdict(list), rng)
    assert np.array_equal(play._step.observation, play.env.current().observation)
    return [play.env.position(game) for game in games]


@pytest.mark.parametrize("rules", RULE_SETS)
def test_a_late_start_is_as_if_everyone_had_drawn_in_turn(rules):
    positions = restarted(
        rules=rules, rule_options={}, players=[2, 3, 4], late_starts=1, late_pool=5
    )
    assert [len(position.racks) for position in positions] == [2, 3, 4] * 100
    for players in (2, 3, 4):
        tables = positions[players - 2 :: 3]
        assert {len(position.pool) for position in tables} == {1, 2, 3, 4, 5}
        assert {position.player for position in tables} == set(range(players))
        assert not any(any(position.opened) for position in tables)
    for position in positions:
        sizes = [len(rack) for rack in position.racks]
        assert sum(sizes) + len(position.pool) == 106
        from_mover = sizes[position.player :] + sizes[: position.player]
        assert from_mover == sorted(sizes)
        assert max(sizes) - min(sizes) <= 1
        assert (position.table, position.must_take) == ((), False)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_a_late_pool_is_no_larger_than_the_deal_leaves(rules):
    positions = restarted(rules=rules, players=4, late_starts=1, late_pool=50)
    dealt_pool = 31 - 4 * TINY_RULES["rack_size"]
    assert {len(position.pool) for position in positions} == set(range(1, dealt_pool + 1))
    assert min(len(rack) for position in positions for rack in position.racks) == 5


@pytest.mark.parametrize(("share", "low", "high"), [(0, 0, 0), (0.25, 50, 100)])
def test_the_other_games_are_whole(share, low, high):
    positions = restarted(rule_options={}, late_starts=share, late_pool=12)
    pools = [len(position.pool) + position.turns for position in positions]  # before forced draws
    late = sum(size <= 12 for size in pools)
    assert low <= late <= high
    assert pools.count(78) == 300 - late


@pytest.mark.parametrize(
    ("settings", "share"),
    [
        ({"players": 3}, 0.8),
        ({"rules": "modern", "players": 4}, 0.8),
        ({"rules": "american"}, 0),
        ({"rule_options": {"must_play": True}}, 0),
        ({"rule_options": {"hold_limit": 52}}, 0),
        ({"rule_options": {"hold_limit": 53}}, 0.8),
        ({"rule_options": {"hold_limit": 27}, "players": 4}, 0.8),
        ({"rule_options": {"hold_limit": 27}, "players": [2, 4]}, 0),
    ],
)
def test_the_default_goes_by_the_game(settings, share):
    assert ppo.Config(**settings).late_starts == share


def test_a_game_whose_racks_cannot_grow_gets_none_and_says_so(tmp_path, capsys):
    positions = restarted(rules="american", rule_options={}, late_starts=1)
    assert min(len(position.pool) for position in positions) > 70
    ppo.train(quick(rules="american", late_starts=0.6, steps=100), tmp_path)
    ppo.resume(tmp_path, overrides=["steps=300"])
    assert capsys.readouterr().out.count("no late starts") == 2
    ppo.train(quick(rules="american", steps=100), tmp_path / "default")
    assert "late starts" not in capsys.readouterr().out


@pytest.mark.parametrize("rules", [*RULE_SETS, "american"])
def test_resuming_is_exact_with_late_starts_and_the_default_network(rules, tmp_path):
    network = {"network": "tiles", "network_options": {"width": 8, "channels": 4}}
    config = quick(
        rules=rules, players=[2, 3, 4], late_starts=0.8, steps=600, keep_checkpoints=3, **network
    )
    ppo.train(config, tmp_path)
    assert_resumes_exactly(tmp_path)

from collections import defaultdict

import numpy as np
import pytest
from training_kit import TINY_RULES, assert_resumes_exactly, learner_of, quick

import rummikub_env as rk
from agents import ppo
from agents.training.exploration import Hurry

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
        ({"players": 3}, 0.7),
        ({"rules": "modern", "players": 4}, 0.7),
        ({"rules": "american"}, 0),
        ({"rule_options": {"must_play": True}}, 0),
        ({"rule_options": {"hold_limit": 52}}, 0),
        ({"rule_options": {"hold_limit": 53}}, 0.85),
        ({"rule_options": {"hold_limit": 27}, "players": 4}, 0.7),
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


@pytest.mark.parametrize("players", [2, 4])
def test_hurried_games_forbid_drawing_from_a_size_of_their_own(players):
    env = rk.BatchEnv(6, players=players)
    spare = 106 - 5 - 14 * (players - 2)

    def is_legal(action, pool, picks=()):
        racks = ["k7 k8", spare - pool, *[14] * (players - 2)]
        step = env.reset(positions=[{"table": "k4-6", "racks": racks, "opened": True}] * 6)
        for tile in picks:
            step = env.step(np.full(6, tile))
        return Hurry(share=0.5, pool=players + 2)(env, step)[:, action].tolist()

    assert is_legal(rk.Action.DRAW, players + 3) == [1] * 6
    assert is_legal(rk.Action.DRAW, players + 1) == [1, 0, 0, 1, 1, 1]
    assert is_legal(rk.Action.DRAW, players) == [0, 0, 0, 1, 1, 1]
    assert is_legal(rk.Action.DRAW, 1) == [int(players == 2)] * 3 + [1] * 3
    may_stop = is_legal(rk.Action.END_TURN, players + 1, rk.parse_tiles("k7", env.rules))
    assert may_stop == [1, 1, int(players == 2), 1, 1, 1]


@pytest.mark.parametrize("players", [2, 3])
def test_only_hurried_games_forbid_passing_on_an_empty_pool(players):
    env = rk.BatchEnv(4, "modern", players=players)
    racks = ["k7 k8", 101 - 14 * (players - 2), *[14] * (players - 2)]
    step = env.reset(positions=[{"table": "k4-6", "racks": racks, "opened": True}] * 4)
    may_pass = Hurry(share=0.5, pool=4)(env, step)[:, rk.Action.DRAW].tolist()
    assert may_pass == [int(players == 2)] * 2 + [1] * 2


def test_only_the_learners_rivals_are_hurried_and_a_run_resumes_exactly(tmp_path):
    settings = {"opponents": "self", "hurried_games": 1, "hurried_pool": 90, "num_games": 19}
    decisions = learner_of(rule_options={}, late_starts=0, rollout_steps=60, **settings).collect()
    # The last game is hurried from its first turn, and random play never gets to the last tile.
    last = np.flatnonzero(decisions.games == 18)
    may_draw = decisions.inputs["masks"][last, rk.Action.DRAW] > 0
    assert 0 in decisions.seats[last[may_draw]]
    assert 1 in decisions.seats[last]
    assert 1 not in decisions.seats[last[may_draw]]

    ppo.train(quick(steps=600, keep_checkpoints=3, **settings | {"hurried_pool": 12}), tmp_path)
    assert_resumes_exactly(tmp_path)


def test_a_game_with_discards_cannot_be_hurried():
    with pytest.raises(ValueError, match="hurried_games: in a game with discards"):
        ppo.Config(rules="american", hurried_games=0.5)

import dataclasses
import json

import numpy as np
import pytest

from rummikub_env.rulebook.rules import Rules


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("sabra", (50, True, False, False, 120, 56)),
        ("modern", (30, False, False, True, 60, 56)),
        ("american", (21, True, True, False, 120, 111)),
    ],
)
def test_presets(name, row):
    r = Rules.preset(name)
    turn = (r.discards, r.play_on_empty_pool, r.turn_seconds, r.num_actions)
    assert (r.opening_points, r.locked_jokers, *turn) == row
    assert (len(r.tiles), r.rack_size, r.max_turns) == (106, 14, 1000)
    assert Rules.preset(name, numbers=6, rack_size=5, opening_points=9, must_play=True).name == name


def test_overrides_and_round_trip():
    rules = Rules.of(" Modern", players=np.int64(3), must_play=np.True_, jokers=None)
    assert (rules.players, rules.must_play, rules.jokers) == (3, True, 2)
    assert Rules.of(rules, players=None) is rules
    assert Rules.of(rules, players=4) == dataclasses.replace(rules, players=4)
    assert Rules.from_dict(json.loads(json.dumps(rules.to_dict()))) == rules
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.players = 2


@pytest.mark.parametrize(
    ("name", "overrides", "cause"),
    [
        ("sabre", {}, "did you mean 'sabra'"),
        ("duel-v0", {}, "a task goes in task="),
        ("sabra", {"player": 3}, "did you mean 'players'"),
        ("sabra", {"players": 5}, "players must be"),
        ("sabra", {"players": 2.5}, "players must be"),
        ("sabra", {"jokers": True}, "jokers must be"),
        ("sabra", {"must_play": "no"}, "must_play must be"),
        ("sabra", {"hold_limit": 0}, "hold_limit must be a whole number from 1"),
        ("sabra", {"hold_limit": True}, "hold_limit must be"),
        ("sabra", {"hold_limit": 13.5}, "hold_limit must be"),
        ("sabra", {"turn_seconds": float("nan")}, "turn_seconds must be"),
        ("sabra", {"max_turns": 0}, "max_turns must be"),
        ("sabra", {"rack_size": 53}, "no face-down tile"),
        ("american", {"rack_size": 35, "players": 3}, "no face-down tile"),
        ("sabra", {"opening_points": 800}, "opening_points is 800"),
        ("american", {"opening_points": 200}, "opening_points is 200"),
        ("american", {"play_on_empty_pool": True}, "do not go together"),
    ],
)
def test_impossible_rules_name_the_cause(name, overrides, cause):
    with pytest.raises(ValueError, match=cause):
        Rules.preset(name, **overrides)


def test_one_face_down_tile_is_enough():
    assert Rules(players=3, rack_size=35).rack_size == 35

import json

import pytest

from rummikub_env.render.position import Position
from rummikub_env.rulebook.melds import tiles_on, without
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import format_tiles

SHORT = {"table": ["r4 j=r5 r6"], "rack": "r5 k9 k11", "opened": True}


def every_tile(p):
    face_up = [tile for tile in (p.trump, p.discard) if tile]
    return tuple(sorted([*tiles_on(p.table), *sum(p.racks, ()), *p.pool, *p.dead, *face_up]))


@pytest.mark.parametrize("name", ["sabra", "modern", "american"])
def test_the_short_form_deals_the_rest_from_the_seed(name):
    rules = Rules.preset(name, players=3)
    position = Position.from_spec(SHORT, rules, seed=1)
    assert (position.player, position.opened) == (0, (True, True, True))
    assert format_tiles(position.rack) == "k9 k11 r5"
    assert [len(rack) for rack in position.racks] == [3, 14, 14]
    assert every_tile(position) == rules.tiles
    assert position == Position.from_spec(SHORT, rules, seed=1)
    assert position.pool != Position.from_spec(SHORT, rules, seed=2).pool
    assert Position.from_spec(json.loads(json.dumps(position.to_dict())), rules, 5) == position


def test_other_seats_get_fewer_where_the_pool_would_be_empty():
    rules = Rules(players=3)
    position = Position.from_spec({"rack": rules.tiles[:95]}, rules)
    assert [len(rack) for rack in position.racks] == [95, 5, 5]
    assert len(position.pool) == 1


def test_the_long_form_takes_sizes():
    spec = {"racks": [45, None], "pool": 8, "player": 1, "opened": [True, False]}
    position = Position.from_spec(spec, Rules())
    assert (*map(len, position.racks), len(position.pool)) == (45, 53, 8)
    assert (position.player, position.opened) == (1, (True, False))


def test_american_fields():
    rules = Rules.preset("american")
    spec = {"racks": ["k1 k2", 5], "pool": 3, "trump": "k1", "discard": "j", "taken": ["", "o9"]}
    position = Position.from_spec(spec, rules)
    assert (str(position.trump), str(position.discard), position.must_take) == ("k1", "j", True)
    assert not without(position.taken[1], position.racks[1])
    assert len(position.dead) == 106 - 2 - 5 - 3 - 2
    assert every_tile(position) == rules.tiles


@pytest.mark.parametrize(
    ("name", "spec", "cause"),
    [
        ("sabra", "r5", "a position is a mapping"),
        ("sabra", {"tabel": []}, "did you mean 'table'"),
        ("sabra", {"table": ["r4 r5 r6"], "rack": "r5 r5"}, "3 copies of r5"),
        ("sabra", {"table": ["r4 j r6"], "rack": "j j"}, "too many jokers"),
        ("sabra", {"table": ["r4 r5"]}, "not a valid meld"),
        ("sabra", {"rack": ""}, "seat 0 has an empty rack"),
        ("sabra", {"pool": 0}, "the pool is empty"),
        ("sabra", {"racks": [60, 60]}, "14 more than"),
        ("sabra", {"racks": [3, 45], "pool": 8}, "50 of the 106 tiles with no place"),
        ("sabra", {"racks": [3]}, "each of the 2 players"),
        ("sabra", {"rack": "r5", "racks": [3, 3]}, "given twice"),
        ("sabra", {"player": 2}, "player must be"),
        ("sabra", {"opened": "yes"}, "opened must be"),
        ("sabra", {"opened": 2}, "opened must be"),
        ("sabra", {"opened": 1.0}, "opened must be"),
        ("sabra", {"players": 3}, "^'players' is no key of a position; set it in the rules$"),
        ("sabra", {"max_turns": 3}, "set it in the rules"),
        ("sabra", {"turns": 1000}, "turns must be"),
        ("sabra", {"trump": "r5"}, "belongs to games with discards"),
        ("sabra", {"just_opened": True, "opened": True}, "needs play_after_opening"),
        ("modern", {"passes": 1}, "'passes' must be 0"),
        ("american", {"discard": "r5", "must_take": False}, "on offer only"),
        ("american", {"rack": "k1", "taken": ["k2", ""]}, "does not hold its taken"),
    ],
)
def test_an_impossible_position_names_the_cause(name, spec, cause):
    with pytest.raises(ValueError, match=cause):
        Position.from_spec(spec, name)

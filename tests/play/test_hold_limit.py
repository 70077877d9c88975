"""The hold limit in a game for people, and in its record."""

import pytest

import rummikub_env as rk

POSITION = {"table": ["b1-3"], "rack": "r6 r7 r8 k1 k5", "opened": True}


def game_under(preset, position=POSITION, **options):
    return rk.Game(rk.Rules.preset(preset, **options), position=position)


@pytest.mark.parametrize(
    ("options", "may_draw"),
    [
        ({"hold_limit": 6}, True),
        ({"hold_limit": 5}, False),
        ({"hold_limit": 4}, False),
        ({"hold_limit": 6, "must_play": True}, False),
    ],
)
def test_the_limit_binds_from_its_own_size(options, may_draw):
    assert game_under("sabra", **options).action_mask()[rk.Action.DRAW] == may_draw


def test_it_binds_before_the_opening_only_if_there_is_one():
    position = POSITION | {"opened": False}
    assert game_under("sabra", position, hold_limit=5).action_mask()[rk.Action.DRAW]
    game = game_under("sabra", position, hold_limit=5, opening_points=21)
    with pytest.raises(rk.IllegalAction):
        game.draw()


def test_the_tile_just_taken_counts():
    assert game_under("american", hold_limit=6).check("b1-3", discard="k1") is None
    game = game_under("american", POSITION | {"must_take": True}, hold_limit=6)
    game.draw()
    words = "you have a play and hold 6 tiles (the limit is 6), so you must make one"
    assert words in game.check("b1-3", discard="k1")
    assert words in game.check_tiles("", discard="k1")


def test_a_record_keeps_the_limit_and_is_held_to_it():
    game = game_under("sabra", hold_limit=6)
    game.draw()
    text = game.record().to_json()
    assert rk.Record.from_json(text).rules.hold_limit == 6
    with pytest.raises(ValueError, match="move 1 cannot be made"):
        rk.Record.from_json(text.replace('"hold_limit": 6', '"hold_limit": 5'))

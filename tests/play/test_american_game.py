import pytest

import rummikub_env as rk


def american(rack, options=None, **spec):
    rules = rk.Rules.preset("american", **options or {})
    return rk.Game(rules, position={"rack": rack, "opened": True, "trump": "r9", **spec})


def test_a_turn_is_take_play_discard():
    game = american("r7 r8 k1 k2", discard="r6")
    with pytest.raises(rk.IllegalAction, match="begins by taking"):
        game.play("r6-8", discard="k1")
    game.take_discard()
    with pytest.raises(rk.IllegalAction, match="ends with a discard"):
        game.play("r6-8")
    turn = game.play("r6-8", discard="k1")
    assert str(turn) == "player_0 takes r6, lays r6 r7 r8 and discards k1"
    game.draw()
    thrown = game.position.rack[0]
    assert str(game.play_tiles("", thrown)) == f"player_1 draws a tile and discards {thrown}"
    assert [str(tile) for tile in game.position.dead] == ["k1"]


def test_a_tile_is_kept_back_for_the_discard():
    assert "kept back" in american("r6 r7 r8").check("r6-8", discard="r8")
    game = american("r6 r7 r8 k1")
    assert "no r8 left" in game.check("r6-8", discard="r8")
    game.play("r6-8", discard="k1")
    assert game.winners == (0,)


def test_a_penalty_leaves_no_discard_and_the_taken_tile_stays():
    game = american("k1 k2", discard="r6")
    game.take_discard()
    turn = game.play("k1 k2 r6", discard="k1")
    assert (turn.drawn, turn.discarded, len(game.position.racks[0])) == (3, None, 6)
    assert game.player == 1
    assert not game.action_mask()[rk.Action.TAKE_DISCARD]


def test_the_trump_wins():
    explicit, engine = american("r7 r8 k1", must_take=True), american("r7 r8 k1", must_take=True)
    turn = explicit.play("r7-9", discard="k1", trump=True)
    assert str(turn) == "player_0 takes the trump r9, lays r7 r8 r9 and discards k1"
    assert engine.take_trump() == turn
    assert explicit.position == engine.position
    assert explicit.ending == rk.Ending.WENT_OUT


@pytest.mark.parametrize(
    ("rack", "table", "discard"), [("r7 r8 k1 k2", "r7-9", "k1"), ("k1 k2 k3", "k1-3", "r9")]
)
def test_a_trump_that_does_not_win_on_the_table_goes_back(rack, table, discard):
    game = american(rack, must_take=True)
    before = game.position
    assert "only to lay it and win" in game.play(table, discard, trump=True).fault
    assert game.position.trump == before.trump
    assert game.position.racks[0] == tuple(sorted(before.rack + before.pool[:3]))


def test_must_play_forbids_a_bare_discard():
    assert american("r6 r7 r8 k1").check("", discard="k1") is None
    assert american("r6 r7 k1", {"must_play": True}).check("", discard="k1") is None
    game = american("r6 r7 r8 k1", {"must_play": True})
    assert "must make one" in game.check("", discard="k1")
    assert "must make one" in game.check_tiles("", discard="k1")


def test_an_opening_of_its_own_comes_before_the_discard():
    game = american("r6-8 b4 k1 k2", {"play_after_opening": True}, opened=False, table=["b1-3"])
    game.play("b1-3, r6-8")
    assert game.player == 0
    assert str(game.play("b1-4, r6-8", "k1")) == "player_0 lays r6 r7 r8 b4 and discards k1"


def unopened(rack, play_after_opening=True, table="k1-3", **spec):
    options = {"play_after_opening": play_after_opening}
    return american(rack, options, opened=False, table=table, must_take=True, **spec)


@pytest.mark.parametrize(
    ("rack", "table"),
    [
        ("r7 r8 k4 b1", "k1-4, r7-9"),
        ("r7 r8 b1", "k1-3, r7-9"),
        ("r7 r8 k7 b7 r10 b1", "k1-3, k7 r7 b7, r8-10"),
        ("r7 r8 r1 o1 k4 b1", "k1 r1 o1, k2-4, r7-9"),
        ("r7 j k4 b1", "k1-4, r7 j r9"),
    ],
)
def test_the_trump_wins_by_an_opening_and_a_second_play(rack, table):
    game = unopened(rack)
    assert game.check(table, discard="b1", trump=True) is None
    game.play(table, discard="b1", trump=True)
    assert (game.ending, game.winners) == (rk.Ending.WENT_OUT, (0,))
    assert game.position.table == rk.parse_table(table, game.rules)
    assert rk.Record.from_json(game.record().to_json()).replay().position == game.position


@pytest.mark.parametrize(
    ("game", "table", "fault"),
    [
        ({"rack": "r7 r8 k4 b1", "play_after_opening": False}, "k1-4, r7-9", "rack alone"),
        ({"rack": "o1-3 b1", "table": "r6-8"}, "o1-3, r6-9", "no opening of 21 points"),
        ({"rack": "r7 r8 k4 b1 b2"}, "k1-4, r7-9", "only to lay it and win"),
        ({"rack": "r7 r8 k4 k5 b1", "table": "k1 k2 j=k3"}, "k1 k2 j k4 k5, r6-9", "needs r6"),
        # Every opening here is r9 r10 and the joker, which is locked once it is laid.
        ({"rack": "r10 j k4 b1", "table": "r6-8, k1-3"}, "r6-10 j=r11, k1-4", None),
        ({"rack": "r10 j k4 b1", "table": "r6-8, k1-3"}, "r6-10, k1-4 j=k5", "joker can leave"),
        ({"rack": "r10 j b1", "table": "r6-8"}, "r6-10 j=r11", "only in a play that lays a tile"),
    ],
)
def test_each_of_the_two_plays_has_to_be_legal(game, table, fault):
    verdict = unopened(**game).check(table, discard="b1", trump=True)
    assert verdict is None if fault is None else fault in verdict

import copy
import pickle

import numpy as np
import pytest

import rummikub_env as rk
from rummikub_env.play.history import Penalty
from rummikub_env.rulebook.tiles import format_tiles

SWAP = {"table": ["r4 j r6"], "rack": "r5 r7 k4 b4 k9 k11 o1", "opened": True}
BAD_TABLE = "j r6 r7, k4 r4 b4"


class FakeClock:
    now = 0.0

    def __call__(self):
        return self.now


def melds(game):
    return [str(meld) for meld in game.position.table]


def test_an_explicit_table_puts_the_joker_where_the_player_wants():
    for run in ("j=k8 k9 k10", "k9 k10 j=k11"):
        game = rk.Game(position={"table": ["r1-3"], "rack": "k9 k10 j b1", "opened": True})
        turn = game.play([run, "r1-3"])
        assert melds(game) == [run, "r1 r2 r3"]
        assert (str(turn), turn.penalty, game.player) == ("player_0 lays k9 k10 j", None, 1)


def test_going_out_scores_the_other_racks():
    spec = {"racks": ["b8-12", "j k1", "r13"]}
    game = rk.Game(players=3, position=spec)
    assert (game.scores, game.winners) == ((0, 0, 0), ())
    game.play("b8-12")
    assert (game.ending, game.scores, game.winners) == (rk.Ending.WENT_OUT, (44, -31, -13), (0,))
    assert game.outcome(["Ada", "Ben", "Cy"]) == "Ada wins by going out"
    for move in (game.draw, game.penalise, lambda: game.play("b8-12")):
        with pytest.raises(rk.IllegalAction, match="over"):
            move()


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        (BAD_TABLE, "r4 j=r5 r6 holds a joker, so r4 cannot leave it"),
        ("r4 j r6, k9 k11", "'k9 k11' is not a valid meld: a meld needs at least three tiles"),
        ("r4 j r6", "a play lays at least one tile from the rack"),
    ],
)
def test_a_failed_attempt_costs_three_tiles(table, fault):
    game = rk.Game(position=SWAP)
    before = game.position
    assert game.check(table) == fault
    assert game.position == before
    game.act(rk.parse_tiles("r7", game.rules)[0])
    turn = game.play(table)
    assert (turn.penalty, turn.fault, turn.drawn) == (Penalty.FAILED_ATTEMPT, fault, 3)
    assert game.position.racks[0] == tuple(sorted(before.rack + before.pool[:3]))
    assert (game.position.table, game.position.picks, game.player) == (before.table, (), 1)


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda game: game.play("r4 j r6 r77"), "r77"),
        (lambda game: game.play("r4 j r6 r7", discard="k4"), "no discards"),
        (lambda game: game.play_tiles("r8"), "the rack has no r8"),
        (lambda game: game.play_tiles("r7 o1"), "no play lays o1 together with r7"),
        (lambda game: game.play_tiles("k9 k11"), "only part of a play"),
        (lambda game: game.play_tiles(""), "at least one tile"),
        (lambda game: game.take_discard(), "no discards"),
        (lambda game: game.act(rk.Action.END_TURN), "end turn"),
        (lambda game: game.act(56), "56"),
        (lambda game: game.observe(2), "seat"),
    ],
)
def test_a_slip_costs_nothing(slip, cause):
    game = rk.Game(position=SWAP)
    before = game.record(), game.position
    with pytest.raises(ValueError, match=cause):
        slip(game)
    assert (game.record(), game.position) == before


def test_play_tiles_leaves_the_table_to_the_engine():
    game = rk.Game(position=SWAP)
    assert game.check_tiles("k11, R5, 9k") is None
    assert format_tiles(game.play_tiles("k11, R5, 9k").laid) == "k9 k11 r5"
    assert sorted(melds(game)) == ["k9 j=k10 k11", "r4 r5 r6"]


def test_a_penalty_takes_what_a_short_pool_has():
    game = rk.Game(position=SWAP | {"pool": 2})
    assert game.play(BAD_TABLE).drawn == 2
    assert game.ending == rk.Ending.POOL_EMPTY


def test_a_tie_shares_the_win():
    game = rk.Game(rk.Rules(players=3, max_turns=1), position={"racks": ["k1", "r1", "b1"]})
    game.draw()
    lost = sum(tile.value for tile in game.position.racks[0]) - 1
    assert game.scores == (-lost, lost / 2, lost / 2)
    assert game.outcome() == "player_1 and player_2 share the win at the turn limit"


def test_a_position_brings_its_rules():
    position = rk.Game("modern", players=3).position
    assert rk.Game(position=position).position == position


def test_a_penalty_on_an_empty_pool_is_a_pass():
    game = rk.Game("modern", position=SWAP | {"pool": 0})
    assert str(game.penalise()) == "player_0 passes (failed attempt)"
    assert not game.over
    game.draw()
    assert game.ending == rk.Ending.ALL_PASSED


def test_a_late_move_costs_one_tile():
    clock = FakeClock()
    game = rk.Game(position=SWAP, clock=clock)
    clock.now = 100
    game.act(rk.parse_tiles("r7", game.rules)[0])
    assert (game.seconds_left, game.call_time()) == (20, None)
    clock.now = 121
    turn = game.play("r4 j r6 r7")
    assert (turn.penalty, turn.drawn, turn.laid) == (Penalty.OUT_OF_TIME, 1, ())
    assert (melds(game), game.player, game.seconds_left) == (["r4 j=r5 r6"], 1, 120)
    clock.now += 120
    assert game.draw().penalty is None
    assert rk.Game().seconds_left is None


def test_the_opening_can_be_followed_by_a_second_play():
    rules = rk.Rules.preset("sabra", play_after_opening=True)
    game = rk.Game(rules, position={"table": ["r1-3"], "rack": "b8-12 r4 k1"})
    assert "must stay as it is" in game.check("r1-4, b8-12")
    game.play("r1-3, b8-12")
    assert (game.player, game.history) == (0, ())
    ended, penalised = game.copy(), game.copy()
    game.play("r1-4, b8-12")
    assert [str(turn) for turn in game.history] == ["player_0 lays r4 b8 b9 b10 b11 b12"]
    assert (ended.play("r1-3, b8-12").drawn, ended.player) == (0, 1)
    assert penalised.play("r1-3, b8-12 k1").drawn == 3
    assert melds(penalised) == melds(ended)


def test_history_counts_drawn_tiles_but_does_not_name_them():
    games = [rk.Game(position=SWAP, seed=seed) for seed in (1, 2)]
    for game in games:
        game.draw()
        game.penalise()
        game.play_tiles("r7")
    assert games[0].position.racks != games[1].position.racks
    assert games[0].history == games[1].history
    assert [turn.describe(["Ada", "Ben"]) for turn in games[0].history] == [
        "Ada draws a tile",
        "Ben draws 3 tiles as a penalty (failed attempt)",
        "Ada lays r7",
    ]


@pytest.mark.parametrize(
    "duplicate", [rk.Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_is_equal_and_independent(duplicate):
    clock = FakeClock()
    game = rk.Game(position=SWAP, clock=clock)
    game.play("r4-7, k9 j k11")
    clock.now = 30
    twin = duplicate(game)
    assert (twin.position, twin.history, twin.seconds_left) == (game.position, game.history, 90)
    twin.draw()
    assert (game.turns, len(game.history), len(game.record().moves)) == (1, 1, 1)
    game.draw()
    assert twin.position == game.position


@pytest.mark.parametrize("seat", [0, 1, 2])
def test_resampling_changes_only_what_the_seat_cannot_see(seat):
    game = rk.Game(players=3, position=SWAP)
    game.draw()
    game.draw()
    game.draw()
    game.act(rk.parse_tiles("r7", game.rules)[0])
    twin = game.resample(seat, seed=1)
    np.testing.assert_array_equal(twin.observe(seat), game.observe(seat))
    assert (twin.history, twin.position.table) == (game.history, game.position.table)
    same_racks = [a == b for a, b in zip(twin.position.racks, game.position.racks, strict=True)]
    assert same_racks == [other == seat for other in range(3)]
    assert twin.position == game.resample(seat, seed=1).position
    assert twin.position.pool != game.resample(seat, seed=2).position.pool
    assert twin.record().replay().position == twin.position


def test_a_seed_deals_the_same_as_in_a_batch():
    batch = rk.BatchEnv(1, "american", players=3)
    batch.reset(seeds=[7])
    assert rk.Game("american", players=3, seed=7).position == batch.position(0)


@pytest.mark.parametrize("position", [None, SWAP])
def test_no_seed_is_a_fresh_one_that_can_be_dealt_again(position):
    game, other = (rk.Game(seed=None, position=position) for _ in range(2))
    assert game.position.pool != other.position.pool
    assert 0 <= game.seed < 2**62
    assert rk.Game(seed=game.seed, position=position).position == game.position
    assert game.record().replay().position == game.position


def test_a_game_and_its_replay_say_what_they_are():
    game = rk.Game("modern", seed=7, position={"rack": "r1-3", "opened": True})
    assert repr(game) == "<Game modern, 2 players, seed 7, turn 1: player_0 to move>"
    game.play("r1-3")
    assert repr(game) == "<Game modern, 2 players, seed 7, turn 1: player_0 wins by going out>"
    assert repr(rk.Replay(game.record(["Ada", "Ben"]))) == (
        "<Replay modern, Ada v Ben, moves: 1; .save(path) writes the page>"
    )


def test_an_observations_fields_do_for_flags():
    game = rk.Game(position={"opened": [1, 0]})
    view = rk.Layout().view(game.observe())
    spec = {"opened": view.opened[:2], "just_opened": view.just_opened}
    assert game.position.opened == rk.Game(position=spec).position.opened == (True, False)
    assert rk.Game(position={"opened": view.just_opened}).position.opened == (False, False)
    assert [len(rk.solve("", "r1-3", opened=flag).tiles) for flag in view.opened[:2]] == [3, 0]
    assert rk.Rules(must_play=1).must_play is True


def test_a_position_is_arranged_but_a_play_is_judged_as_written():
    game = rk.Game(position={"table": "k7 r1 b7 r2 o7 r3", "rack": "r4 k9", "opened": True})
    assert game.check("r1 r2 r3 r4, k7 b7 o7") is None
    assert game.play("r1 r2 r3 r4 k7 b7 o7").penalty == Penalty.FAILED_ATTEMPT


def test_errors_say_if_b_would_fit_as_black():
    position = {"table": "blue 4-6", "rack": "b5 b5"}
    with pytest.raises(ValueError, match=r"3 copies of b5.*b as black"):
        rk.Game(position=position)
    with pytest.raises(ValueError, match=r"3 copies of b5.*b as black"):
        rk.solve(**position)
    game = rk.Game(position={"rack": "k1-3 o9", "opened": True})
    assert "b as black" in game.check_tiles("b1-3")
    assert "b as black" in game.check("b1-3")
    assert "b as black" not in game.check("b4-6")

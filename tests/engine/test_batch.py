import copy
import pickle

import numpy as np
import pytest
from playing import SMALL

import rummikub_env as rk
from rummikub_env import Action, Ending

TINY = rk.Rules.preset("sabra", **SMALL)


def choose(step):
    """A choice that depends on each game's own view alone."""
    keys = step.observation.astype(np.int64) @ np.arange(step.observation.shape[1])
    wanted = keys % np.maximum(step.action_mask.sum(axis=1), 1)
    return (step.action_mask.cumsum(axis=1) > wanted[:, None]).argmax(axis=1)


def trace(batch, steps, games=slice(None)):
    step, seen = batch.reset(), []
    for _ in range(steps):
        step = batch.step(choose(step))
        seen += [step.observation[games], step.action_mask[games], step.rewards[games]]
    return b"".join(array.tobytes() for array in seen)


def ends_with(position, action, rules="sabra", **options):
    batch = rk.BatchEnv(1, rules, players=len(position["racks"]), **options)
    batch.reset(positions=[position])
    return batch.step([action])


@pytest.mark.parametrize("rules", ["sabra", "modern", "american"])
def test_a_game_is_the_same_in_any_batch_and_on_any_threads(rules):
    alone = trace(rk.BatchEnv(3, rules, seed=5), 300)
    assert trace(rk.BatchEnv(40, rules, seed=5, threads=3), 300, slice(3)) == alone
    assert trace(rk.BatchEnv(3, rules, seed=6), 300) != alone
    # Those three games lie in one thread's share, so compare the other shares too.
    one, three = (trace(rk.BatchEnv(40, rules, seed=5, threads=n), 100) for n in (1, 3))
    assert one == three


def test_threads_may_outnumber_games():
    assert trace(rk.BatchEnv(2, threads=5), 30) == trace(rk.BatchEnv(2), 30)


def test_a_meld_of_the_rack_is_no_play_while_an_edited_table_is_not_melds():
    position = {"table": "r1 r2 r3", "rack": "k7 k8 k9 b13", "opened": True}
    step, analyst = rk.BatchEnv(1).reset(positions=[position]), rk.Analyst()
    assert step.action_mask[0, :53].sum() == 3
    analyst.layout.view(step.observation).table[0, 1, 1] = 0
    assert not analyst.action_masks(step.observation)[0, :53].any()


def test_a_finished_game_is_reported_and_dealt_again_in_one_step():
    step = ends_with({"racks": ["r1 r2 r3", "k5 j", "b13"], "opened": True}, Action.GO_OUT)
    assert step.scores.tolist() == [[48, -35, -13]] and step.rewards.tolist() == [[1, -0.5, -0.5]]
    assert step.terminated.all() and not step.truncated.any() and not step.done.any()
    assert (step.ending[0], step.turns[0], step.ended.tolist()) == (Ending.WENT_OUT, 1, [0])
    layout = rk.Layout()
    assert layout.view(step.final_observation).rack_size[0, :, 0].tolist() == [0, 2, 1]
    assert layout.view(step.final_state).racks_jokers[0].tolist() == [0, 1, 0, 0]
    assert layout.view(step.observation).rack_size[0].tolist() == [14, 14, 14, 0]


def test_the_last_tile_counts_and_tied_racks_share_the_win():
    position = {"racks": ["k1", "r3", None], "pool": "b2"}
    step = ends_with(position, Action.DRAW)
    assert step.ending[0] == Ending.POOL_EMPTY and step.rewards.tolist() == [[0.25, 0.25, -0.5]]
    assert step.scores.tolist() == [[389.5, 389.5, -779]]
    assert ends_with(position, Action.DRAW, reward="score").rewards[0, 2] == np.float32(-7.79)


def test_modern_ends_when_all_have_passed():
    position = {"racks": ["k1", None], "pool": 0}
    assert not ends_with(position, Action.DRAW, "modern").terminated[0]
    assert ends_with(position | {"passes": 1}, Action.DRAW, "modern").ending[0] == Ending.ALL_PASSED


def test_a_cut_off_game_has_scores_but_no_reward():
    position = {"racks": ["k1", "j j"], "pool": None, "turns": 999}
    step = ends_with(position, Action.DRAW)
    assert step.truncated[0] and not step.terminated[0] and not step.rewards.any()
    assert step.scores[0, 0] == -step.scores[0, 1] >= 60 - 1 - 13


def test_an_illegal_action_raises_and_changes_no_game():
    batch = rk.BatchEnv(2)
    batch.reset()
    before = batch.state()
    for actions, message in [
        ([Action.DRAW, Action.END_TURN], r"\(end turn\) is not legal in game 1"),
        ([Action.DRAW, 56], "outside the space"),
        ([Action.DRAW, -1], "outside the space"),
        ([54.0, 54.0], "whole numbers"),
        ([Action.DRAW], "expected 2 actions"),
    ]:
        with pytest.raises(ValueError, match=message):
            batch.step(actions)
        assert (batch.state() == before).all()


def test_an_illegal_action_can_forfeit_or_cost_three_tiles():
    position = {"racks": ["k1", "r9"]}
    step = ends_with(position, Action.END_TURN, illegal="forfeit")
    assert step.ending[0] == Ending.FORFEIT and step.rewards.tolist() == [[-1, 1]]
    step = ends_with(position, Action.END_TURN, illegal="penalty")
    assert step.illegal[0] and not ends_with(position, Action.DRAW, illegal="penalty").illegal[0]
    assert step.player[0] == 1 and rk.Layout().view(step.observation).rack_size[0, 1] == 4


def test_skipping_forced_steps_plays_the_same_games():
    results = []
    for skip in (False, True):
        batch = rk.BatchEnv(50, TINY, auto_reset=False, skip_forced=skip)
        step, scores, steps = batch.reset(), 0, 0
        while not step.done.all():
            if skip:
                assert (step.action_mask[~step.done].sum(axis=1) > 1).all()
            step = batch.step(choose(step))
            scores, steps = scores + step.scores, steps + 1
        assert not step.action_mask.any()
        results.append((scores.tolist(), steps))
    assert results[0][0] == results[1][0] and results[1][1] < results[0][1]


def test_states_copies_and_pickles_go_on_alike():
    batch = rk.BatchEnv(8, TINY, players=[2, 3] * 4)
    trace(batch, 10)
    restored = rk.BatchEnv(8, TINY, players=3)
    restored.set_states(batch.get_states())
    twins = [restored, copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))]
    for _ in range(60):
        actions = choose(batch.current())
        expected = batch.step(actions).observation
        assert all((twin.step(actions).observation == expected).all() for twin in twins)
    with pytest.raises(ValueError, match="other rules"):
        rk.BatchEnv(8).set_states(batch.get_states())


def test_some_games_can_be_reset_or_stepped_alone():
    batch = rk.BatchEnv(3)
    before = batch.reset().observation
    step = batch.reset(seeds=[2**64 - 1], where=[1])
    game = rk.Game(seed=2**64 - 1)
    assert (step.observation[1] == game.observe(game.player)).all()
    assert batch.position(1) == game.position and batch.seeds[1] == 2**64 - 1
    step = batch.step([Action.DRAW], where=[1])
    assert step.turns.tolist() == [0, 1, 0] and (step.observation[::2] == before[::2]).all()


@pytest.mark.parametrize(
    ("table", "rack", "after"),
    [
        (["r4 j=r5 r6", "k7 b7 o7"], "r7", ["r4 j=r5 r6", "k7 r7 b7 o7"]),
        (["r4 r5 r6 r7 r8"], "j", ["j=r3 r4 r5", "r6 r7 r8"]),
        (["r4 j=r5 r6"], "r5 k9 k11", ["r4 r5 r6", "k9 j=k10 k11"]),
    ],
)
def test_the_engine_keeps_joker_melds_short(table, rack, after):
    game = rk.Game(position={"table": table, "rack": f"{rack} o1", "opened": True})
    for action in (*rk.parse_tiles(rack, game.rules), Action.END_TURN):
        game.act(action)
    assert sorted(map(str, game.position.table)) == sorted(after)


def test_solve_leaves_melds_where_they_are():
    play = rk.solve(["r4 j r6", "k8 b8 o8", "b1 b2 b3 b4 b5"], "r5 k9 k11")
    assert list(map(str, play.table)) == ["r4 r5 r6", "k8 b8 o8", "b1 b2 b3 b4 b5", "k9 j=k10 k11"]


def test_the_analyst_refuses_what_is_no_observation():
    analyst, observation = rk.Analyst(), rk.BatchEnv(1).reset().observation
    with pytest.raises(ValueError, match="shape"):
        analyst.action_masks(observation[0])
    for locked, message in [([2, 0, 1, 1], "melds with a joker"), ([2, 2, 2, 1], "two jokers")]:
        analyst.layout.view(observation).locked[0, 0, 0, :4] = locked
        with pytest.raises(ValueError, match=message):
            analyst.best_plays(observation)


def test_set_states_leaves_no_lasting_mark():
    pairs = rk.BatchEnv(1, auto_reset=False, illegal="forfeit")
    pairs.reset()
    batch = rk.BatchEnv(1, players=4)
    batch.set_states(pairs.get_states())
    assert batch.players.tolist() == [2]
    assert (batch.reset(seed=0).observation == rk.BatchEnv(1, players=4).reset().observation).all()
    pairs.step([Action.END_TURN])
    with pytest.raises(ValueError, match="auto_reset off"):
        batch.set_states(pairs.get_states())


def test_ambiguous_arguments_are_refused():
    batch = rk.BatchEnv(2, seed=None)
    step = batch.reset()
    with pytest.raises(ValueError, match="twice"):
        batch.step([Action.DRAW] * 2, where=[0, 0])
    with pytest.raises(ValueError, match="one seat"):
        batch.observe([0, 1, 0])
    with pytest.raises(ValueError, match="unscaled"):
        batch.sample_states(step.observation / batch.layout.high)


def test_solve_takes_arrays_of_tiles():
    assert rk.solve([], np.array([0, 1, 2, 20]), picks=np.array([0, 1])).tiles == (0, 1, 2)


def test_an_idle_seat_is_analysed_as_at_the_start_of_its_turn():
    rules = rk.Rules(play_after_opening=True)
    batch = rk.BatchEnv(1, rules)
    batch.reset(positions=[{"racks": ["k1", "r9"], "opened": True, "just_opened": True}])
    mask = rk.Analyst(rules).action_masks(batch.observe(1))
    assert np.flatnonzero(mask).tolist() == [Action.DRAW]

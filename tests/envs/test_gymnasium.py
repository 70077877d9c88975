import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import RecordVideo
from moviepy import VideoFileClip

import agents
import rummikub_env as rk

ID = "rummikub_env:Rummikub-v0"
DRAW, GO_OUT = rk.Action.DRAW, rk.Action.GO_OUT


def play_out(env, seed, **options):
    """Play the highest legal action to the end, and return the last step's result."""
    observation, _ = env.reset(seed=seed, options=options)
    while True:
        result = env.step(np.flatnonzero(observation["action_mask"])[-1])
        observation, reward, terminated, truncated, _ = result
        if terminated or truncated:
            return result
        assert reward == 0


class Always:
    def __init__(self, action):
        self.action = action

    def act(self, observations, action_masks):
        return np.full(len(observations), self.action)


@pytest.mark.filterwarnings("ignore:.*forfeited")
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("rules", ["sabra", "modern", "american"])
@pytest.mark.parametrize("opponent", [None, "random"])
def test_check_env(rules, players, opponent):
    opponent = opponent and agents.load(opponent, rk.Rules.preset(rules, players=players))
    env = gymnasium.make(ID, rules=rules, players=players, opponent=opponent).unwrapped
    env.action_space.seed(0)
    check_env(env, skip_render_check=opponent is not None)


@pytest.mark.filterwarnings("ignore:.*forfeited")
@pytest.mark.parametrize("task", rk.TASKS.values(), ids=rk.TASKS)
def test_check_env_on_a_task(task):
    env = gymnasium.make(ID, task=task.name, opponent=agents.load("random", task.rules)).unwrapped
    env.action_space.seed(0)
    check_env(env)


def test_the_rules_default_to_the_opponents():
    rules = rk.Rules.preset("american", players=3)
    assert gymnasium.make(ID, opponent=agents.load("greedy", rules)).unwrapped.rules == rules
    table = [agents.load(name, "modern") for name in ("greedy", "random", "hoarder")]
    assert gymnasium.make(ID, opponent=table).unwrapped.rules == rk.Rules.of("modern", players=4)


def test_an_opponents_win_reaches_the_learner():
    env = gymnasium.make(ID, opponent=agents.load("greedy"))
    position = {"racks": ["k1", "r1 r2 r3"], "opened": True}
    observation, reward, terminated, truncated, info = play_out(env, 0, position=position)
    assert (reward, terminated, truncated) == (-1, True, False)
    assert info["score"] == -sum(tile.value for tile in env.unwrapped.position.racks[0])
    assert (info["ending"], info["turns"]) == (rk.Ending.WENT_OUT, 2)
    assert not observation["action_mask"].any()
    with pytest.raises(ResetNeeded):
        env.step(DRAW)


def test_a_cut_off_game_is_truncated():
    env = gymnasium.make(ID, rules=rk.Rules(max_turns=6))
    _, reward, terminated, truncated, info = play_out(env, 0)
    assert (reward, terminated, truncated, info["turns"]) == (0, False, True, 6)


def test_the_opponent_is_copied_and_seeded_by_reset():
    opponent = agents.load("random", seed=1)
    untouched = opponent.rng.bit_generator.state
    envs = [gymnasium.make(ID, opponent=each) for each in (opponent, agents.load("random", seed=2))]
    play_out(envs[0], seed=9)
    for env in envs:
        play_out(env, seed=5)
    assert envs[0].unwrapped.position == envs[1].unwrapped.position
    assert opponent.rng.bit_generator.state == untouched


def test_other_seeds_make_the_opponent_play_otherwise():
    env, ends = gymnasium.make(ID), set()
    position = rk.Game(seed=0).position
    for seed in range(3):
        play_out(env, seed, position=position)
        ends.add(env.unwrapped.position)
    assert len(ends) == 3


def test_each_opponent_plays_its_own_seat():
    env = gymnasium.make(ID, opponent=[Always(DRAW), Always(GO_OUT)])
    position = {"racks": ["k1", "b1 b2 b3", "r1 r2 r3"], "opened": True}
    play_out(env, 0, position=position)
    assert [len(rack) for rack in env.unwrapped.position.racks] == [2, 4, 0]


def test_a_game_over_before_the_learners_step_is_dealt_again():
    rules = rk.Rules(players=4, max_turns=1)
    assert any(rk.Game(rules, seed=seed).position.player for seed in range(5))
    env = gymnasium.make(ID, rules=rules)
    for seed in range(5):
        observation, _ = env.reset(seed=seed)
        assert observation["action_mask"].any()
        assert env.unwrapped.position.turns == 0


def test_a_position_that_never_reaches_the_learner_is_refused():
    env = gymnasium.make(ID, opponent=Always(GO_OUT))
    with pytest.raises(ValueError, match="over before player_0's first step"):
        env.reset(options={"position": {"racks": [5, "r1 r2 r3"], "opened": True, "player": 1}})


def test_skip_forced_asks_only_where_there_is_a_choice():
    env = gymnasium.make(ID, skip_forced=True).unwrapped
    env.action_space.seed(0)
    observation, over = env.reset(seed=0)[0], False
    while not over:
        assert env.action_masks().sum() > 1
        assert np.array_equal(env.action_masks(), observation["action_mask"])
        observation, _, over, _, _ = env.step(env.action_space.sample(observation["action_mask"]))


def test_an_illegal_action_forfeits():
    env = gymnasium.make(ID)
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeit"):
        _, reward, terminated, _, info = env.step(rk.Action.END_TURN)
    assert (reward, terminated, info["illegal_action"]) == (-1, True, True)


@pytest.mark.parametrize(
    ("action", "cause"),
    [(GO_OUT, "illegal action"), (-2, "illegal action"), (54.0, "whole number")],
)
def test_an_opponents_slip_is_an_error_and_no_win(action, cause):
    env = gymnasium.make(ID, opponent=Always(action))
    env.reset(seed=0, options={"position": {"rack": "k1"}})
    with pytest.raises(ValueError, match=f"Always.*{cause}"):
        env.step(DRAW)
    with pytest.raises(ResetNeeded):
        env.step(DRAW)


class Vandal:
    def act(self, observations, action_masks):
        action_masks[:] = 1
        return np.full(len(observations), GO_OUT)


class Broken:
    def act(self, observations, action_masks):
        raise KeyError("its own")


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize(
    ("opponent", "error", "cause"),
    [(Vandal(), agents.AgentError, "Vandal chose the illegal"), (Broken(), KeyError, "its own")],
)
def test_an_opponent_cannot_write_its_own_mask_and_its_errors_pass(make, opponent, error, cause):
    with pytest.raises(error, match=cause):
        make(ID, opponent=opponent).reset(options={"position": {"racks": [5, "k1"], "player": 1}})


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"opponent": "greedy"}, r"agents\.load"),
        ({"opponent": Always}, r"agents\.load"),
        ({"opponent": [Always(DRAW)], "players": 3}, "3 players need 2 opponents"),
        ({"opponent": agents.load("greedy", "modern"), "rules": "sabra"}, "opening_points"),
        ({"reward": "points"}, "reward"),
        ({"illegal": "ignore"}, "illegal"),
    ],
)
def test_a_bad_argument_is_refused_at_once(make, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        make(ID, **arguments)


def test_the_picture_hides_the_opponents_rack():
    env = gymnasium.make(ID, render_mode="ansi")
    env.reset(seed=0, options={"position": {"racks": ["k11", "o12"]}})
    assert "k11" in env.render()
    assert "o12" not in env.render()


def test_the_video_recorder_writes_a_frame_for_each_step(tmp_path):
    env = gymnasium.make(ID, rules=rk.Rules(max_turns=6), render_mode="rgb_array")
    with RecordVideo(env, str(tmp_path / "videos")) as recorder:
        play_out(recorder, 0)
        height, width, _ = recorder.render().shape
    (video,) = (tmp_path / "videos").glob("*.mp4")
    with VideoFileClip(video) as clip:
        assert clip.size == [width, height]
        assert clip.n_frames == 1 + 3

from typing import ClassVar

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

import agents
import rummikub_env as rk

ID = "rummikub_env:Rummikub-v0"


class Lowest:
    """Leaves nothing to chance, so that two environments can be compared step by step."""

    def act(self, observations, action_masks):
        return action_masks.argmax(axis=1)


def random_legal(observation, rng):
    masks = observation["action_mask"]
    return (masks + rng.random(masks.shape)).argmax(axis=1)


def test_make_vec_gives_the_native_environment():
    envs = gymnasium.make_vec(ID, num_envs=3, opponent=agents.load("greedy", "american"))
    assert not isinstance(envs, SyncVectorEnv)
    assert envs.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
    assert envs.single_action_space.n == 111


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("rules", ["sabra", "modern", "american"])
@pytest.mark.parametrize("skip_forced", [False, True])
def test_it_plays_as_single_environments_do(rules, players, skip_forced):
    arguments = {"rules": rules, "players": players, "skip_forced": skip_forced, "reward": "score"}
    native = DictInfoToList(gymnasium.make_vec(ID, 3, opponent=Lowest(), **arguments))
    singles = {game: gymnasium.make(ID, opponent=Lowest(), **arguments) for game in range(3)}
    observations, infos = native.reset(seed=10)
    for game, single in singles.items():
        observation, info = single.reset(seed=10 + game)
        assert data_equivalence(observation, {k: v[game] for k, v in observations.items()})
        assert info == infos[game]
    rng = np.random.default_rng(0)
    while singles:
        actions = random_legal(observations, rng)
        observations, rewards, terminated, truncated, infos = native.step(actions)
        assert observations in native.observation_space
        assert observations["action_mask"].any(axis=1).all()
        for game, single in list(singles.items()):
            observation, *outcome, info = single.step(actions[game])
            assert outcome == [pytest.approx(rewards[game]), terminated[game], truncated[game]]
            if terminated[game] or truncated[game]:
                assert data_equivalence(observation, infos[game]["final_obs"])
                assert info == pytest.approx(infos[game]["final_info"])
                del singles[game]
            else:
                assert data_equivalence(observation, {k: v[game] for k, v in observations.items()})
                assert info == infos[game]


@pytest.mark.parametrize("player", [0, 1])
def test_forced_steps_are_skipped_from_a_position_as_in_a_single_environment(player):
    options = {"position": {"racks": ["k1 r5", "b2 o9"], "player": player}}
    arguments = {"opponent": Lowest(), "skip_forced": True}
    single = gymnasium.make(ID, **arguments).reset(seed=3, options=options)[0]
    batched = gymnasium.make_vec(ID, 2, **arguments).reset(seed=3, options=options)[0]
    assert single["action_mask"].sum() > 1
    assert data_equivalence(single, {key: value[0] for key, value in batched.items()})


def test_a_seed_fixes_every_later_game_whatever_the_threads():
    def run(threads):
        envs = gymnasium.make_vec(ID, 8, rules=rk.Rules(max_turns=20), threads=threads)
        envs, rng = RecordEpisodeStatistics(envs), np.random.default_rng(0)
        observation, _ = envs.reset(seed=1)
        while envs.episode_count < 24:
            observation, *_ = envs.step(random_legal(observation, rng))
        return observation

    assert data_equivalence(run(threads=1), run(threads=2))


def test_every_reported_game_had_a_step_by_the_learner():
    envs = gymnasium.make_vec(ID, 16, rules=rk.Rules(players=4, max_turns=1))
    envs.reset(seed=0)
    for _ in range(3):
        _, rewards, terminated, truncated, info = envs.step(np.full(16, rk.Action.DRAW))
        assert truncated.all() and not terminated.any() and not rewards.any()
        assert (info["final_info"]["turns"] == 1).all()


def test_only_the_game_with_an_illegal_action_is_forfeited():
    envs = gymnasium.make_vec(ID, 2)
    envs.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeit"):
        _, rewards, terminated, _, info = envs.step([rk.Action.DRAW, rk.Action.END_TURN])
    assert (rewards.tolist(), terminated.tolist()) == ([0, -1], [False, True])
    assert info["final_info"]["illegal_action"].tolist() == [False, True]


@pytest.mark.parametrize("actions", [[54, 53], [54, 56], [54], [54.0, 54.0]])
def test_refused_actions_change_no_game(actions):
    envs = gymnasium.make_vec(ID, 2, illegal="raise")
    envs.reset(seed=0)
    before = envs.state()
    with pytest.raises(ValueError, match="action"):
        envs.step(actions)
    assert np.array_equal(envs.state(), before)
    envs.step([54, 54])


def test_reset_takes_seeds_a_position_and_a_mask():
    envs = gymnasium.make_vec(ID, 3, opponent=Lowest())
    with pytest.raises(ResetNeeded):
        envs.step([54, 54, 54])
    dealt = envs.reset(seed=[4, 5, 4])[0]["observation"]
    assert np.array_equal(dealt[0], dealt[2]) and not np.array_equal(dealt[0], dealt[1])
    options = {"position": {"rack": "k1 k2"}, "reset_mask": np.array([False, True, False])}
    after = envs.reset(options=options)[0]["observation"]
    assert np.array_equal(after[::2], dealt[::2])
    assert envs.layout.view(after[1]).rack.sum() == 2
    with pytest.raises(ValueError, match="3 copies of r5"):
        envs.reset(seed=1, options={"position": {"rack": "r5 r5 r5"}})
    assert np.array_equal(envs.state()[:, : envs.layout.size], after)


def test_it_renders_a_frame_for_each_game():
    envs = gymnasium.make_vec(ID, 2, render_mode="rgb_array")
    envs.reset(seed=0)
    first, second = envs.render()
    assert first.shape == second.shape and not np.array_equal(first, second)


class TurnCounter:
    """Always draws, and checks its own count of its turns against what it is shown."""

    needs_context = True
    games_begun: ClassVar = []

    def __init__(self):
        self.turns = {}

    def act(self, observations, action_masks, context):
        drawn = rk.Layout(rk.Rules()).view(observations).drawn[:, 0]
        for game, seat, new_game, count in zip(*context, drawn, strict=True):
            if new_game:
                self.games_begun.append((game, seat))
            self.turns[game, seat] = 0 if new_game else self.turns[game, seat] + 1
            assert self.turns[game, seat] == count
        return np.full(len(observations), rk.Action.DRAW)


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
@pytest.mark.parametrize("opponent", [TurnCounter(), [TurnCounter(), TurnCounter()]])
def test_an_opponent_with_memory_is_told_its_game_and_seat(mode, opponent):
    TurnCounter.games_begun.clear()
    rules = rk.Rules(players=3, max_turns=9)
    envs = gymnasium.make_vec(ID, 2, mode, rules=rules, opponent=opponent)
    envs.reset(seed=0)
    for _ in range(8):
        envs.step([rk.Action.DRAW] * 2)
    slots = (0,) if mode == "sync" else (0, 1)
    assert set(TurnCounter.games_begun) == {(game, seat) for game in slots for seat in (1, 2)}
    assert len(TurnCounter.games_begun) >= 2 * 2 * 2

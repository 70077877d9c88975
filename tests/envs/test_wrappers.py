"""Gymnasium's own wrappers, over both of its environments."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

import rummikub_env as rk

ID = "rummikub_env:Rummikub-v0"
GAME = {"rules": rk.Rules(max_turns=7)}
MASK = gymnasium.spaces.Box(0, 1, (56,), np.int8)


def flat(kit, env):
    return kit.FlattenObservation(env)


BOTH = {
    "flatten": flat,
    "filter": lambda kit, env: kit.FilterObservation(env, ["observation"]),
    "dtype": lambda kit, env: kit.DtypeObservation(flat(kit, env), np.float32),
    "reshape": lambda kit, env: kit.ReshapeObservation(flat(kit, env), (1, 613)),
    "normalise": lambda kit, env: kit.NormalizeObservation(flat(kit, env)),
    "reward": lambda kit, env: kit.NormalizeReward(kit.ClipReward(env, -1, 1)),
    "statistics": lambda kit, env: kit.RecordEpisodeStatistics(env),
}
SINGLE = {
    "transform": lambda kit, env: kit.TransformObservation(env, lambda o: o["action_mask"], MASK),
    "stack": lambda kit, env: kit.FrameStackObservation(env, 3),
    "time": lambda kit, env: kit.TimeAwareObservation(kit.TimeLimit(env, 2)),
    "delay": lambda kit, env: kit.DelayObservation(env, 1),
    "autoreset": lambda kit, env: kit.Autoreset(env),
}
VECTOR = {
    "transform": lambda kit, env: kit.TransformObservation(
        env, lambda o: o["action_mask"], single_observation_space=MASK
    ),
    "lists": lambda kit, env: kit.DictInfoToList(env),
}


@pytest.mark.parametrize("name", BOTH | SINGLE)
def test_over_the_single_environment(name):
    env, ends = (BOTH | SINGLE)[name](wrappers, gymnasium.make(ID, **GAME)), 0
    env.reset(seed=0)
    for _ in range(10):
        observation, _, terminated, truncated, _ = env.step(rk.Action.DRAW)
        assert observation in env.observation_space
        if terminated or truncated:
            ends += 1
            env.reset()
    assert ends >= 2


@pytest.mark.parametrize("name", BOTH | VECTOR)
def test_over_the_vector_environment(name):
    envs, ends = gymnasium.make_vec(ID, 3, autoreset_mode="NextStep", **GAME), 0
    envs = (BOTH | VECTOR)[name](wrappers.vector, envs)
    envs.reset(seed=0)
    for _ in range(10):
        observations, _, terminated, truncated, _ = envs.step(np.full(3, rk.Action.DRAW))
        assert observations in envs.observation_space
        ends += (terminated | truncated).sum()
    assert ends >= 6


def test_tensors_go_in_and_come_out():
    env = wrappers.NumpyToTorch(gymnasium.make(ID, **GAME))
    env.reset(seed=0)
    assert isinstance(env.step(torch.tensor(54))[0]["observation"], torch.Tensor)
    envs = gymnasium.make_vec(ID, 3, autoreset_mode=AutoresetMode.NEXT_STEP, **GAME)
    envs = wrappers.vector.NumpyToTorch(envs)
    envs.reset(seed=0)
    truncated = [envs.step(torch.full((3,), 54))[3] for _ in range(5)]
    assert torch.stack(truncated).sum() == 3


class Lowest:
    def act(self, observations, action_masks):
        return action_masks.argmax(axis=1)


@pytest.mark.parametrize("mode", ["SameStep", "NextStep"])
@pytest.mark.parametrize("limit", [None, 3])
def test_a_game_ends_as_in_gymnasiums_own_vector_environment(mode, limit):
    game = {"rules": "american", "opponent": Lowest(), "max_episode_steps": limit}
    for seed in range(3):
        native = gymnasium.make_vec(ID, 1, autoreset_mode=mode, **game)
        own = gymnasium.make_vec(ID, 1, "sync", {"autoreset_mode": mode}, **game)
        observations, over, steps = native.reset(seed=seed)[0], False, 0
        own.reset(seed=seed)
        while not over:
            actions = observations["action_mask"].argmax(axis=1)
            (observations, *outcome, info), (expected, *due, wanted) = (
                envs.step(actions) for envs in (native, own)
            )
            assert np.allclose(outcome, due)
            over, steps = np.any(outcome[1:]), steps + 1
        assert steps == limit if limit else steps > 3
        if mode == "SameStep":
            observations, expected = info["final_obs"][0], wanted["final_obs"][0]
            info, wanted = info["final_info"], wanted["final_info"]
        assert data_equivalence(observations, expected)
        assert all(info[key] == pytest.approx(wanted[key]) for key in wanted)


def test_the_step_after_an_end_ignores_its_action_and_deals():
    envs = gymnasium.make_vec(ID, 2, autoreset_mode="NextStep", max_episode_steps=2)
    envs.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeit"):
        assert envs.step([54, 53])[2].tolist() == [False, True]
    observations, rewards, terminated, truncated, info = envs.step([54, 999])
    assert (truncated.tolist(), terminated.any(), rewards.any()) == ([True, False], False, False)
    assert not info["illegal_action"].any()
    assert envs.layout.view(observations["observation"]).drawn[:, 0].tolist() == [2, 0]
    assert [envs.step([54, 54])[3].tolist() for _ in range(2)] == [[False, False], [False, True]]


def test_a_list_of_seeds_may_leave_some_open():
    envs = gymnasium.make_vec(ID, 2, opponent=Lowest())
    first, open_one = envs.reset(seed=[1, None])[0]["observation"]
    assert np.array_equal(first, envs.reset(seed=[None, 1])[0]["observation"][1])
    assert not np.array_equal(first, open_one)


@pytest.mark.parametrize("bad", [{"autoreset_mode": "Later"}, {"max_episode_steps": 0}])
def test_bad_vector_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        gymnasium.make_vec(ID, 2, **bad)

"""`rk.env(flat=True)`, alone and under SuperSuit, against the dict form playing the same game."""

from collections import defaultdict

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import rummikub_env as rk

GAMES = [{"task": "tiny-v0"}, {"task": "american-v0"}, {"rules": "modern", "players": 3}]
some_games = pytest.mark.parametrize("game", GAMES, ids=["tiny", "american", "three"])


@pytest.fixture
def supersuit():
    return pytest.importorskip("supersuit")


def side_by_side(env, game, seed):
    """Play a whole game by the masks in `info`; yield each agent, its view and the dict form's."""
    twin, rng = rk.env(**game, illegal="raise"), np.random.default_rng(seed)
    env.reset(seed=seed)
    twin.reset(seed=seed)
    for agent in env.agent_iter():
        observation, *outcome, info = env.last()
        expected, *expected_outcome, expected_info = twin.last()
        assert (agent, outcome) == (twin.agent_selection, expected_outcome)
        assert env.observation_space(agent).contains(observation)
        np.testing.assert_equal(info, expected_info | {"action_mask": expected["action_mask"]})
        for other in env.agents:
            mask = twin.observe(other)["action_mask"]
            assert np.array_equal(env.infos[other]["action_mask"], mask)
        yield agent, observation, expected["observation"]
        action = None if any(outcome[1:]) else rng.choice(np.flatnonzero(info["action_mask"]))
        env.step(action)
        twin.step(action)
    assert not twin.agents


@pytest.mark.filterwarnings("ignore::UserWarning")  # Advice, such as on a seat's empty mask.
@pytest.mark.parametrize("task", rk.TASKS)
def test_pettingzoo_accepts_it(task):
    env = rk.env(task=task, illegal="raise", flat=True)
    for seat, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seat)
    api_test(env, num_cycles=1000)
    seed_test(lambda: rk.env(task=task, illegal="raise", flat=True))


@some_games
def test_it_shows_what_the_dict_form_does(game):
    env = rk.env(**game, flat=True)
    space = rk.env(**game).observation_space("player_0")["observation"]
    assert env.observation_space("player_0") == space
    for _, observation, expected in side_by_side(env, game, seed=0):
        assert np.array_equal(observation, expected)


def test_the_dict_form_has_no_mask_in_info():
    env = rk.env()
    env.reset(seed=0)
    assert set(env.last()[-1]) == {"illegal_action", "score", "ending", "turns"}


def test_a_stored_info_keeps_its_mask():
    env = rk.env(flat=True)
    env.reset(seed=0)
    stored = env.last()[-1]
    env.step(rk.Action.DRAW)
    assert stored["action_mask"][rk.Action.DRAW]


@pytest.mark.filterwarnings("ignore:.*forfeit")
@pytest.mark.parametrize(("illegal", "can_act"), [("penalty", True), ("forfeit", False)])
def test_an_illegal_action_is_flagged_beside_the_masks(illegal, can_act):
    env = rk.env(illegal=illegal, flat=True)
    env.reset(seed=0, options={"position": {"rack": "k1 r5"}})
    env.step(rk.Action.END_TURN)
    infos = env.infos.values()
    assert [info["illegal_action"] for info in infos] == [True, False]
    assert [info["action_mask"].any() for info in infos] == [False, can_act]


def test_flat_is_true_or_false():
    with pytest.raises(ValueError, match="flat must be true or false"):
        rk.env(flat="no")


@some_games
def test_supersuit_casts_flattens_and_scales(supersuit, game):
    env = rk.env(**game, flat=True)
    env = supersuit.reshape_v0(env, (1, env.layout.size))  # so that there is something to flatten
    env = supersuit.flatten_v0(supersuit.dtype_v0(env, np.float32))
    env = supersuit.normalize_obs_v0(env, env_min=-1, env_max=1)
    for _, observation, raw in side_by_side(env, game, seed=1):
        assert observation.dtype == np.float32
        np.testing.assert_allclose(observation, raw / env.layout.high * 2 - 1, atol=1e-6)


@some_games
def test_supersuit_stacks_each_seats_own_frames(supersuit, game):
    env = supersuit.frame_stack_v1(rk.env(**game, flat=True), 3)
    env = supersuit.normalize_obs_v0(supersuit.dtype_v0(env, np.float32))
    for seed in (2, 3):  # The second game must start with no frame of the first.
        frames = defaultdict(lambda: [np.zeros(env.layout.size)] * 2)
        for agent, observation, raw in side_by_side(env, game, seed):
            frames[agent].append(raw / env.layout.high)
            np.testing.assert_allclose(observation, np.concatenate(frames[agent][-3:]), atol=1e-6)

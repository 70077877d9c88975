import copy
import multiprocessing
import pickle

import gymnasium
import numpy as np
import pytest
from envs.worker_job import advance
from gymnasium.utils.env_checker import data_equivalence

import agents
import rummikub_env as rk

ID = "rummikub_env:Rummikub-v0"
SHORT = rk.Rules.preset("american", players=3, max_turns=12)
START_METHODS = [m for m in ("fork", "spawn") if m in multiprocessing.get_all_start_methods()]

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def aec():
    env = rk.env(SHORT, render_mode="ansi")
    env.reset(seed=0)
    env.render()
    return env


def single():
    env = gymnasium.make(ID, opponent=agents.load("random", SHORT))
    env.reset(seed=0)
    return env


def vector():
    envs = gymnasium.make_vec(ID, 4, opponent=agents.load("random", SHORT), threads=2)
    envs.reset(seed=0)
    return envs


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("make", [aec, single, vector])
def test_a_copy_goes_on_from_the_middle_of_a_game(make, clone):
    env = make()
    advance(env, 4)
    twin = clone(env)
    assert np.array_equal(advance(twin, 40), advance(env, 40))


@pytest.mark.parametrize("method", START_METHODS)
def test_a_worker_goes_on_as_its_parent_does(method):
    envs = [aec(), single(), vector()]
    for env in envs:
        advance(env, 4)
    with multiprocessing.get_context(method).Pool(1) as pool:
        played = pool.starmap_async(advance, [(env, 40) for env in envs]).get(timeout=300)
    for env, states in zip(envs, played, strict=True):
        assert np.array_equal(states, advance(env, 40))


@pytest.mark.parametrize("method", START_METHODS)
def test_async_vector_workers_play_as_the_same_environments_do_here(method):
    def run(mode, **vector_kwargs):
        opponent = agents.load("random", SHORT)
        envs = gymnasium.make_vec(ID, 2, mode, vector_kwargs, opponent=opponent)
        seen = [envs.reset(seed=0)[0]]
        for _ in range(30):
            seen.append(envs.step(seen[-1]["action_mask"].argmax(axis=1))[0])
        envs.close()
        return seen

    assert data_equivalence(run("async", context=method), run("sync"))

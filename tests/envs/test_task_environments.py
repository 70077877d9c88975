import dataclasses
from functools import partial

import gymnasium
import numpy as np
import pytest

import rummikub_env as rk

ID = "rummikub_env:Rummikub-v0"
every_environment = pytest.mark.parametrize(
    "make",
    [
        rk.env,
        partial(rk.BatchEnv, 2),
        lambda **arguments: gymnasium.make(ID, **arguments).unwrapped,
        partial(gymnasium.make_vec, ID, 2),
    ],
    ids=["pettingzoo", "batch", "gymnasium", "vector"],
)


@every_environment
def test_a_task_gives_the_game(make):
    for name, task in rk.TASKS.items():
        for env in make(task=name), make(task=task):
            assert (env.task, env.rules) == (task, task.rules)
    assert (make().task, make().rules) == (None, rk.Rules())


@every_environment
@pytest.mark.parametrize(("key", "value"), [("rules", "sabra"), ("players", 2), ("reward", "win")])
def test_a_setting_that_the_task_fixes_is_refused_even_if_equal(make, key, value):
    with pytest.raises(ValueError, match=f"hoard-v0 fixes {key}.*would not be that task"):
        make(task="hoard-v0", **{key: value})


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("duel", "did you mean 'duel-v0'"),
        ("", "unknown task"),
        (3, "unknown task"),
        (dataclasses.replace(rk.TASKS["duel-v0"], rules=rk.Rules()), "not the task duel-v0"),
        (dataclasses.replace(rk.TASKS["duel-v0"], name="mine"), "unknown task 'mine'"),
    ],
)
def test_only_released_tasks_are_taken(task, message):
    with pytest.raises(ValueError, match=message):
        rk.env(task=task)


def test_the_reward_is_the_tasks():
    out = {"racks": ["r1 r2 r3", "k5", "k6", "k7"], "opened": True}
    batch = rk.BatchEnv(1, task="table-v0")
    batch.reset(positions=[out])
    assert batch.step([rk.Action.GO_OUT]).rewards[0, 0] == pytest.approx(0.18)
    single = gymnasium.make(ID, task="table-v0")
    single.reset(seed=0, options={"position": out})
    assert single.step(rk.Action.GO_OUT)[1] == pytest.approx(0.18)
    vector = gymnasium.make_vec(ID, 1, task="table-v0")
    vector.reset(seed=0, options={"position": out})
    assert vector.step(np.array([rk.Action.GO_OUT]))[1][0] == pytest.approx(0.18)

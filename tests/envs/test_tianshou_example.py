"""Needs what `make examples` installs, which CI runs first."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

import rummikub_env as rk

pytest.importorskip("tianshou")

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "tianshou_self_play.py"))


@pytest.mark.parametrize(("task", "games"), [("tiny-v0", 24), ("table-v0", 8)])
def test_each_seat_gets_its_own_steps_and_reward(task, games, monkeypatch):
    # What the environment itself shows and pays each seat of each game, beneath the example.
    choices, paid = {}, {}
    step, reset = rk.env.step, rk.env.reset

    def spy_on_reset(env, *arguments):
        reset(env, *arguments)
        env.deal, env.fresh = object(), True

    def spy_on_step(env, action):
        observation, *_, info = env.last()
        if env.fresh or info["action_mask"].sum() > 1:
            seen = np.hstack([observation, info["action_mask"]]).tobytes()
            choices.setdefault((env.deal, env.agent_selection), []).append((seen, action))
        env.fresh = False
        step(env, action)
        paid.update({(env.deal, agent): reward for agent, reward in env.rewards.items()})

    monkeypatch.setattr(rk.env, "reset", spy_on_reset)
    monkeypatch.setattr(rk.env, "step", spy_on_step)
    monkeypatch.setitem(EXAMPLE["self_play"].__globals__, "TABLES", 8)
    task = rk.TASKS[task]
    torch.manual_seed(0)
    collector = EXAMPLE["self_play"](task, EXAMPLE["Actor"](task.rules), seed=0)
    collector.collect(n_episode=games)
    steps, _ = EXAMPLE["by_seat"](collector.buffer).sample(0)

    learned = {}
    for rows in np.split(np.arange(len(steps)), np.flatnonzero(steps.terminated) + 1)[:-1]:
        episode = steps[rows]
        assert not episode.rew[:-1].any()
        assert np.array_equal(episode.obs_next[:-1], episode.obs[1:])
        learned[tuple(zip(map(bytes, episode.obs), episode.act, strict=True))] = episode.rew[-1]
    assert learned == {tuple(made): paid[seat] for seat, made in choices.items()}
    losers = {agent for deal, agent in choices if paid[deal, agent] < 0}
    assert len(losers) == task.rules.players and max(learned.values()) > 0

"""The shipped networks see and answer fixed positions as they did when they were released.

`python tests/networks/test_golden_networks.py` pins a network that has no file yet.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import agents
import rummikub_env as rk
from agents.networks.policy_file import read_checkpoint
from agents.pretrained import NAMES, paths_of

GOLDEN = Path(__file__).with_name("golden")


def rules_of(name):
    (path,) = paths_of(f"pretrained:{name}", rk.Rules())
    return rk.Rules.from_dict(read_checkpoint(path)["rules"])


def answers(name, observations, masks):
    agent = agents.load(f"pretrained:{name}", rules_of(name))
    probabilities, values = agent.explain(observations, masks)
    features = agent.network.features(observations, masks)
    outputs = {"features": features, "probabilities": probabilities, "values": values}
    return outputs | {"values_in": agent.values_in}


@pytest.fixture(
    scope="module", params=sorted({*NAMES, *(path.stem for path in GOLDEN.glob("*.npz"))})
)
def then_and_now(request):
    with np.load(GOLDEN / f"{request.param}.npz") as pinned:
        return dict(pinned), answers(request.param, pinned["observations"], pinned["masks"])


def test_it_is_told_the_same_features(then_and_now):
    then, now = then_and_now
    np.testing.assert_array_equal(now["features"], then["features"])


def test_it_gives_the_same_probabilities(then_and_now):
    then, now = then_and_now
    np.testing.assert_allclose(now["probabilities"], then["probabilities"], atol=1e-4)


def test_it_gives_the_same_values_but_the_true_one_or_none_for_a_win(then_and_now):
    then, now = then_and_now
    wins = np.isin(then["probabilities"].argmax(axis=1), (rk.Action.GO_OUT, rk.Action.TAKE_TRUMP))
    assert wins.any()
    expected = np.where(wins, {"win": 1, "score": np.nan}[now["values_in"]], then["values"])
    np.testing.assert_allclose(now["values"], expected, atol=1e-4)


def choices(rules, player):
    """Up to 60 real choices from whole games, half of them with the pool nearly gone."""
    env, seen = rk.BatchEnv(6, rules, auto_reset=False), []
    agent, step = agents.load(player, rules), env.reset()
    while not step.done.all():
        live = np.flatnonzero(~step.done)
        seen.append((step.observation[live], step.action_mask[live]))
        step = env.step(agent.act(*seen[-1]), where=live)
    observations, masks = map(np.concatenate, zip(*seen, strict=True))
    real, late = masks.sum(axis=1) > 1, env.layout.view(observations).pool_size <= 10
    rng = np.random.default_rng(0)
    rows = np.concatenate([rng.permutation(np.flatnonzero(real & k))[:30] for k in (late, ~late)])
    return observations[rows], masks[rows]


if __name__ == "__main__":
    for name in NAMES:
        if not (path := GOLDEN / f"{name}.npz").exists():
            tables = [replace(rules_of(name), players=players) for players in (2, 3, 4)]
            movers = f"pretrained:{name}", "random"
            seen = [choices(rules, mover) for rules in tables for mover in movers]
            observations, masks = map(np.concatenate, zip(*seen, strict=True))
            pinned = answers(name, observations, masks)
            np.savez_compressed(path, observations=observations, masks=masks, **pinned)

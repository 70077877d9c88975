"""The collector and the policy files, used from outside as another method would."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from training_kit import QUICK, OwnNetwork

import agents
import rummikub_env as rk
from agents import ppo
from agents.apps.cli.main import main
from agents.networks import as_agent, make_network, outputs_of, registry, save_policy
from agents.networks.mlp import MLP
from agents.training import Collector, League

TASK = rk.TASKS["tiny-v0"]


@pytest.fixture
def network():
    torch.manual_seed(0)
    return make_network("mlp", TASK.rules, width=8)


def collector(network, games=TASK, opponents=None, **options):
    return Collector(games, network, opponents, **{"batch_size": 300, "num_games": 16} | options)


class Wrapper:
    """Behaves like a `BatchEnv`, with each step changed."""

    def __init__(self, change, **options):
        self._env, self._change = rk.BatchEnv(16, task=TASK, **options), change

    def __getattr__(self, name):
        found = getattr(self._env, name)
        if name in ("reset", "step", "current"):
            return lambda *arguments: self._change(found(*arguments))
        return found


@pytest.mark.parametrize("whole_games", [False, True])
def test_each_decision_is_closed_once_and_leads_to_its_own_seats_next(network, whole_games):
    gatherer, add = collector(network, whole_games=whole_games), []
    made = gatherer._rollout.add
    gatherer._rollout.add = lambda games, *rest, **more: (
        add.extend(games),
        made(games, *rest, **more),
    )
    for _ in range(4):
        got = gatherer.collect()
        rows = np.flatnonzero(got.successors >= 0)
        later = got.successors[rows]
        assert (later > rows).all()
        assert len(set(later)) == len(later) > 100
        assert np.array_equal(got.games[rows], got.games[later])
        assert np.array_equal(got.seats[rows], got.seats[later])
        assert not got.rewards[rows].any()
    assert gatherer.steps == len(add) - (len(got.actions) - len(got.closed))


def test_returns_are_how_the_game_ended_for_that_seat(network):
    gatherer = collector(network, whole_games=True)
    for _ in range(3):
        got = gatherer.collect()
        assert {-1, 1} <= set(got.returns[got.closed]) <= {-1, 0, 1}
        assert np.isnan(np.delete(got.returns, got.closed)).all()
        rows = got.closed[got.successors[got.closed] >= 0]
        assert np.array_equal(got.returns[rows], got.returns[got.successors[rows]])
    assert np.isnan((chained := collector(network).collect()).returns[chained.closed]).any()


def test_a_wrapper_can_change_the_masks(network):
    def must_play(step):
        masks = step.action_mask.copy()
        masks[masks.sum(axis=1) > 1, rk.Action.DRAW] = 0
        return replace(step, action_mask=masks)

    assert rk.Action.DRAW in collector(network).collect().actions
    assert rk.Action.DRAW not in collector(network, Wrapper(must_play)).collect().actions


def test_a_wrapper_can_pay_in_the_middle_of_a_game(network):
    def pay_seat_1(step):
        return replace(step, rewards=np.tile(np.float32([0, 0.5]), (16, 1)))

    got = collector(network, Wrapper(pay_seat_1)).collect()
    assert not got.rewards[got.seats == 0].any()
    paid = got.rewards[got.seats == 1]
    assert paid.min() == 0.5 < paid.max()  # a half for each step until its next decision
    paying = Wrapper(lambda step: replace(step, rewards=np.ones((16, 2), np.float32)))
    assert collector(network, paying).collect().statistics["charts/episodic_return"] > 5


def test_opponents_may_be_agents_and_snapshots(network):
    league = League({agents.load("greedy", TASK.rules): 1, "pool": 1}, TASK.rules, pool_size=2)
    got = collector(network, opponents=league, batch_size=1000).collect()
    assert not got.seats.any()
    assert {"return_against/greedy", "return_against/pool"} <= got.statistics.keys()


def test_explore_decides_the_play_and_a_seed_repeats_it(network):
    def lowest(probabilities, masks):
        return np.eye(masks.shape[1])[masks.argmax(axis=1)]

    got = collector(network, explore=lowest).collect()
    assert np.array_equal(got.actions, got.inputs["masks"].argmax(axis=1))
    first, again, other = (collector(network, seed=seed).collect().actions for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


def test_minibatches_hold_every_closed_row_once_and_give_the_same_answers(network):
    got = collector(network).collect()
    batches = list(got.minibatches(100, row=np.arange(len(got.actions))))
    assert sorted(torch.cat([batch["row"] for batch in batches]).tolist()) == got.closed.tolist()
    taken = outputs_of(network, batches[0]).log_probs.gather(1, batches[0]["actions"][:, None])
    torch.testing.assert_close(taken[:, 0], batches[0]["log_probs"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"games": "tiny-v9"}, "did you mean 'tiny-v0'"),
        ({"games": "american-v0"}, "network was made for .*discards=False"),
        ({"games": rk.BatchEnv(4, task=TASK, auto_reset=False)}, "auto_reset"),
        ({"opponents": {"self": 0}}, "weights such as"),
        ({"opponents": "greedy"}, "weights such as"),
        ({"batch_size": 0}, "batch_size"),
        ({"explore": lambda probabilities, masks: masks}, "explore must return"),
    ],
)
def test_bad_arguments_are_named(network, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        collector(network, **arguments).collect()


@pytest.mark.parametrize("deterministic", [False, True])
def test_saved_weights_play_as_they_did(network, tmp_path, capsys, deterministic):
    save_policy(path := tmp_path / "mine.pt", network, task="tiny-v0", deterministic=deterministic)
    step = rk.BatchEnv(50, task=TASK, skip_forced=True).reset()
    saved, own = (
        agent.explain(step.observation, step.action_mask)[0]
        for agent in (agents.load(path, TASK.rules), as_agent(network, deterministic=deterministic))
    )
    assert np.array_equal(saved, own)
    assert (saved.max(axis=1) == 1).all() == deterministic
    assert main(["eval", str(path), "random", "--task", "tiny-v0", "--deals", "2"]) == 0


def test_a_class_of_ones_own_is_saved_by_name_and_needs_trust(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_trusted", [])
    save_policy(path := tmp_path / "mine.pt", make_network(OwnNetwork, TASK.rules, width=4))
    assert type(agents.load(path, TASK.rules).network) is OwnNetwork
    registry._trusted.clear()
    with pytest.raises(ValueError, match="training_kit:OwnNetwork"):
        agents.load(path, TASK.rules)


def test_what_could_not_be_loaded_is_not_saved(network, tmp_path):
    with pytest.raises(ValueError, match="make_network"):
        save_policy(tmp_path / "x.pt", MLP(TASK.rules))
    with pytest.raises(ValueError, match="not one for duel-v0"):
        save_policy(tmp_path / "x.pt", network, task="duel-v0")
    with pytest.raises(ValueError, match="only plain options"):
        save_policy(tmp_path / "x.pt", make_network("mlp", "sabra", width=np.int64(4)))
    assert not any(tmp_path.iterdir())


def test_the_manuals_code_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/methods.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    method, *others = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(method, names := {"__name__": "__main__"})
    assert ppo.train(names["MineConfig"](method=names["Mine"], **QUICK), "run").steps
    exec("\n".join(others), {})
    assert agents.load("mine.pt", TASK.rules).trained_on == TASK.name


def test_a_class_in_a_script_is_loaded_without_running_the_script_again(tmp_path):
    mine = type("Mine", (MLP,), {"__module__": "a_script_that_cannot_be_imported"})
    save_policy(path := tmp_path / "mine.pt", make_network(mine, TASK.rules, width=4))
    assert type(agents.load(path, TASK.rules).network) is mine


def test_a_network_plays_out_of_training_mode_and_is_left_in_it():
    network = make_network("mlp", TASK.rules, width=8, critic_sees_state=True)
    first, again = (collector(network, with_states=True).collect().values for _ in range(2))
    assert np.array_equal(first, again)
    assert network.training


def test_a_callers_agent_is_left_alone(network):
    mine = agents.load("random", TASK.rules)
    before = mine.rng.bit_generator.state
    collector(network, opponents={mine: 1}).collect()
    assert mine.rng.bit_generator.state == before

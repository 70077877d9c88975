"""`nfsp` and `psro` as runs: what they keep, what they save, and what they refuse."""

import numpy as np
import pytest
import torch
from training_kit import QUICK, checkpoints

import agents
import rummikub_env as rk
from agents import ppo
from agents.methods import NFSP, PSRO
from agents.methods.nfsp import Buffer
from agents.networks.policy_file import read_checkpoint, write_checkpoint

OWN = {
    "nfsp": {"replay_size": 300, "reservoir_size": 100, "target_every": 3, "players": [2, 3]},
    "psro": {"iterations": 3, "payoff_share": 0.4, "steps": 2000, "critic_sees_state": True},
}


def config_of(method, **settings):
    return ppo.load_config(base=QUICK | {"method": method} | OWN[method] | settings)


def learned(folder):
    last = read_checkpoint(checkpoints(folder)[-1])
    return [last["weights"], last.get("members"), last["training"]["method"]]


@pytest.mark.parametrize(("method", "processes"), [("nfsp", 2), ("psro", 1), ("psro", 2)])
def test_it_resumes_to_the_same_result(method, processes, tmp_path):
    ppo.train(config_of(method, processes=processes, keep_checkpoints=99), tmp_path)
    unbroken, saved = learned(tmp_path), checkpoints(tmp_path)
    for kept in (9, 7, 4)[: 3 // processes]:  # in the training of a reply, and in its measuring
        for path in saved[kept + 1 :]:
            path.unlink()
        ppo.resume(tmp_path)
        for resumed, expected in zip(learned(tmp_path), unbroken, strict=True):
            torch.testing.assert_close(resumed, expected, rtol=0, atol=0)


def test_a_run_of_psro_loads_as_the_mixture_that_its_scorecard_measured(tmp_path, monkeypatch):
    def squares(method):  # So short a run might put all its weight on one member.
        shares = np.arange(len(method.games)) ** 2 + (len(method.games) == 1)
        return shares / shares.sum()

    monkeypatch.setattr(PSRO, "nash", squares)
    config = config_of("psro", final_deals=100, learning_rate=0.05)
    (row,), rules = ppo.train(config, tmp_path).results, config.game_rules()
    mixture = agents.load(tmp_path, rules)
    assert isinstance(mixture, agents.Mixture) and mixture.name == str(tmp_path)
    assert [*mixture.members.values()] == pytest.approx([1 / 14, 4 / 14, 9 / 14])
    assert mixture.departures == ["it was not trained on a task"]
    assert agents.evaluate(mixture, "greedy", deals=100).mean_score == row["mean_score"]
    with pytest.raises(ValueError, match=r"holds a mixture of networks: open it with agents\.load"):
        ppo.load_agent(tmp_path, rules)

    policy = read_checkpoint(tmp_path / "policy.pt")
    for members in 1, [{"share": 1.0}], [{"weights": policy["weights"], "share": -1.0}]:
        write_checkpoint(tmp_path / "bad.pt", policy | {"members": members})
        with pytest.raises(ValueError, match="is damaged"):
            agents.load(tmp_path / "bad.pt", rules)


@pytest.mark.parametrize("steps", [300, 700, 2000])
def test_the_last_reply_joins_the_population_whatever_the_budget(steps):
    method = PSRO(config := config_of("psro", steps=steps, payoff_share=0.3))
    while (progress := config.progress(method.steps, 0)) < 1:
        method.run_iteration(progress)
    *earlier, latest = method.members()
    assert 1 <= len(earlier) <= 3 and method.games[-1].sum() > 0
    assert torch.equal(latest.actor.weight, method.network.actor.weight)
    assert not torch.equal(latest.actor.weight, earlier[-1].actor.weight)


def test_nfsp_replays_every_decision_and_averages_only_the_replys():
    method = NFSP(config_of("nfsp", opponents="self", players=2, anticipation=0.25, num_games=64))
    for _ in range(3):
        method.run_iteration(0.0)
    assert method.replay.seen == method.steps
    assert method.reservoir.seen / method.steps == pytest.approx(0.25, abs=0.07)
    assert (len(method.replay.rows), len(method.reservoir.rows)) == (300, 100)


@pytest.mark.parametrize(("is_reservoir", "mean"), [(True, 5000), (False, 9500)])
def test_a_reservoir_keeps_an_even_sample_and_a_replay_the_latest(is_reservoir, mean):
    torch.manual_seed(0)
    buffer = Buffer(1000, is_reservoir)
    for numbers in torch.arange(10_000).split(700):
        buffer.add({"number": numbers, "twice": torch.stack([numbers, numbers], 1).float()})
    batch = buffer.sample(5000, "cpu")
    assert batch["number"].float().mean() == pytest.approx(mean, abs=300)
    assert torch.equal(batch["twice"][:, 1], batch["number"].float())


@pytest.mark.parametrize("task", rk.TASKS.values(), ids=lambda task: task.name)
def test_every_task_has_their_settings_or_a_reason(task):
    assert ppo.load_config(base={"task": task.name, "method": "nfsp"}).network == "grid"
    if task.rules.players == 2:
        assert ppo.load_config(base={"task": task.name, "method": "psro"}).network == "grid"
    else:
        with pytest.raises(ValueError, match="players: psro needs two"):
            ppo.load_config(base={"task": task.name, "method": "psro"})


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("psro", {"opponents": "greedy"}, "psro needs self"),
        ("psro", {"opponents": ["self", "pool"]}, "has no pool"),
        ("psro", {"payoff_share": 1}, "payoff_share"),
        ("nfsp", {"network": "recurrent", "network_options": {}}, "cannot share one memory"),
    ],
)
def test_what_does_not_suit_is_refused(method, settings, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        ppo.train(config_of(method, **settings), tmp_path / "run")
    assert not (tmp_path / "run").exists()

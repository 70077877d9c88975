"""Methods other than PPO: the built-in ones, and a user's in a file of its own."""

import shutil
import signal
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from training_kit import LEAGUE, QUICK, checkpoints, quick, weights

import agents
import rummikub_env as rk
from agents import ppo
from agents.apps.cli.main import main
from agents.methods import DMC, MMD, PPO, PPOConfig, RunConfig
from agents.methods.mmd import kl_divergence
from agents.networks import outputs_of
from agents.networks.policy_file import read_checkpoint
from agents.support import importing

MINE = """
import torch

from agents.methods import Method, RunConfig
from agents.networks import outputs_of


class MineConfig(RunConfig):
    decay: float = 0.9


class Mine(Method):
    config_class = MineConfig
    whole_games = True

    def setup(self):
        self.baseline = torch.zeros(())

    def iterate(self, progress):
        decisions = self.collect()
        for batch in decisions.minibatches(40, returns=decisions.returns):
            chosen = outputs_of(self.network, batch).log_probs.gather(1, batch["actions"][:, None])
            self.gradient_step(-(chosen[:, 0] * (batch["returns"] - self.baseline)).mean())
            self.baseline = self.config.decay * self.baseline + batch["returns"].mean()

    def state_dict(self):
        return {"baseline": self.baseline}

    def load_state_dict(self, state):
        self.baseline = state["baseline"]
"""


def edit(folder, source):
    """As if between two commands."""
    (folder / "my_method.py").write_text(source)
    sys.modules.pop("my_method", None)
    importing.SOURCES.clear()


def config_of(method, base=QUICK, **settings):
    return ppo.load_config(base=base | {"method": method} | settings)


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "my_method.py").write_text(MINE)
    yield "my_method.py:Mine"
    sys.modules.pop("my_method", None)


@pytest.mark.parametrize(("name", "processes"), [("mmd", 1), ("dmc", 1), ("mine", 2)])
def test_a_stopped_run_resumes_as_its_own_method(mine, tmp_path, monkeypatch, name, processes):
    config = config_of(mine if name == "mine" else name, LEAGUE, processes=processes, steps=2500)
    unbroken = ppo.train(config, tmp_path / "unbroken").folder
    with monkeypatch.context() as patch:
        patch.setenv("SABOTAGE", f"0 {signal.SIGTERM}")
        run = ppo.train(config, tmp_path / "run").folder
    assert not torch.equal(weights(run), weights(unbroken))

    (tmp_path / "my_method.py").unlink()  # The run has a copy.
    sys.modules.pop("my_method", None)
    assert main(["train", "--resume", str(run)]) == 0
    assert torch.equal(weights(run), weights(unbroken))
    assert yaml.safe_load((run / "config.yaml").read_text())["method"] == config.method
    with pytest.raises(ValueError, match="method cannot change"):
        ppo.resume(run, overrides=["method=ppo"])


def test_a_method_gets_tasks_seeds_and_its_own_keys(mine, tmp_path):
    line = f"train --task tiny-v0 method={mine} decay=0.5 --seeds 0,1 --steps 500 --out sweep"
    small = "num_games=16 final_deals=2 eval_deals=2 evaluations=1 processes=1"
    assert main([*line.split(), *small.split()]) == 0
    assert ppo.load_config(tmp_path / "sweep/seed-1/config.yaml").decay == 0.5
    assert pd.read_csv("sweep/results.csv").opponent.iloc[-1] == "overall"
    assert (tmp_path / "sweep/seed-0/code/my_method.py").read_text() == MINE
    assert agents.load("sweep/seed-0", rk.TASKS["tiny-v0"].rules).trained_on == "tiny-v0"


def test_a_run_keeps_each_version_of_its_code(mine, tmp_path):
    steps = ppo.train(config_of(mine, steps=300), "run").steps
    edit(tmp_path, edited := MINE.replace("40", "50"))
    ppo.resume("run", overrides=["steps=1500"])
    kept = {path.name: path.read_text() for path in (tmp_path / "run/code").iterdir()}
    assert kept == {"my_method.py": edited, f"my_method.until-step-{steps}.py": MINE}


def test_a_sweeps_seeds_share_their_code_and_keep_what_really_ran(mine, tmp_path):
    config = config_of(mine, steps=100)
    (tmp_path / "my_method.py").write_text("raise SystemExit('edited after the start')")
    ppo.sweep(config, [0], "sweep")
    assert (tmp_path / "sweep/seed-0/code/my_method.py").read_text() == MINE
    edit(tmp_path, MINE.replace("-(chosen", "(chosen"))
    with pytest.raises(ValueError, match=r"must share .* its own sweep/seed-0/code/my_method.py"):
        ppo.resume("sweep", seeds=[0, 1])


def test_a_bug_in_a_method_keeps_its_traceback(mine, tmp_path):
    edit(tmp_path, MINE.replace("=decisions.returns", "=decisions.returns[decisions.closed]"))
    with pytest.raises(ValueError, match="returns needs an entry for every decision"):
        main(["train", "--task", "tiny-v0", f"method={mine}", "processes=1", "evaluations=0"])


def test_a_method_may_have_a_path_as_a_setting_and_a_group_with_its_own_rate(tmp_path):
    class SlowHeadConfig(PPOConfig):
        data: Path = Path("games.npz")

    class SlowHead(PPO):
        config_class = SlowHeadConfig

        def make_optimiser(self):
            head = {"params": self.network.actor.parameters(), "lr": 0.0}
            return torch.optim.Adam([{"params": self.network.trunk.parameters()}, head])

    ppo.train(SlowHeadConfig(method=SlowHead, **QUICK | {"steps": 1}), tmp_path)
    first, last = (read_checkpoint(path)["weights"] for path in checkpoints(tmp_path))
    assert torch.equal(first["actor.weight"], last["actor.weight"])
    assert not torch.equal(first["trunk.0.weight"], last["trunk.0.weight"])
    assert ppo.resume(tmp_path, overrides=["steps=400"]).steps >= 400


def test_a_class_with_no_file_reaches_other_processes_and_must_keep_them_in_step(tmp_path):
    class Alone(PPO):
        def gradient_step(self, loss):
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()

    Alone.__module__ = "__main__"
    with pytest.raises(ValueError, match=r"weights have come apart: call self\.gradient_step"):
        ppo.train(quick(method=Alone, processes=2), tmp_path)


@pytest.mark.parametrize(
    "value", [np.zeros(2), np.float32(1), torch.nn.ReLU(), lambda: 0], ids=type
)
def test_a_state_that_could_not_be_loaded_is_refused_and_spares_the_checkpoint(tmp_path, value):
    class Careless(PPO):
        def state_dict(self):
            return {"value": value} if self.updates else {}

    with pytest.raises(ValueError, match="state_dict must return a dict of tensors"):
        ppo.train(quick(method=Careless), tmp_path)
    assert read_checkpoint(checkpoints(tmp_path)[-1])["training"]["steps"] == 0


def test_a_default_that_a_method_declares_beats_the_tasks_tuning():
    class Bold(PPOConfig):
        ent_coef: float = 0.5

    class Other(RunConfig):
        gae_lambda: float = 0.1

    tuned, bold, other = (each(task="duel-v0") for each in (PPOConfig, Bold, Other))
    untuned = PPOConfig.model_construct()
    assert tuned.gae_lambda != untuned.gae_lambda and tuned.num_games != untuned.num_games
    assert (bold.ent_coef, bold.gae_lambda) == (0.5, tuned.gae_lambda)
    assert (other.gae_lambda, other.num_games) == (0.1, tuned.num_games)
    with pytest.raises(ValueError, match="Bold is not the config of the method ppo"):
        ppo.train(bold)


def test_ppos_config_may_name_another_method(tmp_path):
    ppo.train(quick(method="dmc", steps=1), tmp_path)
    assert ppo.load_config(tmp_path / "config.yaml").epsilon == 0.004
    assert agents.load(tmp_path, quick().game_rules()).deterministic


def test_a_stored_run_with_no_method_is_ppo(tmp_path, request):
    run = shutil.copytree(request.config.rootpath / "tests/training/run-v1", tmp_path / "run")
    ppo.resume(run, overrides=["steps=600"])
    assert ppo.load_config(run / "config.yaml").method == "ppo"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("method=nsfp", "is not ppo, mmd, dmc"),
        ("method=missing.py:Mine", "no file missing.py"),
        ("method=training_kit:OwnNetwork", "not a subclass of agents.methods.Method"),
        ("method=agents.methods:Method", "must define iterate"),
        ("method=dmc ent_coef=0.1", "unknown key 'ent_coef'"),
    ],
)
def test_a_wrong_method_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        ppo.load_config(None, settings.split())


def test_the_kl_divergence_ignores_illegal_actions():
    p, q = (torch.tensor([[a, 1 - a, 0]]).log().clamp(min=-1e30) for a in (0.5, 0.25))
    assert kl_divergence(p, q).item() == pytest.approx(0.5 * np.log(2) + 0.5 * np.log(2 / 3))


def test_the_magnet_trails_the_policy_and_holds_it_back():
    def drift(**settings):
        method = MMD(config_of("mmd", learning_rate=0.02, magnet_rate=0, **settings))
        return [method.run_iteration(0.0)["losses/magnet_kl"] for _ in range(20)][-1]

    assert drift(magnet_coef=10) < drift(magnet_coef=0) / 5

    method = MMD(config_of("mmd", magnet_rate=0.25))
    before = method.magnet.actor.weight.clone()
    method.run_iteration(0.0)
    moved = method.network.actor.weight - before
    torch.testing.assert_close(method.magnet.actor.weight - before, moved / 4)


def test_the_magnet_is_asked_without_the_hidden_tiles(monkeypatch):
    method = MMD(config_of("mmd", network="grid", network_options={}, critic_sees_state=True))
    decisions = method.collect()
    whole = outputs_of(method.magnet, decisions.tensors(np.arange(len(decisions.actions))))
    for unneeded in method.magnet.critic, method.network.critic:
        monkeypatch.setattr(unneeded, "forward", None)
    monkeypatch.setattr(type(method.magnet), "losses", lambda *_: 1 / 0)
    assert method.targets(decisions)["magnet_policy"] == pytest.approx(whole.log_probs, abs=1e-5)


def test_dmc_takes_its_best_action_but_for_epsilon():
    method = DMC(config_of("dmc", epsilon=0.3))
    masks, probabilities = np.int8([[1, 1, 0, 1]]), np.float32([[0.2, 0.5, 0, 0.3]])
    assert method.explore(probabilities, masks)[0] == pytest.approx([0.1, 0.8, 0, 0.1])


@pytest.mark.parametrize(("name", "steps"), [("mmd", 40_000), ("dmc", 320_000)])
def test_it_learns(name, steps, tmp_path):
    settings = {"task": "tiny-v0", "network": "tiles", "steps": steps, "processes": 1}
    measured = {"evaluations": 0, "eval_opponents": "greedy", "final_deals": 1000}
    (row,) = ppo.train(config_of(name, settings | measured), tmp_path).results
    assert row["win_rate_low"] > 0.6

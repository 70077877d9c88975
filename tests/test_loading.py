import csv
import sys

import numpy as np
import pytest
from playing import assert_checks_its_input

import agents
import rummikub_env as rk
from agents.apps.cli.main import main

BOT = """
import numpy as np
import agents

class First(agents.Bot):
    def choose(self, view, legal):
        return legal[0]

class Nth(First):
    def __init__(self, rules, seed, k=0, path=None, name=""):
        super().__init__(rules, seed)
        self.k, self.path, self.name = k, path, name or "nth"

    def choose(self, view, legal):
        return legal[self.k]

class Unfinished(agents.Bot):
    pass

class Forgetful(First):
    def __init__(self, rules, seed):
        pass

class Stranger:
    pass

class Leaning(agents.Policy):
    def act(self, observations, action_masks):
        return action_masks.argmax(axis=1)

    def explain(self, observations, action_masks):
        weights = action_masks * np.arange(1.0, 57.0)
        return weights / weights.sum(axis=1, keepdims=True), np.zeros(len(weights))
"""


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    (tmp_path / "users_bot.py").write_text(BOT, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "users_typo.py").write_text("def broken(:")
    (tmp_path / "json.py").write_text(BOT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    yield
    sys.modules.pop("users_bot", None)


@pytest.mark.parametrize("spec", ["users_bot:First", "users_bot.py:First", " ./users_bot.py:First"])
def test_a_class_in_the_current_folder(spec):
    agent = agents.load(spec, "modern")
    assert (agent.name, agent.rules) == ("First", rk.Rules.preset("modern"))


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("joker-saver", "joker-saver"),
        ("search", "search:hoarder"),
        ("search:counter", "search:counter"),
        ("search@100:users_bot:First", "search@100:First"),
        ("users_bot:First()", "First"),
        ('users_bot:Nth( k = -1,path="x.pt", )', "nth(k=-1, path='x.pt')"),
        ("users_bot:Nth(k=-1, name='last')", "last"),
        ("search@100:users_bot:Nth(-1,\n 'a:b')", "search@100:nth(-1, 'a:b')"),
        ("argmax:users_bot:Leaning()", "argmax:Leaning"),
    ],
)
def test_names(spec, name):
    assert agents.load(spec).name == name


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("horder", "did you mean 'hoarder'"),
        ("", "unknown agent, checkpoint or run"),
        ("runs/none", "unknown agent, checkpoint or run 'runs/none'"),
        (None, "expected an agent"),
        ("users_bot.py", "name the agent's class too"),
        ("missing.py:Bot", "no file missing.py"),
        ("missing:Bot", "No module named 'missing'"),
        ("users_typo:Bot", "SyntaxError"),
        ("json.py:First", "another module is already called json"),
        ("users_bot:Second", "has no class Second"),
        ("users_bot:Stranger", "must be a subclass"),
        ("users_bot:Unfinished", "choose"),
        ("users_bot:Forgetful", "must call super"),
        ("pretrained:duel", "no shipped network is called 'duel'; try american-1, "),
        ("pretrained:../pretrained/sabra-1", "no shipped network"),
        ("search@many", "number of rollouts"),
        ("search@1", "rollouts must be"),
        ("argmax:greedy", "needs a policy"),
        ("greedy(k=3)", "greedy takes no arguments"),
        ("users_bot:Nth(kk=3)", "'kk'; Nth takes rules, seed, k, path, name"),
        ("users_bot:Nth(seed=3)", "multiple values for argument 'seed'"),
        ("users_bot:Nth(k=1, k=2)", "k is given twice"),
        ("users_bot:Nth(k=1", "never closed"),
        ("users_bot:Nth(k=1).act()", "nothing may follow"),
        ("users_bot:Nth(**{'k': 1})", "name=value"),
        ("users_bot:Nth(*[1])", "not a literal"),
        ("users_bot:Nth(path=x.pt)", "x.pt is not a literal"),
        ("users_bot:Nth(k=9**9**9)", "not a literal"),
        ("users_bot:Nth(k={[]})", "not a literal"),
        ("users_typo:Bot(k=open('made', 'w'))", "not a literal"),  # and so is never imported
        pytest.param(f"users_bot:Nth(k={'9' * 10**6})", "over 1,000 characters", id="long"),
        pytest.param(f"users_bot:Nth(k={'[' * 400}{']' * 400})", "nested", id="deep"),
        pytest.param(f"users_bot:Nth(k={'-' * 990}1)", "nested", id="signs"),
    ],
)
def test_a_bad_name_says_why(spec, message):
    with pytest.raises(ValueError, match=message):
        agents.load(spec)


@pytest.mark.parametrize("module", ["users_bot", "./users_bot.py"])
@pytest.mark.parametrize(
    "path", ["other.py:Other(k=1)", "x" * 300, None, [1.5, (True,), {"a": -2}]], ids=type
)
def test_arguments_reach_the_constructor(module, path):
    agent = agents.load(f"{module}:Nth(path={path!r}, k=3)")
    assert (agent.path, agent.k) == (path, 3)


def test_a_round_robin_tells_agents_apart_by_their_arguments(capsys):
    entrants = "users_bot:Nth(k=0, path='[b]')", "users_bot:Nth(k=-1, path='[b]')"
    line = ["eval", *entrants, "--round-robin", "--task", "tiny-v0", "--deals", "3", "--csv"]
    assert main(line) == 0
    first, last = csv.DictReader(capsys.readouterr().out.splitlines())
    assert (first["agent"], last["agent"]) == ("nth(k=0, path='[b]')", "nth(k=-1, path='[b]')")
    assert first["mean_score"] != last["mean_score"]


def test_an_agent_passes_through_if_its_rules_fit():
    agent = agents.load("greedy", "sabra")
    assert agents.load(agent, rk.Rules.preset("sabra", players=4)) is agent
    with pytest.raises(ValueError, match="made for must_play=False"):
        agents.load(agent, rk.Rules.preset("sabra", must_play=True))


def test_argmax_plays_the_most_likely_action():
    masks = np.zeros((1, 56), np.int8)
    masks[0, [3, 40]] = 1
    agent = agents.load("argmax:users_bot:Leaning")
    assert agent.act(rk.Game().observe()[None], masks).tolist() == [40]


@pytest.mark.parametrize("seed", [-1, 1.5, "7", True])
def test_a_bad_seed_says_why(seed):
    for use in (
        lambda: agents.load("pretrained", seed=seed),
        lambda: agents.BASELINES["random"]("sabra", seed),
        lambda: agents.load("greedy").seed(seed),
    ):
        with pytest.raises(ValueError, match=r"^seed must be a whole number from 0 to"):
            use()


@pytest.mark.parametrize(
    "spec", [*agents.BASELINES, "search", "users_bot:First", "argmax:users_bot:Leaning"]
)
def test_an_agent_refuses_what_is_no_batch_of_its_game(spec):
    assert_checks_its_input(agents.load(spec, "sabra").act)

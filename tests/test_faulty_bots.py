"""Whatever a bot does wrong, a command names it on one line and exits with status 2."""

import csv
import io
import sys

import numpy as np
import pytest
from training_kit import QUICK

import agents
import rummikub_env as rk
from agents import ppo
from agents.apps.cli.main import main

BOTS = """
import sys
import agents

Random = agents.BASELINES["random"]

class Leaves(Random):
    def act(self, observations, masks):
        sys.exit()

class LeavesInChoose(agents.Bot):
    def choose(self, view, legal):
        sys.exit(0)

class LeavesInPlay(agents.TurnBot):
    def play(self, turn):
        sys.exit(0)

class LeavesAtOnce(Random):
    def __init__(self, rules, seed):
        sys.exit()

class BadSeed(Random):
    def seed(self, seed):
        raise KeyError("no seeds")

class NumberedName(Random):
    name = 7

class LateName(Random):
    def __init__(self, rules, seed):
        super().__init__(rules, seed)
        self.name = None

class BadExplain(Random):
    def explain(self, observations, masks):
        return 1 / 0

class ShortExplain(Random):
    def explain(self, observations, masks):
        return masks[:, :3]

class Loud(Random):
    name = "\\r=1\\x1b[2J"
"""


@pytest.fixture(autouse=True)
def bots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "faulty.py").write_text(BOTS)
    (tmp_path / "leaving.py").write_text("import sys; sys.exit()")
    yield
    sys.modules.pop("faulty", None)


def assert_refused(capsys, arguments, cause):
    assert main(arguments) == 2
    last = capsys.readouterr().err.splitlines()[-1]
    assert last.startswith("error: ")
    assert cause in last


FAULTS = [
    ("faulty:Leaves", "random raised SystemExit at faulty.py"),
    ("faulty:LeavesInChoose", "LeavesInChoose raised SystemExit"),
    ("faulty:LeavesInPlay", "LeavesInPlay raised SystemExit"),
    ("faulty:LeavesAtOnce", "raised SystemExit"),
    ("leaving:Bot", "cannot import leaving: SystemExit"),
    ("faulty:BadSeed", "raised KeyError at faulty.py"),
    ("faulty:NumberedName", "name is a text, not 7"),
    ("faulty:LateName", "name is a text, not None"),
]


@pytest.mark.parametrize(("bot", "cause"), FAULTS)
def test_in_an_evaluation(capsys, bot, cause):
    assert_refused(capsys, ["eval", bot, "random", "--deals", "1"], cause)


@pytest.mark.parametrize(("bot", "cause"), FAULTS)
def test_in_training(bot, cause):
    with pytest.raises(ValueError, match=cause):
        ppo.train(ppo.Config.of(QUICK | {"opponents": bot}), "run")


@pytest.mark.parametrize(
    ("bot", "cause"),
    [("faulty:BadExplain", "raised ZeroDivisionError"), ("faulty:ShortExplain", "must return")],
)
def test_in_explaining_a_move(capsys, tmp_path, bot, cause):
    assert_refused(capsys, ["replay", bot, "random"], cause)
    assert_refused(capsys, ["eval", bot, "random", "--deals", "1", "--records", "games"], cause)
    assert not (tmp_path / "games").exists()


class Scribbler(agents.BASELINES["greedy"]):
    needs_context = True

    def act(self, observations, action_masks, context):
        actions = super().act(observations, action_masks)
        for array in (*context, observations, action_masks):
            array[...] = 0
        return actions


def test_writing_on_what_it_is_handed_changes_nothing():
    plain, scribbled = (agents.evaluate(bot, "hoarder", deals=5) for bot in ("greedy", Scribbler))
    assert np.array_equal(plain.scores, scribbled.scores)


def test_a_name_steers_no_terminal_and_no_spreadsheet(capsys):
    game = ["faulty:Loud", "random", "--deals", "1"]
    for more in ([], ["--round-robin"], ["--csv"]):
        assert main(["eval", *game, *more]) == 0
        printed = capsys.readouterr().out
        assert "=1" in printed
        assert not {"\r", "\x1b"} & set(printed)
    _, (name, *_) = csv.reader(io.StringIO(printed))
    assert name == "' =1 [2J"


def test_names_from_a_record_and_errors_steer_no_terminal(capsys):
    names, game = ["a\x1b[2J", "b\r"], rk.Game(rk.Rules(max_turns=1))
    match, turn = rk.Match(names=names), game.penalise("why\x1b")
    main(["eval", "--rules", "sabra", "no\x1b[2J.py:Bot", "random"])
    texts = turn.describe(names), game.outcome(names), str(match), repr(match)
    for text in (*texts, capsys.readouterr().err):
        assert text
        assert not {"\r", "\x1b"} & set(text)


AGENTS = [*agents.BASELINES, "search", "pretrained"]


@pytest.fixture(scope="module")
def seen():
    late = {"table": "k1-13, r1-13, b1-13, o1-13, k1-7, b6-13", "pool": 4, "opened": True}
    step = rk.BatchEnv(6).reset(positions=[late] * 6)
    return step.observation, step.action_mask


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize("types", [("f4", "f4"), ("f8", "?"), ("u1", "i8")])
def test_whole_numbers_of_any_type_are_played_alike(seen, name, types):
    converted = (array.astype(kind) for array, kind in zip(seen, types, strict=True))
    assert np.array_equal(agents.load(name).act(*converted), agents.load(name).act(*seen))


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize("spoil", [lambda x: x / 3, lambda x: x * np.nan, lambda x: x - 1.0])
def test_scaled_numbers_and_nan_are_refused(seen, name, spoil):
    observations, masks = seen
    for arguments in (spoil(observations), masks), (observations, spoil(masks)):
        with pytest.raises(ValueError, match=r"whole numbers .* unscaled"):
            agents.load(name).act(*arguments)

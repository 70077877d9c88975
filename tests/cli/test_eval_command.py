import csv
import json
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

import agents
import rummikub_env as rk
from agents.apps.cli.main import main
from agents.arena.protocol import deal_seeds

SAMPLE = Path(__file__).with_name("games-v1.npz")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(line):
        return main(["eval", *line.split()]), *capsys.readouterr()

    return run


def test_json_is_the_python_result(run):
    status, out, _ = run("greedy random --rules modern --players 3 --deals 4 --seed 2 --json")
    figures = json.loads(out)
    assert status == 0
    assert {"games", "win_rate", "win_rate_ci", "mean_score", "mean_score_ci"} <= figures.keys()
    assert figures == agents.evaluate("greedy", "random", "modern", 3, deals=4, seed=2).to_dict()


def test_csv_names_the_game(run):
    _, out, _ = run("greedy random hoarder --deals 1 --set must_play=true --tuning --csv")
    (row,) = csv.DictReader(out.splitlines())
    assert (row["rules"], row["players"], row["tuning"]) == ("sabra must_play=True", "3", "True")


@pytest.mark.parametrize(
    ("options", "words", "in_python"),
    [
        (
            "",
            ["2 reserved deals", "win rate", "turns a game"],
            lambda: agents.evaluate("hoarder", "greedy", deals=2),
        ),
        (
            "--compare random",
            ["random", "difference"],
            lambda: agents.compare("hoarder", "random", "greedy", deals=2),
        ),
        (
            "random --round-robin",
            ["win rate against", "rating", "Nash"],
            lambda: agents.round_robin(["hoarder", "greedy", "random"], deals=2),
        ),
    ],
    ids=["evaluation", "comparison", "round robin"],
)
def test_tables(run, options, words, in_python):
    _, out, _ = run(f"hoarder greedy {options} --deals 2")
    assert re.search(".*".join(words), out, re.DOTALL)
    assert json.loads(run(f"hoarder greedy {options} --deals 2 --json")[1]) == in_python().to_dict()


def test_saved_games_match_the_first_version_of_the_format(run):
    assert run("hoarder greedy --deals 1 --tuning --export games.npz --records games")[0] == 0
    with np.load("games.npz") as saved, np.load(SAMPLE) as sample:
        assert {key: (array.dtype.type, array.shape[1:]) for key, array in saved.items()} == {
            key: (array.dtype.type, array.shape[1:]) for key, array in sample.items()
        }
        game = rk.Game(
            rk.Rules.from_dict(json.loads(sample["rules"].item())), seed=int(sample["seed"][0])
        )
        first = sample["game"] == 0
        for observation, action in zip(
            sample["observation"][first], sample["action"][first], strict=True
        ):
            assert (game.observe(game.player) == observation).all()
            game.act(action)
        assert game.scores[sample["seat"][0]] == sample["score"][0]
    assert rk.Record.load("games/game-01.json").replay().over


@pytest.mark.parametrize(
    ("options", "tuning"), [("", True), ("--racks --task tiny-v0", True), ("--reserved", False)]
)
def test_an_export_spares_the_reserved_deals_unless_asked(run, options, tuning):
    _, out, _ = run(f"hoarder greedy --deals 1 --json --export games.npz {options}")
    assert json.loads(out)["tuning"] == tuning
    assert set(np.load("games.npz")["seed"]) == set(deal_seeds(1, tuning=tuning))


def test_a_failing_bot_leaves_a_record_and_its_prints_stay_out_of_the_result(run):
    Path("noisy_bot.py").write_text(
        "import agents\n"
        "class Noisy(agents.Bot):\n"
        "    def choose(self, view, legal):\n"
        "        print('thinking')\n"
        "        return legal[-1] if view.pool_size > 70 else legal[99]\n"
    )
    status, out, err = run("noisy_bot:Noisy greedy --deals 2 --json")
    assert (status, out) == (2, "")
    path = re.search(r"Noisy raised IndexError at noisy_bot.py:5.* saved in (.*)\n", err)[1]
    assert len(rk.Record.load(path).replay().position.pool) <= 70


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("greedy", "name an opponent"),
        ("greedy horder", "did you mean 'hoarder'"),
        ("greedy greedy --deals many", "'--deals'"),
        ("greedy greedy --deals 0", "deals must be"),
        ("greedy greedy --rules sabre", "did you mean 'sabra'"),
        ("greedy greedy --set must_play", "RULE=VALUE"),
        ("greedy greedy --set mustplay=true", "did you mean 'must_play'"),
        ("greedy greedy --json --csv", "choose one"),
        ("greedy random --round-robin --export x.npz", "choose one"),
        ("greedy greedy --export .", "already exists"),
        ("greedy greedy --records no/where", "cannot write"),
    ],
)
def test_bad_input_gets_one_line(run, line, message):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize(
    ("form", "words"),
    [([], "only bounds"), (["--json"], '"bound": "at least"'), (["--csv"], ",at least")],
)
def test_every_form_says_where_a_rating_is_only_a_bound(capsys, form, words):
    command = ["eval", "--round-robin", "--deals", "20", "--tuning", *form, "greedy"]
    assert main([*command, "hoarder"]) == 0
    assert words in capsys.readouterr().out
    assert main([*command, "joker-saver"]) == 0
    assert words not in capsys.readouterr().out

import json
from pathlib import Path

import pytest

import rummikub_env as rk
from agents.apps.cli.main import main


@pytest.fixture(autouse=True)
def lost_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    position = {"table": ["r1-4"], "racks": ["r5 k7 k8 k9", "b1 b2 b3"], "opened": True}
    game = rk.Game(rk.TASKS["duel-v0"].rules, position=position)
    game.draw()
    game.act(rk.Action.GO_OUT)
    game.record(["ada", "bo"]).save("game.json")


def test_a_saved_game_gets_its_costliest_turns_and_a_replay(capsys):
    assert main(["review", "game.json"]) == 0
    out = capsys.readouterr().out
    assert out.startswith("ada: 1 mistake. From a chance of 50% to 0%: own play -")
    for words in ", luck ", "Turn 1 (going out)", "Better: lays k7 k8 k9 r5", "bo: no mis":
        assert words in out
    assert "Rummikub replay" in Path("game-review.html").read_text("utf-8")
    assert main(["review", "game.json", "--seat", "1", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [row["seat"] for row in found["decisions"] + found["seats"]] == [1, 1]


def test_seats_of_one_name_are_told_apart(capsys):
    rk.Game().record(["ada", "ada"]).save("twins.json")
    assert main(["review", "twins.json"]) == 0
    assert "ada (seat 1): no mistakes. So far: own play" in capsys.readouterr().out


def test_an_agents_games_are_summed(capsys):
    line = ["review", "greedy", "hoarder", "--task", "tiny-v0", "--seed", "3", "--rollouts", "64"]
    assert main([*line, "--deals", "1", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["games"], found["seed"], found["tuning"]) == (2, 3, True)
    assert (type(found["cost_per_game"]), found["cost_per_game_ci"]) == (float, None)
    assert main([*line, "--deals", "2"]) == 0
    assert "cost a game (95%)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("gone.json", "there is no file gone.json"),
        ("game.json --deals 3", "takes no such options"),
        ("game.json --seat 2", "seat must be"),
        ("game.json --out game.json", "is not a replay"),
        ("game.json --reviewer greedy", "greedy cannot review"),
        ("greedy hoarder --deals 100000 --rollouts 3", "rollouts"),
        ("greedy hoarder --seat 0", "go with a saved game"),
    ],
)
def test_bad_input_gets_one_line(arguments, words, capsys):
    assert main(["review", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert [path.name for path in Path().iterdir()] == ["game.json"]

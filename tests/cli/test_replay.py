import io
import re
from pathlib import Path

import pytest

import agents
import rummikub_env as rk
from agents.apps.cli.main import main

SMALL = ["--set", "numbers=7", "--set", "rack_size=6", "--set", "opening_points=9"]


@pytest.fixture(autouse=True)
def record(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record = rk.Record("sabra", 0, [rk.Action.DRAW] * 3, ["ada", "bo"])
    record.save("game.json")
    return record


def test_a_record_becomes_a_page_beside_it(record, capsys):
    for seat in (0, 1):  # the second run replaces the first page
        assert main(["replay", "game.json", "--seat", str(seat)]) == 0
        assert Path("game.html").read_text(encoding="utf-8") == rk.Replay(record, seat).html
    assert "game.html" in capsys.readouterr().out


@pytest.mark.parametrize("rules", ["sabra", "american"])
def test_agents_play_a_new_game(rules, capsys):
    assert main(["replay", "hoarder", "greedy", "greedy", "--rules", rules, *SMALL]) == 0
    assert "hoarder v greedy (seat 1) v greedy (seat 2)" in Path("replay.html").read_text("utf-8")
    assert "always plays it; --seed N plays another" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["hoarder"], "two or more agents"),
        (["hoarder", "gredy"], "did you mean 'greedy'"),
        (["game.json", "--rules", "modern"], "its own rules"),
        (["game.json", "--seat", "2"], "seat must be"),
        (["game.json", "--out", "game.json"], "is not a replay"),
        (["game.json", "--out", "nowhere/game.html"], "nowhere is not a folder"),
        (["greedy", "random", "--out", "."], "it is a folder"),
        (["greedy", "random", "--seed", "1", "--deal", "1"], "choose one of"),
        (["greedy", "random", "--deal", "-1"], "seed must be"),
    ],
)
def test_bad_input_gets_one_line_and_harms_nothing(record, capsys, arguments, words):
    assert main(["replay", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert Path("game.json").read_text() == record.to_json()
    assert [path.name for path in Path().iterdir()] == ["game.json"]


def test_the_printed_deal_repeats_a_game_here_in_play_and_in_python(capsys, monkeypatch):
    def deal_of(*command):
        assert main(command) == 0
        return int(re.search(r"--deal (\d+)", capsys.readouterr().out)[1])

    deal = deal_of("replay", "random", "greedy", "--seed", "3")
    evaluated = agents.evaluate("random", "greedy", deals=1, seed=3, tuning=True).record(0)
    assert Path("replay.html").read_text("utf-8") == rk.Replay(evaluated).html
    assert deal_of("replay", "random", "greedy", "--deal", str(deal), "-o", "again.html") == deal
    assert Path("again.html").read_bytes() == Path("replay.html").read_bytes()

    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert deal_of("play", "--deal", str(deal), "--save", "mine.json") == deal
    assert rk.Record.load("mine.json").seed == deal == evaluated.seed
    assert deal_of("play", "--seed", "3") == next(iter(rk.Match(seed=3))).seed
    assert deal_of("replay", "greedy", "greedy", "--deal", str(2**64 - 1)) == 2**64 - 1

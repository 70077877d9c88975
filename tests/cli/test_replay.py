from pathlib import Path

import pytest

import rummikub_env as rk
from agents.cli.main import main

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
def test_agents_play_a_new_game(rules):
    assert main(["replay", "hoarder", "greedy", "greedy", "--rules", rules, *SMALL]) == 0
    assert "hoarder v greedy (seat 1) v greedy (seat 2)" in Path("replay.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["hoarder"], "two or more agents"),
        (["hoarder", "gredy"], "did you mean 'greedy'"),
        (["game.json", "--rules", "modern"], "its own rules"),
        (["game.json", "--seat", "2"], "seat must be"),
        (["game.json", "--out", "game.json"], "is not a replay"),
        (["game.json", "--out", "nowhere/game.html"], "nowhere"),
    ],
)
def test_bad_input_gets_one_line_and_harms_nothing(record, capsys, arguments, words):
    assert main(["replay", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert Path("game.json").read_text() == record.to_json()
    assert [path.name for path in Path().iterdir()] == ["game.json"]

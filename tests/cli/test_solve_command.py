import json
import re
import shlex
from pathlib import Path

import pytest

import rummikub_env as rk
from agents.apps.cli.main import main

TABLE, RACK = "r4 j r6, k8 b8 o8", "r5 k9 k11"
ANSWER = {
    "tiles": ["k9", "k11", "r5"],
    "points": 25,
    "changed": {"r4 r5 r6": True, "k8 b8 o8": False, "k9 j=k10 k11": True},
    "rack": [],
}


@pytest.fixture
def solve(capsys):
    def run(*arguments):
        assert main(["solve", *map(str, arguments), "--json"]) == 0
        answer = json.loads(capsys.readouterr().out)
        answer["changed"] = dict(zip(answer.pop("table"), answer["changed"], strict=True))
        return answer

    return run


def test_the_play_is_printed_for_people(capsys):
    assert main(["solve", "--table", TABLE, "--rack", "r7 b1-3 k1"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Lay r7 b1 b2 b3 (4 tiles, worth 13)",
        "",
        "Table (* new or changed)",
        "* r4 j=r5 r6 r7",
        "  k8 b8 o8",
        "* b1 b2 b3",
        "",
        "Left in the rack: k1",
    ]
    assert main(["solve", "--rack", "r1-3", "--not-opened"]) == 0
    assert "no opening of 50 points" in capsys.readouterr().out


def test_the_manuals_example_is_what_is_printed(capsys):
    manual = (Path(__file__).parents[2] / "docs/games.md").read_text(encoding="utf-8")
    command, printed = re.search(r"\$ rummikub (solve .*?)\n(.*?)```", manual, re.DOTALL).groups()
    assert main(shlex.split(command)) == 0
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(
    ("rack", "opened", "reason"),
    [
        ("r7-9", "--opened", "kept back to discard"),
        ("r7-9", "--not-opened", "kept back to discard"),
        ("r1-3", "--not-opened", "no opening of 21 points"),
        ("r7 r8 k1", "--opened", "no tile of this rack"),
    ],
)
def test_no_play_comes_with_its_reason(capsys, rack, opened, reason):
    assert main(["solve", "--rules", "american", "--rack", rack, opened]) == 0
    assert reason in capsys.readouterr().out


def test_repeated_options_add_up(solve):
    table = ["--table", "r4 j r6", "--table", "k8 b8 o8"]
    assert solve(*table, "--rack", "r5", "--rack", "k9 k11") == ANSWER


def test_a_table_needs_no_commas(solve):
    assert solve("--table", "r4 j r6 k8 b8 o8", "--rack", RACK) == ANSWER
    assert rk.solve("r1 r2 r3 k7 b7 o7", "r7").tiles == rk.parse_tiles("r7", rk.Rules())


def test_the_other_objective_breaks_a_tie(solve):
    assert solve("--rack", "r1 r2 r12 r13 j")["tiles"] == ["r12", "r13", "j"]
    for rack in ("k2 k3 k5 r4 r6 j", "r2 r3 r5 k4 k6 j"):
        assert len(solve("--rack", rack, "--objective", "points")["tiles"]) == 4


def test_the_turn_goes_on_after_the_opening(solve, capsys):
    position = ["--table", "k1-3", "--rack", "r10-12 k4 o9", "--not-opened", "--rules", "modern"]
    assert solve(*position)["rack"] == ["k4", "o9"]
    position += ["--set", "play_after_opening=true"]
    answer = solve(*position)
    assert (answer["opening"], answer["rack"]) == (["r10 r11 r12"], ["o9"])
    assert main(["solve", *position]) == 0
    assert "Open with r10 r11 r12, then play on" in capsys.readouterr().out


def test_options(solve):
    assert solve("--table", "6R joker red 4; 8y,8k,8b", "--rack", "K11,5r, black 9") == ANSWER
    assert solve("--rack", "r9-11", "--not-opened")["tiles"] == []
    assert solve("--rack", "r9-11", "--not-opened", "--rules", "modern")["points"] == 30
    assert solve("--rack", "r9-11", "--not-opened", "--set", "opening_points=9")["points"] == 30
    assert solve("--rack", "r9-11", "--rules", "american")["tiles"] == []
    rack = "k1 k2 k4 j r13 b13"
    assert solve("--rack", rack)["rack"] == ["r13", "b13"]
    assert solve("--rack", rack, "--objective", "points")["tiles"] == ["r13", "b13", "j"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"table": TABLE.split(","), "rack": RACK}, indent="\t"),
        json.dumps(rk.Position.from_spec({"table": TABLE, "rack": RACK, "opened": True}).to_dict()),
        f"table: {TABLE}\nracks: [9, {RACK}, 4]\nplayer: 1\nopened: [no, yes, no]",
        f"# Tuesday's game\nTable:\n  r4 j r6 \n  k8 b8 o8\n\nRack:\t{RACK}\nrules: sabra\n",
        f"table:\n- r4, j, r6\n- k8 b8 o8\nrack: [{RACK.replace(' ', ', ')}]\nopened: yes",
        "table: r4 * r6 8 k b o\nrack: red: 5; black: 9 11",
        "table: [[4, *, 6, red], [[k, 8], [b, 8], [8, o]]]\nrack: [red 5, 9, black, [k, 11]]",
        "table: k8 r4 b8 w o8 r6\nrack:\n  Red: 5\n  Black: 9, 11\nturns: 4",
    ],
    ids=["json", "long form", "third seat", "typed", "yaml lists", "loose", "pairs", "by colour"],
)
def test_position_files(solve, tmp_path, text, encoding):
    (tmp_path / "position").write_text(text, encoding=encoding, newline="\r\n")
    assert solve(tmp_path / "position") == ANSWER
    assert solve(tmp_path / "position", "--not-opened")["tiles"] == []


def test_an_empty_object_leaves_the_position_to_the_options(solve, tmp_path):
    (path := tmp_path / "position.json").write_text("{}\n")
    assert solve(path, "--table", TABLE, "--rack", RACK) == ANSWER


def assert_refused(capsys, arguments, cause):
    assert main(["solve", *arguments]) == 2
    out, error = capsys.readouterr()
    assert (out, len(error.splitlines())) == ("", 1)
    assert cause in error


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--table", "r4-6", "--rack", "r5 r5"], "3 copies of r5"),
        (["--table", "r4 r5 r7", "--rack", "k1"], "'r4 r5 r7' is not a valid meld"),
        (["--table", "k1 j j", "--rack", "k4"], "'k1 j=k2 j=k3' or 'k1 j=r1 j=b1'"),
        (["--table", "blue 4-6", "--rack", "b5 b5"], "b as black"),
        (["--table", "r4 r5 r6 j k8 b8 o8", "--rack", "k4"], "a joker locks its meld"),
        (["--table", "r1 r2 k7, r3 b7 o7", "--rack", "k4"], "'r1 r2 k7' is not a valid meld"),
        (["--rack", "r5 purple 3"], "'purple'"),
        (["--rack", "r5", "--objective", "glory"], "glory"),
        (["--table", "r4-6"], "there is no rack"),
        (["missing.json"], "missing.json"),
    ],
)
def test_bad_input_gets_one_line(capsys, arguments, cause):
    assert_refused(capsys, arguments, cause)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "expected keys with values"),
        (b'{"rack": "r5', "line 1"),
        (b"\x89PNG\x00\x01", "not a text file"),
        ("rack: r5".encode("utf-16"), "UTF-8"),
        (b"rack: r5\nrack: r6", "'rack' is given twice"),
        (b"rack: r5\ntabel: r1-3", "did you mean 'table'"),
        (b"rack: r5\nopened: perhaps", "opened must be"),
        (b"rack: [5, 6, 7]", "'rack' holds the bare number 5"),
        (b"rack: r5\ntable: [[5, 6, 7]]", "'table' holds the bare number 5"),
        (b"racks: [[r4, 5], 14]", "'racks' holds the bare number 5"),
        (b"rack: [[5, red], 6, j]", "'rack' holds the bare number 6"),
        (b"rack: r5\npool: [5]", "'pool' holds the bare number 5"),
        (b"rules: american\nrack: r5\ntrump: 5", "'trump' holds the bare number 5"),
        (b"rules: american\nrack: r7 r8 k1\nmust_take: yes", "still to be taken"),
        (b"rules: american\nrack: r7 r8 k1\ndiscard: r9", "still to be taken"),
        (b"rack: r5\nplayers: 3", "set it in the rules"),
        (b"racks: [14, 14]", "not 14"),
        (b"rack: !!python/object/apply:os.getcwd []", "line 1"),
        (b"rack: r5\nopened: !!bool maybe", "line 2: 'maybe' is no bool"),
        (b"rack: r5\npool: !!int ''", "line 2: '' is no int"),
        pytest.param(
            b"0: &0 r5\n"
            + b"".join(b"%d: &%d [%s]\n" % (n + 1, n + 1, b"*%d," % n * 9) for n in range(9)),
            "with its aliases written out",
            id="aliases",
        ),
        pytest.param(b"rack: r5" + b" " * 70_000, "64 KiB", id="too large"),
    ],
)
def test_a_bad_file_gets_one_line(capsys, tmp_path, content, cause):
    (tmp_path / "position").write_bytes(content)
    assert_refused(capsys, [str(tmp_path / "position")], cause)

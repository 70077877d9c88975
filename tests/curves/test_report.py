import csv
import json
import shutil
import subprocess

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from scipy import stats

from agents.apps.cli.main import main
from agents.curves import plot, report

MINE, PPO = [0.80, 0.81, 0.83, 0.80], [0.70, 0.73, 0.71]
NAMES = [
    r"=a_b & 50% #1 {x} $y$ ~^ \input{z} | <b>*c*</b> `d` --e",
    "[1] é ß ą 中 🙂 \n\x1b",
    "*star",
]


@pytest.fixture
def ppo(make_reference):
    make_reference("ppo", *PPO)


def rows(*arguments, **options):
    return report(*arguments, **options).to_frame().set_index("name")


def test_a_row_has_students_t_and_welchs_interval_to_the_best_fair_reference(
    make_sweep, make_reference, ppo
):
    make_reference("dmc", 0.5, 0.6)
    make_reference("shown", 0.9, 0.91, sees_hidden_tiles=True)
    table = report(make_sweep("mine", *MINE))
    frame = table.to_frame().set_index("name")
    assert list(frame.index) == ["reference:shown", "reference:ppo", "reference:dmc", "mine"]
    assert list(frame.reads) == ["hidden tiles", "facts", "facts", "facts"]
    mine = frame.loc["mine"]
    assert (mine.against, mine.seeds, mine.standard) == ("reference:ppo", 4, True)
    own, welch = stats.ttest_1samp(MINE, 0), stats.ttest_ind(MINE, PPO, equal_var=False)
    assert (mine.overall_low, mine.overall_high) == pytest.approx(own.confidence_interval())
    assert (mine.difference_low, mine.difference_high) == pytest.approx(welch.confidence_interval())
    assert mine.difference == pytest.approx(0.81 - sum(PPO) / 3)
    assert table.notes == [
        "Ahead of reference:ppo by more than the interval: reference:shown, mine.",
        "Not told apart from reference:ppo: reference:dmc.",
    ]


def test_naming_references_leaves_out_the_others(make_sweep, make_reference, ppo):
    make_reference("ppo-raw", 0.6, 0.61, network_options={"inputs": "raw"})
    table = report({"Mine": make_sweep("mine", 0.4, 0.41), "Raw PPO": "reference:ppo-raw"})
    assert list(table.to_frame().reads) == ["raw", "facts"]
    assert table.notes == ["Behind Raw PPO by more than the interval: Mine."]


def test_one_seed_and_equal_seeds_give_no_interval_and_say_so(make_sweep, make_reference):
    make_reference("ppo", 0.7, 0.7, 0.7)
    table = report([make_sweep("one", 0.8) / "seed-0", make_sweep("equal", 0.1, 0.1, 0.1)])
    frame = table.to_frame()
    assert frame[["overall_low", "difference_low"]].isna().all(axis=None)
    assert list(frame.difference[1:]) == pytest.approx([0.1, -0.6])
    assert "One seed gives no interval, to a row or to a difference from it: seed-0." in table.notes
    assert "Seeds that agree exactly give no interval: reference:ppo, equal." in table.notes
    assert json.loads(table.to_json())["rows"][1]["overall_low"] is None


def test_rows_that_are_not_standard_are_marked(make_sweep, ppo):
    make_sweep("short", 0.5, 0.6, results={"departures": "it has 9 steps"}, network="mlp")
    (make_sweep("unfinished", 0.5, 0.6, 0.7, network="a.py:A") / "seed-2/results.csv").unlink()
    old = make_sweep("old", 0.5) / "seed-0/results.csv"
    pd.read_csv(old).drop(columns="departures").to_csv(old, index=False)
    table = report(["short", "unfinished", "old"])
    assert list(table.to_frame().standard) == [True, False, False, False]
    assert "| short † | raw | 2 |" in (text := table.to_markdown())
    assert "| unfinished † | own inputs | 2 |" in text
    assert "† Not standard, since it has 9 steps: short." in text


def test_part_of_a_scorecard_has_no_overall_figure(make_sweep, ppo):
    path = make_sweep("mine", 0.5) / "seed-0/results.csv"
    pd.read_csv(path)[:1].to_csv(path, index=False)
    mine = rows("mine").loc["mine"]
    assert mine.greedy > 0 and mine[["hoarder", "overall", "difference"]].isna().all()


def test_exploitability_is_the_mean_of_the_seeds_that_have_it(make_sweep):
    sweep = make_sweep("mine", *MINE)
    for seed, rate in enumerate([0.52, 0.56]):
        (folder := sweep / f"seed-{seed}/exploit").mkdir()
        (folder / "exploitability.json").write_text(json.dumps({"win_rate": rate, "mean_score": 1}))
    assert rows(sweep).exploitability["mine"] == pytest.approx(0.54)
    assert report(sweep).notes == ["Exploitability is of 2 of the seeds: mine."]
    (folder / "exploitability.json").write_text('{"win_rate":1, "mean_score":1, "standard":false}')
    assert "not measured by the task's protocol" in rows(sweep).departures["mine"]
    (folder / "exploitability.json").write_text("[]")
    with pytest.raises(ValueError, match="not a result of rummikub exploit"):
        report(sweep)


def test_a_task_for_points_is_reported_in_points(make_sweep):
    table = report(make_sweep("mine", 0.5, results={"task": "table-v1", "mean_score": -7.25}))
    assert "points a game" in table.caption and "| -7.2 |" in table.to_markdown()


@pytest.fixture
def awkward(make_sweep, ppo):
    sweep = make_sweep("mine", *MINE, results={"departures": f"it starts from {NAMES[0]}"})
    return report(dict.fromkeys(NAMES, sweep))


def test_names_stay_text(awkward):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(awkward.to_markdown())
    parts = [part for token in tokens for part in token.children or []]
    assert {part.type for part in parts} == {"text"}
    assert f"{NAMES[0]} †" in [part.content for part in parts]
    assert [*csv.DictReader(awkward.to_csv().splitlines())][1]["name"] == f"'{NAMES[0]}"
    assert [row["name"] for row in json.loads(awkward.to_json())["rows"]][1:] == NAMES
    assert (latex := awkward.to_latex()).isascii() and r"\input" not in latex
    assert r"a\_b \& 50\% \#1" in latex and r"{[}1{]} \'{e} \ss{} (U+0105) (U+4E2D)" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_and_fits_the_page(awkward, tmp_path):
    opening = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{opening}\n{awkward.to_latex()}\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], check=True, stdin=subprocess.DEVNULL)
    assert b"Overfull" not in (tmp_path / "a.log").read_bytes()


@pytest.mark.parametrize("form", ["markdown", "latex", "csv", "json"])
def test_the_command_prints_what_python_gives(make_sweep, ppo, capsys, form):
    make_sweep("mine", *MINE)
    assert main(["report", "mine", "--format", form]) == 0
    assert capsys.readouterr().out == getattr(report("mine"), f"to_{form}")()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report", "give --task NAME"),
        ("report missing", "no run or sweep at missing"),
        ("report references", "has no results.csv"),
        ("report mine --format tex", "did you mean 'latex'"),
        ("report mine --task duel-v0", "mine has tiny-v0, --task has duel-v0"),
        ("report mine reference:pp", "did you mean 'reference:ppo'"),
        ("report mine reference:../tiny-v0/ppo", "unknown reference of tiny-v0"),
        ("report taskless", "not trained on a task"),
        ("report damaged", "should give win_rate"),
        ("plot reference:ppo", "give --task NAME"),
        ("plot reference:ppo --task table-v0", "no references: give --task table-v1"),
    ],
)
def test_the_commands_refuse(make_sweep, ppo, capsys, line, message):
    make_sweep("mine", 0.5)
    make_sweep("taskless", 0.5, results={"task": None})
    path = make_sweep("damaged", 0.5) / "seed-0/results.csv"
    pd.read_csv(path).assign(win_rate="high").to_csv(path, index=False)
    assert main(line.split()) == 2
    assert message in capsys.readouterr().err


def test_only_different_seeds_of_one_config_make_a_row(make_sweep):
    one, copy = make_sweep("one", 0.5), make_sweep("copy", 0.5)
    with pytest.raises(ValueError, match="seed 0 twice"):
        report({"a": [one, copy]})
    with pytest.raises(ValueError, match="differ in learning_rate"):
        report({"a": [one, make_sweep("fast", 0.5, first=1, learning_rate=1)]})


def test_a_plot_finds_the_references_of_its_runs_task(make_sweep, make_reference, ppo):
    make_reference("shown", 0.9, sees_hidden_tiles=True)
    names = ["reference:ppo (3 seeds)", "reference:shown, shown the hidden tiles"]
    frame = pd.DataFrame({"steps": [0], "win_rate": 0.5, "opponent": "greedy"})
    for figure, expected in [
        (plot([make_sweep("mine", 0.5), "reference:ppo"]), ["mine", names[0]]),
        (plot([frame, "reference:ppo"], task="tiny-v0"), ["curve 1", names[0]]),
        (plot(task="tiny-v0"), names),
    ]:
        assert [text.get_text() for text in figure.legends[0].texts] == expected
        assert figure.get_suptitle() == "tiny-v0"

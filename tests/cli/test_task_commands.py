import csv
import io
import json
import shlex
import warnings

import pytest

import agents
import rummikub_env as rk
from agents.apps.cli.main import main
from agents.pretrained import paths_of
from benchmarks import habits, strength
from benchmarks import tasks as benchmark


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())


def test_tasks_lists_them(run):
    assert all(name in run("tasks")[1] for name in rk.TASKS)
    listed = json.loads(run("tasks --json")[1])
    assert [task["name"] for task in listed] == list(rk.TASKS)
    assert listed[0]["rules"]["hold_limit"] == 14


def test_a_scorecard_in_each_form(run):
    line, card = "eval random --task tiny-v0 --deals 4", agents.scorecard("random", "tiny-v0", 4)
    assert json.loads(run(f"{line} --json")[1]) == card.to_dict()
    *_, overall = csv.DictReader(run(f"{line} --csv")[1].splitlines())
    assert (overall["task"], overall["standard"]) == ("tiny-v0", "False")
    assert float(overall["win_rate"]) == card.win_rate
    table = run(line)[1]
    assert f"overall win rate {card.win_rate:.1%}" in table
    assert "Not a standard result: the scorecard has 2,500 reserved deals" in table


def test_a_network_of_table_v0_is_at_home_on_table_v1(run):
    status, table, complaints = run("eval pretrained --task table-v1 --deals 1 --json")
    assert (status, json.loads(table)["task"]) == (0, "table-v1")
    assert "another game" not in table and "warning" not in complaints
    assert list(rk.TASKS).index("table-v1") < list(rk.TASKS).index("table-v0")


def test_a_task_for_points_leads_with_them(run):
    table = run("eval greedy --task table-v0 --deals 1")[1]
    assert table.index("mean score") < table.index("win rate")
    assert "overall mean score" in table


def test_two_scorecards_are_paired(run):
    paired = json.loads(run("eval hoarder --compare random --task tiny-v0 --deals 9 --json")[1])
    first, second = (agents.scorecard(name, "tiny-v0", 9) for name in ("hoarder", "random"))
    assert paired["win_rate_difference"] == pytest.approx(first.win_rate - second.win_rate)
    assert paired["second"] == second.to_dict()


def test_with_an_opponent_it_is_one_evaluation(run):
    result = agents.evaluate("greedy", "random", task="tiny-v0")
    assert json.loads(run("eval greedy random --task tiny-v0 --json")[1]) == result.to_dict()


def test_the_other_commands_play_the_tasks_game(run, tmp_path, monkeypatch):
    assert "Lay" in run("solve --rack 'k3 k4 k5' --not-opened --task tiny-v0")[1]
    assert "No play" in run("solve --rack 'k3 k4 k5' --not-opened")[1]
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert run("play --task table-v0 --save game.json")[0] == 0
    assert rk.Record.load(tmp_path / "game.json").rules == rk.TASKS["table-v0"].rules
    assert run("replay greedy random --task tiny-v0")[0] == 0
    page = rk.Replay(
        agents.evaluate("greedy", "random", task="tiny-v0", deals=1, tuning=True).record()
    )
    page.save(tmp_path / "wanted.html")
    assert (tmp_path / "replay.html").read_text() == (tmp_path / "wanted.html").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval greedy", "name an opponent, or give --task"),
        ("eval greedy --task duel", "did you mean 'duel-v0'"),
        ("eval greedy --task duel-v0 --export games.npz", "name an opponent"),
        ("eval greedy --task duel-v0 --round-robin", "at least two agents"),
        ("eval greedy --task duel-v0 --rules sabra", "fixes --rules"),
        ("eval greedy random --task duel-v0 --players 2", "fixes --players"),
        ("play --task duel-v0 --set hold_limit=14", "fixes --set"),
        ("play greedy greedy --task duel-v0", "3 players, not 2"),
        ("replay greedy random --task duel-v0 --rules sabra", "fixes --rules"),
        ("replay position.yaml --task duel-v0", "its own rules"),
        ("solve position.yaml --task duel-v0", "fixes the file's rules"),
        ("train --task duel-v0 --players 2", "fixes players"),
        ("train --task duel-v0 reward=win", "fixes reward"),
        ("train --task duel-v0 rule_options.hold_limit=10", "fixes rule_options"),
        ("train --task duel", "did you mean 'duel-v0'"),
        ("exploit greedy --task duel-v0 --rules sabra", "fixes rules"),
    ],
)
def test_a_fault_is_one_line(run, tmp_path, line, message):
    (tmp_path / "position.yaml").write_text("rules: sabra\nrack: r1 r2 r3")
    status, out, error = run(line)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert message in error


def test_pretrained_warns_of_rules_that_it_never_met(run):
    with pytest.warns(UserWarning, match="jokers=2, must_play=False, .* jokers=1, must_play=True"):
        agents.load("pretrained", rk.Rules(must_play=True, jokers=1))
    with pytest.warns(UserWarning, match="trained for jokers=2, but this game has jokers=1, so"):
        agents.load("pretrained", rk.Rules.preset("modern", jokers=1))
    with warnings.catch_warnings(action="error"):
        for name in "sabra", "modern", "american":
            agents.load("pretrained", rk.Rules.preset(name, players=3, max_turns=9, turn_seconds=1))
        for task in rk.TASKS.values():
            agents.load("pretrained", task.rules)
    name = "pretrained:sabra-1"
    status, out, error = run(f"eval {name} argmax:{name} --task duel-v0 --deals 1 --json")
    assert (status, json.loads(out)["games"], error.count("\n")) == (0, 2, 1)
    assert error.startswith(f"warning: {name} was trained for hold_limit=None")


@pytest.mark.parametrize(
    ("rules", "name"),
    [
        (rk.TASKS["duel-v0"].rules, "duel-2 duel-1"),
        (rk.TASKS["table-v0"].rules, "table-2 table-1"),
        (rk.TASKS["american-v0"].rules, "american-3 american-2"),
        (rk.TASKS["hoard-v0"].rules, "hoard-2 hoard-1"),
        (rk.TASKS["tiny-v0"].rules, "tiny-2 tiny-1"),
        (rk.Rules.preset("modern", players=4), ""),
        (rk.Rules.preset("modern"), ""),
        (rk.Rules(must_play=True), "duel-2 duel-1"),
        (rk.Rules(hold_limit=14, opening_points=25), "duel-2 duel-1"),
        (rk.Rules(hold_limit=14, locked_jokers=False, play_after_opening=True), "duel-2 duel-1"),
        (rk.Rules(hold_limit=14, copies=1), "hoard-2 hoard-1"),
        (rk.Rules(opening_points=25), "hoard-2 hoard-1"),
        (rk.Rules(opening_points=25, players=4), ""),
        (rk.Rules.of(rk.TASKS["tiny-v0"].rules, jokers=2, hold_limit=5), "tiny-2 tiny-1"),
        (rk.Rules.preset("american", hold_limit=14), "american-3 american-2"),
        (rk.Rules.preset("american", players=4), ""),
        (rk.Rules(hold_limit=12), "duel-2 duel-1"),
        (rk.Rules.preset("modern", hold_limit=20), "duel-2 duel-1"),
        (rk.Rules(hold_limit=22), "hoard-2 hoard-1"),
        (rk.Rules(hold_limit=12, players=3), ""),
        *((rk.Rules.preset(name, players=3), "") for name in ("sabra", "american")),
    ],
)
def test_bare_pretrained_is_the_network_of_that_game(rules, name):
    names = [path.stem for path in paths_of("pretrained", rules)]
    generalists = ["american-3" if rules.discards else "generalist-1", f"{rules.name}-1"]
    assert names == list(dict.fromkeys([*name.split(), *generalists]))


def test_the_benchmark_gives_a_row_for_each_budget_of_search(capsys):
    benchmark.search("tiny-v0", [64, 128], "hoarder", games=2)
    rows = capsys.readouterr().out.splitlines()[2:]
    assert [row.split(" | ")[1] for row in rows] == ["64", "128"]


def test_the_pace_of_search_counts_turns_and_not_steps(capsys, monkeypatch):
    monkeypatch.setattr(agents, "Search", lambda rules, base, rollouts: base)
    benchmark.pace("duel-v0", [64], "greedy", games=1)
    env = rk.BatchEnv(1, task="duel-v0", auto_reset=False)
    step, bot = env.reset(seeds=[1]), agents.load("greedy", env.rules)
    while not step.done[0]:
        step = env.step(bot.act(step.observation, step.action_mask))
    assert capsys.readouterr().out.splitlines()[2].split(" | ")[2] == str(step.turns[0])


@pytest.mark.parametrize("task", ["hoard-v0", "american-v0"])
def test_habits_come_with_intervals_that_only_a_fixed_habit_closes(task, capsys, monkeypatch):
    monkeypatch.setattr(habits, "RESAMPLES", 40)
    habits.main(task, ["greedy"], "greedy", games=20)
    rows = (line.rsplit(maxsplit=3) for line in capsys.readouterr().out.splitlines()[2:])
    found = {habit: [*map(float, figures)] for habit, *figures in rows}
    assert found["opens, % of turns in which it is free to"] == [100, 100, 100]
    tiles, low, high = found["tiles in its opening"]
    assert 3 <= low < tiles < high
    assert ("discards that are taken, %" in found) == rk.TASKS[task].rules.discards


@pytest.mark.parametrize("task", ["table-v0", "american-v0"])
def test_the_strangers_play_whole_games(task, capsys):
    benchmark.strangers([task], "greedy", games=4, tuning=True)
    heading, _, row = (line.split(" | ") for line in capsys.readouterr().out.splitlines())
    assert len(heading) == len(row) == 1 + len(benchmark.STRANGERS)


def test_the_benchmark_prints_markdown_rows(capsys):
    benchmark.ladder("tiny-v0", ["greedy"], deals=3)
    assert capsys.readouterr().out.splitlines()[2].startswith("| `greedy` | 50.0% (")
    benchmark.shape("american-v0", ["greedy"], deals=3)
    heading, _, row = (line.split(" | ") for line in capsys.readouterr().out.splitlines())
    assert 1 < float(dict(zip(heading, row, strict=True))["Rack at a pick"]) <= 15


def test_the_benchmark_of_strength_has_a_row_for_each_size_of_table(capsys):
    strength.main(["american"], "greedy", ["greedy"], games=12)
    rows = [line.split(" | ")[1:] for line in capsys.readouterr().out.splitlines()[2:]]
    assert [(seats, cell.split()[0]) for seats, cell in rows] == [
        ("2", "50.0%"),
        ("3", "33.3%"),
        ("4", "25.0%"),
    ]

"""What a run says when it starts and when it ends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rich
from rich.table import Table
from rich.text import Text

import rummikub_env as rk
from agents.arena.report import STYLES, course, figure_names, verdict
from agents.arena.scorecards import OVERALL
from agents.training.config import RunConfig
from agents.training.examiner import Examiner, Meeting, Row
from agents.training.learner import Learner


@dataclass(frozen=True)
class Outcome:
    """How a run or a sweep ended."""

    folder: Path
    steps: int
    results: list[Row]
    """The rows of results.csv; none if the run was stopped."""
    signal: int
    """The signal that stopped the run early, or 0."""
    runs: tuple["Outcome", ...] = ()
    """A sweep's seeds, as far as it came. Its `steps` are their sum."""


def announce(learner: Learner[Any], folder: Path) -> None:
    config, ranks = learner.config, learner.ranks
    start = f"Resuming at step {learner.steps:,}:" if learner.steps else "Training"
    print(
        f"{start} {config.task or config.rules} for {', '.join(map(str, config.players))} players, "
        f"on {ranks.size} x {ranks.device.type}, in {folder}",
        flush=True,
    )
    flag_other_budget(config)
    if config.late_starts and not config.racks_grow:
        print("Racks cannot grow freely in this game, so it gets no late starts.")
    if learner.redealt:
        print("The release or `processes` has changed, so the games under way are dealt anew.")


def show_speed(learner: Learner[Any]) -> None:
    shares = ", ".join(f"{part} {share:.0%}" for part, share in learner.watch.shares().items())
    print(
        f"{learner.steps:,} decisions in {learner.watch.seconds:.0f} s: "
        f"{learner.steps_per_second:,.0f} a second, not counting evaluation\nTime: {shares}",
        flush=True,
    )


def in_brief(meetings: list[Meeting]) -> str:
    measure = meetings[0].figures.setting.measure
    style = "+.1f" if measure == "mean_score" else ".0%"
    return ", ".join(f"{met.label} {getattr(met.figures, measure):{style}}" for met in meetings)


def conclude(
    config: RunConfig,
    outcome: Outcome,
    meetings: list[Meeting],
    examiner: Examiner,
    to_resume: Path,
) -> None:
    if meetings:
        rich.print(_closing_table(meetings))
        if config.task and meetings[-1].opponent == OVERALL:
            print(verdict(meetings[-1].figures))
    if outcome.signal:
        print(f"Stopped and saved. To go on: rummikub train --resume {to_resume}")
        return
    if config.task:
        own = examiner.own_games()
        print(f"Against itself, on {own.setting.deals} tuning deals: {course(own)}")
        flag_other_budget(config)
    else:
        print("For a result that others can compare with, train on a task. `rummikub tasks` lists")
        print("them; the headline is `python train.py --task duel-v0`.")
    print(f"The agent is saved in {outcome.folder}")


def flag_other_budget(config: RunConfig) -> None:
    task = rk.Task.of(config.task)
    if task and (config.steps != task.budget or config.init_from):
        spent = f"{config.steps:,} steps" if config.steps else f"{config.minutes:g} minutes"
        start = f", on top of {config.init_from}" if config.init_from else ""
        print(f"Not the budget of {task.name}, {task.budget:,} steps: this run has {spent}{start}.")


def _closing_table(meetings: list[Meeting]) -> Table:
    task, names = meetings[0].figures.setting.task_name, figure_names([meetings[0].figures])
    title = f"{f'{task}, on' if task else 'On'} reserved deals, seats rotated, with 95% intervals"
    return table_of([meeting.as_row(steps=0) for meeting in meetings], "games", names, title)


def table_of(rows: list[Row], count: str, names: Sequence[str], title: str | None = None) -> Table:
    """Rows of a results.csv: the column `count`, and the named figures with their intervals."""
    table = Table("opponent", title=title)
    table.columns[0].overflow = "fold"
    for heading in ("players", count, *names):
        table.add_column(heading.replace("_", " "), justify="right", no_wrap=True)
    for row in rows:
        sizes = str(row["players"]), f"{row[count]:,}"
        table.add_row(Text(row["opponent"]), *sizes, *(_estimate(row, name) for name in names))
    return table


def _estimate(row: Row, name: str) -> str:
    mean, low, high = (f"{row[name + end]:{STYLES[name]}}" for end in ("", "_low", "_high"))
    return mean if math.isnan(row[f"{name}_low"]) else f"{mean} ({low}, {high})"

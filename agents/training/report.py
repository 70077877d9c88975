"""What a run or a sweep prints."""

from pathlib import Path

import rich
from rich.table import Table
from rich.text import Text

from agents.arena.evaluation import evaluate
from agents.arena.figures import ENDS, STYLES, with_interval
from agents.arena.report import course
from agents.base import Agent
from agents.training.config import RunConfig
from agents.training.distributed import Ranks
from agents.training.evaluator import Row
from agents.training.logging import Stopwatch
from agents.training.machine import allowed_cores

_SELF_PLAY_DEALS = 300


def announce(config: RunConfig, steps: int, ranks: Ranks, folder: Path) -> None:
    start = f"Resuming at step {steps:,}:" if steps else "Training"
    players = ", ".join(map(str, config.players))
    print(
        f"{start} {config.method} with the network {config.network}, on "
        f"{config.task or config.rules} for {players} players, in {folder}\n"
        f"Using {ranks.size} x {ranks.device.type}: {ranks.size * config.threads} threads, "
        f"where this machine allows {allowed_cores()}",
        flush=True,
    )
    if _is_scored(config) and (departures := config.departures(config.steps or 0)):
        print(f"This will not be a standard result of {config.task}: {'; '.join(departures)}.")
    if not (steps or config.task or _is_reply(config)):
        print(f"Keys that you did not set are as tuned for {config.nearest_task.name}.")
    if not steps and (dropped := config.dropped_settings()):
        print(f"{config.network} does not take these tuned settings: {', '.join(dropped)}.")
    if config.late_starts and not config.racks_grow:
        print("Racks cannot grow freely in this game, so it gets no late starts.")


def label(row: Row) -> str:
    plain = row["task"] or row["players"] == 2
    return str(row["opponent"]) if plain else f"{row['opponent']}-{row['players']}p"


def in_brief(config: RunConfig, rows: list[Row]) -> str:
    measure = config.final_setting.measure
    style = "+.1f" if measure == "mean_score" else ".0%"
    return ", ".join(f"{label(row)} {row[measure]:{style}}" for row in rows)


def show_speed(steps: int, per_second: float, watch: Stopwatch) -> None:
    shares = ", ".join(f"{part} {share:.0%}" for part, share in watch.shares().items())
    print(
        f"{steps:,} decisions in {watch.seconds:.0f} s: {per_second:,.0f} a second, "
        f"not counting evaluation\nTime: {shares}",
        flush=True,
    )


def show_results(config: RunConfig, rows: list[Row], title: str, count: str = "games") -> None:
    """Rows of a results.csv: the column `count`, and the figures with their intervals."""
    if not rows:
        return
    print(f"{title}, with 95% intervals:", flush=True)
    names = config.final_setting.measures
    table = Table("opponent")
    table.columns[0].overflow = "fold"
    for heading in ("players", count, *names):
        table.add_column(heading.replace("_", " "), justify="right", no_wrap=True)
    for row in rows:
        figures = (with_interval([row[name + end] for end in ENDS], STYLES[name]) for name in names)
        table.add_row(Text(row["opponent"]), str(row["players"]), f"{row[count]:,}", *figures)
    rich.print(table)
    if rows[0]["standard"]:
        print(f"This is a standard result of {config.task}.")
    elif _is_scored(config) and "departures" in rows[0]:
        print(f"Not a standard result of {config.task}: {rows[0]['departures']}.")


def conclude(config: RunConfig, agent: Agent, folder: Path) -> None:
    if _is_scored(config):
        deals = min(_SELF_PLAY_DEALS, config.final_deals or _SELF_PLAY_DEALS)
        own = evaluate(agent, agent, task=config.task, deals=deals, tuning=True)
        print(f"Against itself, on {deals} tuning deals: {course(own)}")
    elif not config.task:
        print("For a result that others can compare with, train on a task. `rummikub tasks` lists")
        print("them; the headline is `python train.py --task duel-v0`.")
    print(f"The agent is saved in {folder}")


def _is_scored(config: RunConfig) -> bool:
    return bool(config.task) and not _is_reply(config)


def _is_reply(config: RunConfig) -> bool:
    """A reply meets one frozen agent alone, and is no attempt at a task."""
    alone = len(config.opponents) == 1 and [*config.opponents] == config.eval_opponents
    return alone and bool(config.init_from)

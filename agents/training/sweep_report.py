"""How a sweep closes: its tables across seeds, written and shown."""

import math
from collections.abc import Sequence

import pandas as pd
import rich
from rich.table import Table
from rich.text import Text

from agents.curves.reading import read_run
from agents.curves.seeds import MEASURES, mean_curve, mean_table
from agents.tables import to_csv
from agents.training.config import RunConfig
from agents.training.examiner import Row
from agents.training.report import Outcome, flag_other_budget
from agents.training.sweep_folder import SweepFolder
from rummikub_env.support.files import write_whole

_STYLES = {"win_rate": ".1%", "mean_score": "+.1f"}


def close(config: RunConfig, folder: SweepFolder, runs: Sequence[Outcome]) -> list[Row]:
    """Returns the rows of results.csv. With no closing tables, the last evaluations are shown."""
    curves = [read_run(run.path) for run in folder.runs.values() if run.curve.exists()]
    results = _results(config, runs)
    if results:
        _show(config, results, "reserved deals")
    elif curves:
        last = [rows[rows["steps"] == rows["steps"].max()] for rows in curves]
        _show(config, _rows(mean_table(last)), "tuning deals, at the last evaluation")
    flag_other_budget(config)

    folder.claim()
    if results:
        write_whole(folder.results, to_csv(results))
    if curves:
        curve = mean_curve(curves, "steps").assign(task=config.task)
        write_whole(folder.curve, to_csv(_rows(curve)))
    hint = f". To draw its curves: rummikub plot {folder.path}" if curves else ""
    print(f"The sweep is saved in {folder.path}{hint}")
    return results


def _results(config: RunConfig, runs: Sequence[Outcome]) -> list[Row]:
    if not runs[0].results:
        return []
    table = mean_table([pd.DataFrame(run.results) for run in runs])
    return _rows(
        table.assign(
            games=[row["games"] for row in runs[0].results],
            task=config.task,
            standard=all(row["standard"] for run in runs for row in run.results),
            steps=sum(run.steps for run in runs) // len(runs),
        )
    )


def _rows(table: pd.DataFrame) -> list[Row]:
    return [{str(key): value for key, value in row.items()} for row in table.to_dict("records")]


def _show(config: RunConfig, rows: list[Row], deals: str) -> None:
    names = MEASURES[::-1] if config.task and config.reward == "score" else MEASURES
    table = Table("opponent", title=f"{config.task or config.rules} across seeds, on {deals}")
    table.columns[0].overflow = "fold"
    for heading in ("players", "seeds", *names):
        table.add_column(heading.replace("_", " "), justify="right", no_wrap=True)
    for row in rows:
        sizes = str(row["players"]), str(row["seeds"])
        table.add_row(Text(row["opponent"]), *sizes, *(_estimate(row, name) for name in names))
    rich.print(table)
    if rows[0]["seeds"] > 1:
        print("Means, with 95% intervals by Student's t over the seeds' figures.")
    else:
        print("One seed gives no interval across seeds.")


def _estimate(row: Row, name: str) -> str:
    mean, low, high = (f"{row[name + end]:{_STYLES[name]}}" for end in ("", "_low", "_high"))
    return mean if math.isnan(row[f"{name}_low"]) else f"{mean} ({low}, {high})"

"""How a sweep closes: its tables across seeds, written and shown."""

from typing import cast

import pandas as pd
import rich

from agents.curves.reading import read_run, read_table
from agents.curves.seeds import MEASURES, mean_curve, mean_table
from agents.support.tables import to_csv
from agents.training.config import RunConfig
from agents.training.examiner import Row
from agents.training.report import flag_other_budget, table_of
from agents.training.sweep_folder import SweepFolder
from rummikub_env.support.files import write_whole


def close(config: RunConfig, folder: SweepFolder) -> list[Row]:
    """Returns the rows of results.csv. With no closing tables, the last evaluations are shown."""
    curves = [read_run(run.path) for run in folder.runs.values() if run.curve.exists()]
    results = _results(config, folder) if config.final_deals and config.eval_opponents else []
    if results:
        _show(config, results, "reserved deals")
    elif curves:
        last = [rows[rows["steps"] == rows["steps"].max()] for rows in curves]
        _show(config, as_rows(mean_table(last)), "tuning deals, at the last evaluation")
    flag_other_budget(config)

    folder.claim()
    if results:
        write_whole(folder.results, to_csv(results))
    if curves:
        curve = mean_curve(curves, "steps").assign(task=config.task)
        write_whole(folder.curve, to_csv(as_rows(curve)))
    hint = f". To draw its curves: rummikub plot {folder.path}" if curves else ""
    print(f"The sweep is saved in {folder.path}{hint}")
    return results


def _results(config: RunConfig, folder: SweepFolder) -> list[Row]:
    tables = [read_table(run.results) for run in folder.runs.values()]
    every = pd.concat(tables)
    table = mean_table(tables).assign(games=tables[0]["games"], task=config.task)
    return as_rows(table.assign(standard=all(every["standard"]), steps=int(every["steps"].mean())))


def as_rows(table: pd.DataFrame) -> list[Row]:
    return cast(list[Row], table.to_dict("records"))


def _show(config: RunConfig, rows: list[Row], deals: str) -> None:
    names = MEASURES[::-1] if config.task and config.reward == "score" else MEASURES
    print(f"\n{config.task or config.rules} across seeds, on {deals}:", flush=True)
    rich.print(table_of(rows, "seeds", names))
    if rows[0]["seeds"] > 1:
        print("Means, with 95% intervals by Student's t over the seeds' figures.")
    else:
        print("One seed gives no interval across seeds.")

"""What a plot shows: which curves, under which names, and by which measure."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

import rummikub_env as rk
from agents import references
from agents.curves.reading import (
    Source,
    find_column,
    read_source,
    runs_in,
    seed_curves,
    snake_case,
    text_column,
)
from agents.curves.seeds import MEASURES, PANEL, mean_curve
from agents.curves.sources import HIDDEN, Runs, labelled, reads
from rummikub_env.support.checks import require_known

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = {"steps": "steps", "minutes": "seconds"}
_MAX_PANELS = 36


def plot(
    runs: Runs = (),
    out: str | os.PathLike[str] | None = None,
    *,
    by: str = "steps",
    measure: str | None = None,
    opponents: str | Sequence[str] | None = None,
    task: str | rk.Task | None = None,
) -> "Figure":
    """Draw learning curves with their 95% bands, in a panel for each opponent.

    `runs` is a run, a sweep, `reference:NAME`, a CSV file or a frame, a list of those, or a dict
    of them by label. docs/plots.md has the columns and the other arguments.
    """
    from agents.curves import drawing  # Imported late, so that training loads no Matplotlib.

    require_known("axis", [by], _COLUMNS)
    found = rk.Task.of(task)
    tables = _tables(
        labelled(runs) or labelled(references.of_task(found.name) if found else []), found
    )
    if not (tables and all(tables.values())):
        raise ValueError("there is nothing to plot: name a run, a sweep or a CSV file")
    given = found.name if found else ""
    tasks = {label: _task_of(label, own) or given for label, own in tables.items()}
    distinct = set(tasks.values())
    title = next(iter(distinct)) if len(distinct) == 1 else ""
    measure = measure or _default_measure(distinct - {""}, [own[0] for own in tables.values()])
    measure = snake_case(measure) if snake_case(measure) in MEASURES else measure
    seeds = {}
    for label, own in tables.items():
        other = f", {tasks[label]}" if tasks[label] != title else ""
        seeds[label + other] = _curves(label, own, _COLUMNS[by], measure)
    panels = _panels([curve for own in seeds.values() for curve in own], opponents)
    lines = {label: _line(own, panels, by, measure) for label, own in seeds.items()}
    figure = drawing.draw(lines, panels, by, measure, title)
    if out is not None:
        drawing.save(figure, Path(out).expanduser())
    return figure


def _tables(named: dict[str, list[Source]], task: rk.Task | None) -> dict[str, list[pd.DataFrame]]:
    """Each line's tables. The references are those of `task`, or else of the other lines' task."""
    mine = {
        label: [
            table for one in own if not references.is_reference(one) for table in read_source(one)
        ]
        for label, own in named.items()
    }
    tables = {}
    for label, own in named.items():
        theirs = [
            references.folder_of(str(one), task or _only_task(mine))
            for one in filter(references.is_reference, own)
        ]
        folders = [Path(one).expanduser() for one in own if not isinstance(one, pd.DataFrame)]
        is_shown = any(reads(runs_in(folder)[0]) == HIDDEN for folder in (*folders, *theirs))
        mark = f", shown the {HIDDEN}" if is_shown else ""
        tables[label + mark] = mine[label] + [t for folder in theirs for t in read_source(folder)]
    return tables


def _only_task(tables: dict[str, list[pd.DataFrame]]) -> rk.Task:
    names = {_task_of(label, own) for label, own in tables.items() if own} - {""}
    if not (len(names) == 1 and (task := rk.Task.of(names.pop()))):
        raise ValueError("the curves do not tell whose references to draw: give --task NAME")
    return task


def _task_of(label: str, tables: list[pd.DataFrame]) -> str:
    """The task that all of a line's tables name, or else ""."""
    named = [set(text_column(table, "task")) - {""} for table in tables]
    if len(tasks := set.union(*named)) > 1:
        raise ValueError(f"{label} mixes the tasks {sorted(tasks)!s:.200}: give each its own line")
    return tasks.pop() if all(named) else ""


def _default_measure(tasks: set[str], tables: list[pd.DataFrame]) -> str:
    by_score = tasks and all(t in rk.TASKS and rk.TASKS[t].reward == "score" for t in tasks)
    for name in MEASURES[::-1] if by_score else MEASURES:
        if not (lacking := [table for table in tables if not find_column(table, name)]):
            return name
    raise ValueError(f"name the column to draw with --measure: {[*lacking[0].columns]!s:.300}")


def _curves(label: str, tables: list[pd.DataFrame], x: str, measure: str) -> list[pd.DataFrame]:
    try:
        curves = [curve for table in tables for curve in seed_curves(table, x, measure)]
    except ValueError as error:
        raise ValueError(f"{label}: {error}") from None
    if measure == "win_rate" and not all(curve[measure].between(0, 1).all() for curve in curves):
        raise ValueError(f"{label}: win_rate should be a share, from 0 to 1")
    return curves


def _line(
    seeds: list[pd.DataFrame], panels: list[tuple[str, int]], by: str, measure: str
) -> pd.DataFrame:
    x = _COLUMNS[by]
    shown = [curve[curve["opponent"].isin(dict(panels))] for curve in seeds]
    shown = [curve for curve in shown if not curve.empty] or shown[:1]
    line = mean_curve(shown, x, [measure]) if len(shown) > 1 else shown[0]
    return line.assign(minutes=line[x] / 60) if by == "minutes" else line


def _panels(
    curves: list[pd.DataFrame], opponents: str | Sequence[str] | None
) -> list[tuple[str, int]]:
    """Each opponent and number of players. A curve that gives no number (0) joins the others."""
    rows = pd.concat(curve[PANEL] for curve in curves).drop_duplicates()
    known = list(rows["opponent"].unique())
    chosen = [opponents] if isinstance(opponents, str) else opponents or known
    if opponents:
        require_known("opponent", chosen, known)
    sizes: dict[str, set[int]] = {name: set() for name in chosen}
    for players, name in rows[rows["opponent"].isin(chosen)].itertuples(index=False):
        sizes[name].add(int(players))
    panels = [(name, players) for name in sizes for players in sorted(sizes[name] - {0}) or [0]]
    if len(panels) > _MAX_PANELS:
        raise ValueError(f"{len(panels):,} panels are over {_MAX_PANELS}: choose some opponents")
    return panels

"""What a plot shows: which curves, under which names, and by which measure."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

import rummikub_env as rk
from agents.curves.reading import Source, points, read_seeds
from agents.curves.seeds import MEASURES, mean_curve
from rummikub_env.support.checks import require_known

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Runs = Source | Sequence[Source] | Mapping[str, Source | Sequence[Source]]
_COLUMNS = {"steps": "steps", "minutes": "seconds"}


def plot(
    runs: Runs,
    out: str | os.PathLike[str] | None = None,
    *,
    by: str = "steps",
    measure: str | None = None,
    opponents: str | Sequence[str] | None = None,
) -> "Figure":
    """Draw learning curves with their 95% bands, in a panel for each opponent.

    Args:
        runs: A run's folder, a sweep's, or a CSV file or frame with the columns of evaluations.csv;
            a list of those; or a dict of them by label, in which a list holds one line's seeds.
        out: A .png, .svg or .pdf file to write.
        by: "steps" or "minutes".
        measure: A column. By default the task's own measure, and otherwise "win_rate".
        opponents: The panels to draw; by default all.
    """
    from agents.curves import drawing  # Only now: training reads curves, and needs no Matplotlib.

    require_known("axis", [by], _COLUMNS)
    seeds = {
        label: [rows for source in _listed(sources) for rows in read_seeds(source)]
        for label, sources in _labelled(runs).items()
    }
    if not (seeds and all(seeds.values())):
        raise ValueError("there is nothing to plot: name a run, a sweep or a CSV file")
    tasks = {label: _task_of(label, own) for label, own in seeds.items()}
    named = set(tasks.values()) - {""}
    measure = measure or _default_measure(named, [own[0] for own in seeds.values()])
    lines = {}
    for label, own in seeds.items():
        task = f", {tasks[label]}" if len(named) > 1 and tasks[label] else ""
        try:
            lines[label + task] = _line(own, by, measure)
        except ValueError as error:
            raise ValueError(f"{label}: {error}") from None
    title = named.pop() if len(named) == 1 else ""
    figure = drawing.draw(lines, _panels(lines, opponents), by, measure, title)
    if out is not None:
        drawing.save(figure, Path(out).expanduser())
    return figure


def _listed(sources: Source | Sequence[Source]) -> Sequence[Source]:
    return sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]


def _labelled(runs: Runs) -> Mapping[str, Source | Sequence[Source]]:
    """Paths go by their last part, unless that is shared."""
    if isinstance(runs, Mapping):
        return {str(label): sources for label, sources in runs.items()}
    by_path = {
        os.fspath(source) if isinstance(source, str | os.PathLike) else f"curve {number}": source
        for number, source in enumerate(_listed(runs), start=1)
    }
    short = {path: Path(os.path.abspath(path)).name for path in by_path}
    uses = Counter(short.values())
    return {short[path] if uses[short[path]] == 1 else path: by_path[path] for path in by_path}


def _task_of(label: str, seeds: list[pd.DataFrame]) -> str:
    tasks = {str(task) for rows in seeds if "task" in rows for task in rows["task"].dropna()} - {""}
    if len(tasks) > 1:
        raise ValueError(f"{label} mixes the tasks {sorted(tasks)!s:.200}: give each its own line")
    return next(iter(tasks), "")


def _default_measure(tasks: set[str], tables: list[pd.DataFrame]) -> str:
    for_points = tasks and all(t in rk.TASKS and rk.TASKS[t].reward == "score" for t in tasks)
    names = MEASURES[::-1] if for_points else MEASURES
    return next((name for name in names if all(name in rows for rows in tables)), names[0])


def _line(seeds: list[pd.DataFrame], by: str, measure: str) -> pd.DataFrame:
    x = _COLUMNS[by]
    curves = [points(rows, x, measure) for rows in seeds]
    if measure == "win_rate" and not all(rows[measure].between(0, 1).all() for rows in curves):
        raise ValueError("win_rate should be a share, from 0 to 1")
    line = mean_curve(curves, x, [measure]) if len(curves) > 1 else curves[0]
    return line.assign(minutes=line[x] / 60) if by == "minutes" else line


def _panels(
    lines: Mapping[str, pd.DataFrame], opponents: str | Sequence[str] | None
) -> list[tuple[str, int]]:
    """Each opponent and number of players. A curve that gives no number (0) joins the others."""
    rows = pd.concat(line[["opponent", "players"]] for line in lines.values()).drop_duplicates()
    known = list(rows["opponent"].unique())
    chosen = [opponents] if isinstance(opponents, str) else opponents or known
    require_known("opponent", chosen, known)
    return [
        (name, int(players))
        for name in dict.fromkeys(chosen)
        for players in sorted(set(rows["players"][rows["opponent"] == name]) - {0}) or [0]
    ]

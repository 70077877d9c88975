"""Runs the benchmarks and prints each figure as it arrives."""

import json
import os
import platform
from dataclasses import asdict, replace
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks import batch, training
from benchmarks.measure import QUICK, Figure, Settings
from benchmarks.pettingzoo_loop import pettingzoo_loop
from benchmarks.slowest_query import slowest_queries
from benchmarks.solving import solving
from benchmarks.startup import startup
from rummikub_env.support.checks import require_known

ROWS = {
    "solve": solving,  # first, while the solver's caches are cold
    "random": batch.random_play,
    "variants": batch.other_games,
    "hoarder": batch.hoarding,
    "trained": batch.trained_play,
    "pettingzoo": pettingzoo_loop,
    "slowest": slowest_queries,
    "threads": batch.threads,
    "scaling": batch.scaling,
    "memory": batch.memory,
    "startup": startup,
    "training": training.decisions,
    "learning": training.learning,
}
PACKAGES = ("numba", "numpy", "open_spiel", "rlcard", "rummikub-solver", "sb3-contrib", "torch")


def main(
    rows: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(ROWS)}; by default, all.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Tiny sizes, as a check.")] = False,
    games: Annotated[int | None, typer.Option(min=1, help="Games in a batch.")] = None,
    repeats: Annotated[int | None, typer.Option(min=1, help="Timings to a median.")] = None,
    search_seconds: Annotated[
        float | None, typer.Option(min=0, help="Search for the slowest position, in each row.")
    ] = None,
    agent: Annotated[str | None, typer.Option(help="Another agent for the trained row.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    out: Annotated[Path | None, typer.Option(help="Also write the figures here, as JSON.")] = None,
) -> None:
    """Measure the environment beside its peers, in CPU time; threads and starts in wall time."""
    given = {"games": games, "repeats": repeats, "search_seconds": search_seconds, "agent": agent}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    settings = replace(QUICK if quick else Settings(), seed=seed, **changes)
    try:
        require_known("row", rows or (), ROWS)
        machine = _machine()
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error
    except metadata.PackageNotFoundError as error:
        message = f'{error.name} is missing: pip install ".[benchmarks]"'
        raise typer.BadParameter(message) from error

    print(", ".join(f"{name} {value}" for name, value in machine.items()), end="\n\n")
    figures = []
    for row in rows or ROWS:
        for figure in ROWS[row](settings):
            print(_describe(figure), flush=True)
            figures.append(asdict(figure))
    if out:
        report = {"machine": machine, "settings": asdict(settings), "figures": figures}
        out.write_text(json.dumps(report, indent=2), encoding="utf-8")


def _machine() -> dict[str, object]:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "CPU": next(models, platform.processor() or platform.machine()),
        "cores": os.cpu_count(),
        "Python": platform.python_version(),
        **{package: metadata.version(package) for package in PACKAGES},
    }


def _describe(figure: Figure) -> str:
    line = f"{figure.name:<52}{_number(figure.value):>8} {figure.unit:<24}"
    if figure.at_least is not None:
        line += f"{'meets' if figure.value >= figure.at_least else 'MISSES'} >= {figure.at_least}"
    if figure.at_most is not None:
        line += f"{'meets' if figure.value <= figure.at_most else 'MISSES'} <= {figure.at_most}"
    details = ", ".join(f"{name}: {_number(value)}" for name, value in figure.details.items())
    return f"{line}\n    {details}" if details else line


def _number(value: object) -> str:
    if not isinstance(value, int | float):
        return repr(value)
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


if __name__ == "__main__":
    typer.run(main)

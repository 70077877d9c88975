"""`rummikub plot`."""

from pathlib import Path
from typing import Annotated

import typer

from agents.apps.cli.options import require_replaceable

_SEARCHED_BYTES = 1 << 24  # a PDF has its metadata at the end


def plot(
    runs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="RUN_OR_SWEEP...",
            help="Folders, reference:NAME, or CSV files with a column of steps.",
        ),
    ] = None,
    out: Annotated[Path, typer.Option("--out", "-o", help="A .png, .svg or .pdf file.")] = Path(
        "curves.png"
    ),
    by: Annotated[str, typer.Option(metavar="AXIS", help="steps or minutes.")] = "steps",
    measure: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The column to draw. Default: the task's measure."),
    ] = None,
    opponents: Annotated[
        list[str] | None,
        typer.Option("--opponent", metavar="NAME", help="Draw this panel only. May be repeated."),
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose references to draw. Default: the runs' own."),
    ] = None,
) -> None:
    """Draw learning curves, with 95% bands: a line for each run, and a mean for each sweep."""
    from agents.curves import drawing, plotting

    require_replaceable(out := out.expanduser(), "plot", drawing.CREATOR, _SEARCHED_BYTES)
    plotting.plot(runs or [], out, by=by, measure=measure, opponents=opponents, task=task)
    print(f"Open {out.resolve().as_uri()}")

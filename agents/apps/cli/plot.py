"""`rummikub plot`."""

from pathlib import Path
from typing import Annotated

import typer

from agents.apps.cli.options import require_writable

_SEARCHED_BYTES = 1 << 24  # a PDF has its metadata at the end


def plot(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN_OR_SWEEP...", help="Folders, or CSV files with a column of steps."
        ),
    ],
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
) -> None:
    """Draw learning curves, with 95% bands: a line for each run, and a mean for each sweep."""
    from agents import curves

    _require_replaceable(out := out.expanduser())
    curves.plot(runs, out, by=by, measure=measure, opponents=opponents)
    print(f"Open {out.resolve().as_uri()}")


def _require_replaceable(path: Path) -> None:
    """Overwrite only an earlier plot, which can be drawn again."""
    from agents.curves.drawing import CREATOR

    require_writable(path)
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if CREATOR.encode() not in file.read(_SEARCHED_BYTES):
                raise ValueError(f"{path} exists and is not a plot; choose another with --out")

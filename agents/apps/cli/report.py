"""`rummikub report`."""

from typing import Annotated

import typer

from rummikub_env.support.checks import require_known


def report(
    runs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="RUN_OR_SWEEP...", help="Folders. With reference:NAME, only those references."
        ),
    ] = None,
    task: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the runs' own.")
    ] = None,
    form: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="markdown, latex, csv or json.")
    ] = "markdown",
) -> None:
    """Print the scorecards of runs and sweeps among the task's references, with 95% intervals."""
    from agents.curves import reporting, standings

    require_known("format", [form], standings.FORMATS)
    print(getattr(reporting.report(runs or [], task), f"to_{form}")(), end="")

"""Gathers the subcommands, and turns bad input into one line and exit status 2."""

import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import Any

import typer

from agents.apps.cli.evaluate import evaluate
from agents.apps.cli.play import play
from agents.apps.cli.plot import plot
from agents.apps.cli.replay import replay
from agents.apps.cli.report import report
from agents.apps.cli.review import review
from agents.apps.cli.solve import solve
from agents.apps.cli.tasks import tasks
from agents.apps.cli.train import exploit, train
from agents.loading import OtherRulesWarning
from agents.support.importing import SOURCES
from rummikub_env.support.checks import printable

BAD_INPUT = 2
_UsageError: Any = typer.BadParameter.__base__  # Typer does not export it

app = typer.Typer(
    help="Train, measure, watch and play Rummikub agents.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(tasks)
app.command()(train)
app.command()(plot)
app.command()(report)
app.command("eval")(evaluate)
app.command()(exploit)
app.command()(solve)
app.command()(play)
app.command()(replay)
app.command()(review)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, by default the process's own, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with warnings.catch_warnings():
            _shorten_own_warnings()
            return int(app(list(arguments) or ["--help"], "rummikub", standalone_mode=False) or 0)
    except typer.Abort:
        return 1
    except _UsageError as error:
        message = error.format_message()
    except OSError as error:
        message = f"{error.strerror}: {error.filename!r}" if error.filename else str(error)
    except ValueError as error:
        if any(frame.filename in SOURCES for frame in traceback.extract_tb(error.__traceback__)):
            raise  # A bug in the user's own class needs its traceback.
        message = str(error)
    print("error:", printable(message), file=sys.stderr)
    return BAD_INPUT


def _shorten_own_warnings() -> None:
    """Show each of our own warnings as one line, and once: Python forgets what it has shown."""
    show_other, shown = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if category is not OtherRulesWarning:
            show_other(message, category, *place, **more)
        elif str(message) not in shown:
            shown.add(str(message))
            print("warning:", printable(str(message)), file=sys.stderr)

    warnings.showwarning = show

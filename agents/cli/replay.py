"""`rummikub replay`: a game as a page to step through."""

from pathlib import Path
from typing import Annotated

import typer

import agents
import rummikub_env as rk
from agents.cli.options import Overrides, Players, RulesName, TaskName, rules_from, seats_for

_OWN_TITLE = b"<title>Rummikub replay: "


def replay(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="RECORD | AGENT OPPONENT...",
            help="A saved game, or the agents that are to play a new one.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", help="By default the record's name with .html, or replay.html."
        ),
    ] = None,
    seat: Annotated[
        int | None, typer.Option(help="Open on this seat's view, counting from 0.")
    ] = None,
    task: TaskName = None,
    rules: RulesName = None,
    players: Players = None,
    overrides: Overrides = None,
    seed: Annotated[int | None, typer.Option(help="Chooses a new game's deal.")] = None,
) -> None:
    """Write one HTML page of a saved game, or of a new game between agents."""
    first, *opponents = sources
    if opponents:
        rule_set = rules_from(task, rules, players, overrides, seats_for(opponents))
        games = agents.evaluate(first, opponents, rule_set, deals=1, seed=seed or 0, tuning=True)
        record, out = games.record(0), out or Path("replay.html")
    elif not Path(first).is_file():
        raise ValueError(f"there is no file {first}; name a saved game, or two or more agents")
    elif any(option is not None for option in (task, rules, players, seed)) or overrides:
        raise ValueError("a saved game has its own rules and deal, so it takes no such options")
    else:
        record, out = rk.Record.load(first), out or Path(first).with_suffix(".html")
    _require_replaceable(out)
    rk.Replay(record, seat).save(out)
    print(f"Open {out.resolve().as_uri()}")


def _require_replaceable(path: Path) -> None:
    """An earlier replay can be made again, and anything else perhaps not."""
    if path.is_file():
        with path.open("rb") as file:
            if _OWN_TITLE not in file.read(1024):
                raise ValueError(f"{path} exists and is not a replay; choose another with --out")

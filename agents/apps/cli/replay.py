"""`rummikub replay`: a game as a page to step through."""

from pathlib import Path
from typing import Annotated

import typer

import rummikub_env as rk
from agents.apps.cli import options
from agents.arena.evaluation import play_deal
from agents.arena.protocol import deal_seeds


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
    task: options.TaskName = None,
    rules: options.RulesName = None,
    players: options.Players = None,
    overrides: options.Overrides = None,
    seed: Annotated[
        int | None, typer.Option(help="Chooses a tuning deal, as in eval; 0 by default.")
    ] = None,
    deal: options.Deal = None,
) -> None:
    """Write one HTML page of a saved game, or of a new game between agents."""
    first, *opponents = sources
    if not opponents:
        options.require_saved_game(first, task, rules, players, overrides, seed, deal)
    out = out or Path("replay" if opponents else first).with_suffix(".html")
    options.require_replaceable_replay(out)
    if opponents:
        if seed is not None and deal is not None:
            raise ValueError("choose one of --seed and --deal")
        rule_set = options.rules_from(task, rules, players, overrides, opponents)
        deal = int(deal_seeds(1, seed or 0, tuning=True)[0]) if deal is None else deal
        record = play_deal(first, opponents, rule_set, deal)
    else:
        record = rk.Record.load(first)
    rk.Replay(record, seat).save(out)
    if record.position is None:
        others = " This command always plays it; --seed N plays another." if opponents else ""
        print(f"The deal is --deal {record.seed}.{others}")
    print(f"Open {out.resolve().as_uri()}")

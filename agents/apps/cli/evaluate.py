"""`rummikub eval`."""

import io
import json
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from rich.console import Console

from agents import AgentError, arena, load
from agents.apps.cli import options
from agents.arena.evaluation import Evaluation
from agents.arena.export import save_failure
from agents.arena.report import Result, report
from agents.support.tables import to_csv
from rummikub_env.support.files import write_whole

MAX_RECORDS = 20


def evaluate(
    agent: Annotated[
        str, typer.Argument(help="A baseline, pretrained, search, a checkpoint, or module:Class.")
    ],
    opponents: Annotated[
        list[str] | None,
        typer.Argument(
            help="One agent for all the other seats, or one for each. None for a task's scorecard."
        ),
    ] = None,
    task: options.TaskName = None,
    rules: options.RulesName = None,
    players: options.Players = None,
    overrides: options.Overrides = None,
    deals: Annotated[
        int | None,
        typer.Option(
            help="Each is played once from each seat. Default: 500, or a scorecard's own."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the deals.")] = 0,
    tuning: Annotated[
        bool | None,
        typer.Option(
            "--tuning/--reserved",
            help="Which deals to play. Default: reserved, or tuning with --export.",
        ),
    ] = None,
    compare: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Compare with this agent, deal by deal.")
    ] = None,
    round_robin: Annotated[
        bool, typer.Option("--round-robin", help="Play all the agents named against each other.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE.npz", help="Save every step as arrays.")
    ] = None,
    racks: Annotated[
        bool, typer.Option("--racks", help="With --export: add the hidden racks, as labels.")
    ] = False,
    records: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help=f"Save the first {MAX_RECORDS} games, to replay."),
    ] = None,
) -> None:
    """Measure an agent against others, or on a task's scorecard: fixed deals, seats rotated."""
    if as_json and as_csv:
        raise ValueError("choose one of --json and --csv")
    if sum(map(bool, (round_robin, compare, export or records))) > 1:
        raise ValueError("choose one of --round-robin, --compare, and --export or --records")
    if racks and not export:
        raise ValueError("--racks goes with --export")
    for path in filter(None, (export, records)):
        options.require_new(path)
    opponents = opponents or []
    rule_set = options.rules_from(task, rules, players, overrides, [] if round_robin else opponents)
    tuning = bool(export) if tuning is None else tuning  # An export is training data.
    games: dict[str, Any] = {"seed": seed, "tuning": tuning, "progress": sys.stderr.isatty()}
    games |= {"task": task} if task else {"rules": rule_set}
    if deals is not None:
        games["deals"] = deals
    if not (opponents or task):
        raise ValueError("name an opponent, or give --task NAME for that task's scorecard")
    if not opponents and (export or records):
        raise ValueError("--export and --records save one matchup's games: name an opponent")
    result: Result
    try:
        # What a bot prints must not end up inside the JSON or CSV.
        with redirect_stdout(sys.stderr):
            if round_robin:
                result = arena.round_robin([agent, *opponents], **games)
            elif opponents and compare:
                result = arena.compare(agent, compare, opponents, **games)
            elif opponents:
                result = arena.evaluate(agent, opponents, **games)
            elif compare:
                # Both are loaded first, so that a typo in the second name is found before any game.
                rivals = [load(spec, rule_set) for spec in (agent, compare)]
                result = arena.Comparison(*(arena.scorecard(rival, **games) for rival in rivals))
            else:
                result = arena.scorecard(agent, **games)
    except AgentError as error:
        raise save_failure(error) from error
    if as_json:
        print(json.dumps(result.to_dict()))
    elif as_csv:
        print(to_csv(result.to_frame().to_dict("records")), end="")
    else:
        Console().print(report(result))
    if isinstance(result, Evaluation):
        with redirect_stdout(sys.stderr):
            _save_games(result, export, racks, records)


def _save_games(result: Evaluation, export: Path | None, racks: bool, records: Path | None) -> None:
    if export:
        arrays: dict[str, Any] = result.arrays(racks, reserved=True)  # Only --reserved plays those.
        np.savez_compressed(packed := io.BytesIO(), **arrays)
        options.require_new(export)
        write_whole(export, packed.getvalue())
    if records:
        records.mkdir()
        try:
            for game in range(min(result.games, MAX_RECORDS)):
                result.record(game).save(records / f"game-{game:02}.json")
        except BaseException:
            shutil.rmtree(records)  # half a folder would block the next try
            raise

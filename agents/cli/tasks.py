"""`rummikub tasks`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table

import rummikub_env as rk
from agents.arena.export import describe


def tasks(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """List the tasks: the named problems on which results are compared."""
    if as_json:
        print(json.dumps([asdict(task) for task in rk.TASKS.values()]))
        return
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, leading=1)
    table.add_column("task", no_wrap=True)
    for heading in ("game", "reward, budget", "scorecard", "what it is for"):
        table.add_column(heading, overflow="fold")
    for task in rk.TASKS.values():
        table.add_row(
            task.name,
            f"{describe(task.rules)}, {task.rules.players} players",
            f"{task.reward}, {task.budget:,} steps",
            f"{task.deals:,} deals each: {', '.join(task.opponents)}",
            task.purpose,
        )
    Console().print(table)
    print("To train: rummikub train --task NAME\nTo measure: rummikub eval AGENT --task NAME")

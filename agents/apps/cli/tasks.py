"""`rummikub tasks`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

import rummikub_env as rk
from agents import references


def tasks(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """List the tasks: the named problems on which results are compared."""
    if as_json:
        print(json.dumps([asdict(task) for task in rk.TASKS.values()]))
        return
    for task in rk.TASKS.values():
        print(
            f"{task.name}: {task.purpose}\n"
            f"  game       {task.rules.describe()}, {task.rules.players} players\n"
            f"  training   reward {task.reward}, {task.budget:,} steps\n"
            f"  scorecard  {task.deals:,} deals each: {', '.join(task.opponents)}"
        )
        names = ", ".join(references.of_task(task.name)).replace(references.PREFIX, "")
        print(f"  references {names}\n" if names else "")
    print("To train: rummikub train --task NAME\nTo measure: rummikub eval AGENT --task NAME")
    print("To compare: rummikub report RUN, and rummikub plot RUN reference:NAME")

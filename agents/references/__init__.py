"""The results to beat on each task. `python -m benchmarks.references` writes them.

TASK/NAME is a sweep's folder without its weights, and with the command that trains it.
TASK/ladder.csv has the scorecards of the baselines and the shipped networks.
"""

from pathlib import Path

import rummikub_env as rk
from rummikub_env.support.checks import require_known

PREFIX = "reference:"
COMMAND_FILE = "command.txt"
FOLDER = Path(__file__).parent


def is_reference(source: object) -> bool:
    return isinstance(source, str) and source.startswith(PREFIX)


def of_task(task: str) -> list[str]:
    """Each as `reference:NAME`."""
    return sorted(PREFIX + file.parent.name for file in (FOLDER / task).glob(f"*/{COMMAND_FILE}"))


def folder_of(reference: str, task: rk.Task) -> Path:
    if not (known := of_task(task.name)):
        advice = f": give --task {task.newest.name}" if task.newest != task else ""
        raise ValueError(f"{task.name} has no references{advice}")
    require_known(f"reference of {task.name}", [reference], known)
    return FOLDER / task.name / reference.removeprefix(PREFIX)

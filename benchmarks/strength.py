"""`python -m benchmarks.strength RULES...`: an agent against a table of each baseline."""

from typing import Annotated

import typer

import agents
from benchmarks.measure import deals_for

# `tactician` is the tasks' yardstick, and `benchmarks.tasks` measures against it.
OPPONENTS = [name for name in agents.BASELINES if name != "tactician"]


def main(
    rules: Annotated[list[str], typer.Argument(help="sabra, modern or american.")],
    agent: str = "pretrained",
    players: Annotated[list[int] | None, typer.Option(help="By default 2, 3 and 4.")] = None,
    games: Annotated[int, typer.Option(min=4, help="At least this many for each cell.")] = 2000,
) -> None:
    """Print win rates with 95% intervals, on the reserved deals, as a Markdown table."""
    print("| Rules | Players |", " | ".join(f"`{name}`" for name in OPPONENTS), "|")
    print("|---" * (2 + len(OPPONENTS)) + "|")
    for name in rules:
        for seats in players or (2, 3, 4):
            cells = []
            for baseline in OPPONENTS:
                result = agents.evaluate(agent, baseline, name, seats, deals_for(games, seats))
                low, high = result.win_rate_ci
                cells.append(f"{result.win_rate:.1%} ({100 * low:.1f}–{100 * high:.1f})")  # noqa: RUF001
            print(f"| `{name}` | {seats} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)

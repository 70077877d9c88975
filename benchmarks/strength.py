"""`python -m benchmarks.strength RULES...`: an agent at tables of every size."""

from typing import Annotated

import typer

import agents
from agents.arena.figures import estimate
from benchmarks.measure import deals_for, heading, row


def main(
    rules: Annotated[list[str], typer.Argument(help="sabra, modern or american.")],
    agent: str = "pretrained",
    against: Annotated[list[str] | None, typer.Option(help="By default each baseline.")] = None,
    players: Annotated[list[int] | None, typer.Option(help="By default 2, 3 and 4.")] = None,
    games: Annotated[int, typer.Option(min=4, help="At least this many for each cell.")] = 2000,
    tuning: bool = False,
) -> None:
    """Print win rates against a table of each opponent, with 95% intervals, in Markdown."""
    opponents = against or [*agents.BASELINES]
    heading("Rules", "Players", *(f"`{name}`" for name in opponents))
    for name in rules:
        for seats in players or (2, 3, 4):
            deals = deals_for(games, seats)
            results = (
                agents.evaluate(agent, each, name, seats, deals, tuning=tuning)
                for each in opponents
            )
            row(f"`{name}`", str(seats), *(estimate(result, "win_rate") for result in results))


if __name__ == "__main__":
    typer.run(main)

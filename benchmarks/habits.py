"""`python -m benchmarks.habits`: how two agents' turns differ in their games together."""

import pandas as pd
import typer

import agents
import rummikub_env as rk
from agents.tactics import VALUES


def main(agent: str = "pretrained", opponent: str = "counter", deals: int = 250) -> None:
    """Print what each side does in two-player sabra, on the tuning deals."""
    steps = agents.evaluate(agent, opponent, "sabra", 2, deals, tuning=True).arrays()
    view = rk.Layout("sabra").view(steps["observation"])
    picks = view.counts("picks")
    frame = pd.DataFrame(
        {
            **{key: steps[key] for key in ("game", "by_agent", "action", "win")},
            "pool": view.pool_size,
            "opened": view.opened[:, 0] > 0,
            "tiles": picks.sum(axis=1),
            "points": picks @ VALUES,
            "jokers": view.picks_jokers,
        }
    )
    sides = {agent: frame[frame.by_agent], opponent: frame[~frame.by_agent]}
    print(pd.DataFrame({name: _habits(side, 2 * deals) for name, side in sides.items()}).round(2))


def _habits(steps: pd.DataFrame, games: int) -> dict[str, float]:
    plays = steps[steps.action == rk.Action.END_TURN]
    openings, later = plays[~plays.opened], plays[plays.opened]
    last_draws = steps[(steps.action == rk.Action.DRAW) & (steps.pool == 1)]
    return {
        "median pool at its opening": openings.pool.median(),
        "plays after the opening, a game": len(later) / games,
        "median pool at those plays": later.pool.median(),
        "tiles in such a play": later.tiles.mean(),
        "points in such a play": later.points.mean(),
        "jokers laid without going out, a game": plays.jokers.sum() / games,
        "share of games that it goes out in": (steps.action == rk.Action.GO_OUT).sum() / games,
        "share in which it draws the last tile": len(last_draws) / games,
        "its win rate in those": last_draws.win.mean(),
    }


if __name__ == "__main__":
    typer.run(main)

"""`python -m benchmarks.habits TASK AGENT...`: how agents play, against the same rivals."""

from typing import Annotated

import numpy as np
import pandas as pd
import typer

import agents
import rummikub_env as rk
from agents.arena.evaluation import Evaluation
from agents.arena.intervals import LEVEL
from agents.arena.ratings import RESAMPLES
from agents.baselines.tactics import JOKER, KINDS, can_stop
from benchmarks.measure import deals_for


def main(
    task: str,
    players: Annotated[list[str], typer.Argument(metavar="AGENT...")],
    opponent: str = "tactician",
    games: int = 1000,
) -> None:
    """Print what each agent does at a table of the opponent, on the reserved deals.

    A play is a turn that lays tiles and does not go out. Intervals are from resampled deals.
    """
    deals, habits = deals_for(games, rk.TASKS[task].rules.players), {}
    for agent in players:
        result = agents.evaluate(agent, opponent, task=task, deals=deals)
        habits[agent] = _estimates(_steps(result), result.games)
    print(pd.concat(habits, axis=1).dropna(how="all").round(2).to_string())


def _estimates(steps: pd.DataFrame, games: int) -> pd.DataFrame:
    """Each habit and its bootstrap interval. Games on one deal are not independent."""
    deals, rng = list(steps.groupby("deal").indices.values()), np.random.default_rng(0)
    resampled = pd.DataFrame(
        _habits(steps.take(np.concatenate([deals[deal] for deal in drawn])), games)
        for drawn in rng.integers(len(deals), size=(RESAMPLES, len(deals)))
    )
    low, high = (resampled.quantile((1 + side * LEVEL) / 2) for side in (-1, 1))
    return pd.DataFrame({"": _habits(steps, games), "low": low, "high": high}, low.index)


def _steps(result: Evaluation) -> pd.DataFrame:
    """The agent's own steps."""
    steps = result.arrays(reserved=True)
    own = steps["by_agent"]
    view = rk.Layout(result.setting.rules).view(steps["observation"][own])
    rack, picks, masks = view.counts("rack"), view.counts("picks"), steps["action_mask"][own]
    return pd.DataFrame(
        {
            "deal": steps["seed"][own],
            "action": steps["action"][own],
            "next_action": np.roll(steps["action"], -1)[own],
            "may_take": masks[:, rk.Action.TAKE_DISCARD : rk.Action.TAKE_TRUMP].any(axis=1),
            "pool": view.pool_size,
            "opened": view.opened[:, 0] > 0,
            "is_free": masks[:, :KINDS].any(axis=1)
            & can_stop(masks)
            & ~picks.any(axis=1)
            & (masks[:, rk.Action.GO_OUT] == 0),
            "rack": rack.sum(axis=1),
            "rack_jokers": rack[:, JOKER],
            "tiles": picks.sum(axis=1),
            "jokers": picks[:, JOKER],
            "playable": masks[:, :KINDS].sum(axis=1),
        }
    )


def _habits(steps: pd.DataFrame, games: int) -> dict[str, float]:
    is_discard = steps.action >= rk.Action.DISCARD
    plays = steps[(steps.action == rk.Action.END_TURN) | (is_discard & (steps.tiles > 0))]
    outs = steps[steps.action.isin([rk.Action.GO_OUT, rk.Action.TAKE_TRUMP])]
    offers, discards = steps[steps.may_take], steps[is_discard]
    openings, later = plays[~plays.opened], plays[plays.opened]
    lays = (free := steps[steps.is_free]).action < KINDS
    return {
        "opens, % of turns in which it is free to": 100 * lays[~free.opened].mean(),
        "median pool at its opening": openings.pool.median(),
        "tiles in its opening": openings.tiles.mean(),
        "plays, % of later turns in which it is free to": 100 * lays[free.opened].mean(),
        "later plays, a game": len(later) / games,
        "median pool at those": later.pool.median(),
        "tiles in one": later.tiles.mean(),
        "playable kinds of tile that one leaves in the rack": later.playable.mean(),
        "jokers in plays, a game": plays.jokers.sum() / games,
        "jokers held to go out with, a game": outs.rack_jokers.sum() / games,
        "goes out, % of games": 100 * len(outs) / games,
        "tiles laid to go out": outs.rack.mean(),
        "takes the discard, % of turns": 100 * (offers.action == rk.Action.TAKE_DISCARD).mean(),
        "discards that are taken, %": 100 * (discards.next_action == rk.Action.TAKE_DISCARD).mean(),
        "takes the trump, % of turns": 100 * (offers.action == rk.Action.TAKE_TRUMP).mean(),
    }


if __name__ == "__main__":
    typer.run(main)

"""Converting results to DataFrames, game records and arrays of training data."""

import copy
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.arena.games import Games
from agents.arena.protocol import win_shares
from agents.base import Agent, act_explained

if TYPE_CHECKING:
    import pandas as pd

ARRAYS_VERSION = 1
MAX_ARRAY_BYTES = 4 * 2**30


def figures_frame(results: Sequence[dict[str, Any]]) -> "pd.DataFrame":
    """One flat row for each result's `to_dict()`."""
    import pandas as pd

    rows = []
    for result in results:
        row = {"agent": result["agent"], "opponents": ", ".join(result["opponents"])}
        row["games"] = result["games"]
        for figure in "win_rate", "mean_score":
            row[figure] = result[figure]
            row[f"{figure}_low"], row[f"{figure}_high"] = result[f"{figure}_ci"]
        rules = rk.Rules.from_dict(result["rules"])
        row |= {"mean_turns": result["mean_turns"], **result["endings"]}
        row |= {"rules": rules.describe(), "players": rules.players}
        setting = ("deals", "seed", "tuning", "protocol", "task", "standard")
        rows.append(row | {key: result[key] for key in setting if key in result})
    return pd.DataFrame(rows)


def record(rules: rk.Rules, seed: int, actions: bytes, seated: Sequence[Agent]) -> rk.Record:
    game = rk.Game(rules, seed=seed)
    # A recurrent agent has to see the game again from the start, to rebuild its memory.
    again = {n: copy.deepcopy(agent) for n, agent in enumerate(seated) if agent.needs_every_turn}
    seating = rk.Seating(again, [range(len(seated))])
    for action in actions:
        seating.action_in(game)
        act_explained(game, again.get(game.player, seated[game.player]), action)
    return game.record(names=[agent.name for agent in seated])


def save_failure(error: rk.AgentError) -> rk.AgentError:
    """Save the game in which an agent failed, and return an error that also says where."""
    if error.record is None:
        return error
    path = Path(tempfile.mkdtemp(prefix="rummikub-")) / "failure.json"
    error.record.save(path)
    return rk.AgentError(f"{error}; deal {error.record.seed}, up to that point, is saved in {path}")


def arrays(
    rules: rk.Rules, games: Games, seats: NDArray[np.int64], with_racks: bool
) -> dict[str, NDArray[Any]]:
    """Replay the games for their observations and masks, which are too large to keep in play."""
    env = rk.BatchEnv(len(games.seeds), rules, auto_reset=False)
    actions = np.frombuffer(b"".join(games.actions), np.uint8).astype(np.int64)
    step = env.reset(seeds=games.seeds)

    def seen(step: rk.Step) -> dict[str, NDArray[Any]]:
        racks = {"racks": env.layout.view(env.state()).counts("racks")} if with_racks else {}
        return {"observation": step.observation, "action_mask": step.action_mask} | racks

    first = seen(step)
    if (size := len(actions) * sum(rows[0].nbytes for rows in first.values())) > MAX_ARRAY_BYTES:
        raise ValueError(
            f"these games make {size / 2**30:.1f} GiB of arrays, and the limit is "
            f"{MAX_ARRAY_BYTES // 2**30}; export fewer deals at a time, with different seeds"
        )
    lengths = np.array([len(game) for game in games.actions])
    starts = np.cumsum(lengths) - lengths
    steps = {key: np.empty((len(actions), *rows.shape[1:]), np.int8) for key, rows in first.items()}
    players = np.empty(len(actions), np.int64)
    for time in range(lengths.max()):
        live = time < lengths
        rows = starts[live] + time
        for key, values in seen(step).items():
            steps[key][rows] = values[live]
        players[rows] = step.player[live]
        step = env.step(actions[np.where(live, starts + time, 0)])
    game = np.repeat(np.arange(len(lengths)), lengths)
    return {
        "version": np.array(ARRAYS_VERSION),
        "rules": np.array(json.dumps(rules.to_dict())),
        **steps,
        "action": actions,
        "game": game,
        "seed": games.seeds[game],
        "seat": players,
        "by_agent": players == seats[game],
        "win": win_shares(games.scores)[game, players],
        "score": games.scores[game, players],
    }

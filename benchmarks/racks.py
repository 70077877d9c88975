"""How like the true racks an agent's beliefs are: python -m benchmarks.racks AGENT TASK."""

from typing import Any

import numpy as np
import typer
from numpy.typing import NDArray

import agents
import rummikub_env as rk
from agents.arena.intervals import score_interval
from agents.base import Masks, Observations
from agents.search.determinization import determinize


def main(agent: str, task: str, deals: int = 250) -> None:
    """Measured at each real choice of its games against itself, on reserved deals."""
    rules = rk.TASKS[task].rules
    policy: Any = agents.load(agent, rules)
    result = agents.evaluate(policy, policy, task=task, deals=deals)
    arrays = result.arrays(racks=True, reserved=True)
    # Against itself both games of a deal are the same, so one will do.
    choices = (arrays["action_mask"].sum(axis=1) > 1) & (arrays["game"] % rules.players == 0)
    games, sizes = [], []
    for game in np.unique(arrays["game"][choices]):
        rows = choices & (arrays["game"] == game)
        columns = (arrays[name][rows] for name in ("observation", "action_mask", "racks"))
        games.append(_of_game(policy, int(game), *columns))
        sizes.append(rows.sum())
    print(f"{task}: {choices.sum():,} choices in {len(games)} games")
    for name in games[0]:
        by_game = np.array([game[name] for game in games])
        # Each choice counts alike. A game's length depends on its racks, so games must not.
        mean = np.average(by_game, weights=sizes)
        low, high = score_interval(mean + (by_game - mean) * sizes / np.mean(sizes), np.inf)
        print(f"  {name}: {mean:.4f} ({low:.4f} to {high:.4f})")


def _of_game(
    policy: Any, seed: int, seen: Observations, masks: Masks, racks: NDArray[Any]
) -> dict[str, float]:
    """Log losses in nats an unseen tile, and by how much the critic prefers sampled racks."""
    rules, view = policy.rules, policy.layout.view(seen)
    held = racks[:, 1 : rules.players].astype(np.int8)
    if rules.discards:
        held -= view.counts("taken")[:, 1 : rules.players]
    places = np.hstack([view.counts("unseen")[:, None] - held.sum(1, keepdims=True), held])
    beliefs = policy.rack_chances(seen, masks)[:, : rules.players]
    shares = places.sum(2, keepdims=True) / places.sum((1, 2), keepdims=True)
    even, believed = (
        -((places * np.log(chances.clip(1e-9))).sum((1, 2)) / places.sum((1, 2))).mean()
        for chances in (shares, beliefs)
    )
    figures = {"log loss, even": even, "log loss, beliefs": believed, "gain": even - believed}
    if not policy.has_critic:
        return figures

    env, rows = rk.BatchEnv(len(seen), rules), np.arange(len(seen))

    def value(states: NDArray[Any]) -> float:
        env.set_states(states)
        return float(policy.state_values(seen, masks, env.state()).mean())

    worlds = {
        "dealt evenly": env.sample_states(seen, seed),
        "search without beliefs": determinize(rules, seen, rows, seed),
        "search": determinize(rules, seen, rows, seed, beliefs),
    }
    true = value(env.sample_states(seen, seed, held))
    return figures | {f"bias, {name}": value(states) - true for name, states in worlds.items()}


if __name__ == "__main__":
    typer.run(main)

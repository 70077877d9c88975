"""How well a `predictor` network places the unseen tiles: python -m benchmarks.racks RUN TASK."""

from pathlib import Path

import numpy as np
import torch
import typer

import agents
import rummikub_env as rk
from agents.arena.intervals import score_interval
from agents.networks import load_agent, make_network, outputs_of


def main(run: Path, task: str, deals: int = 250) -> None:
    """The log loss at each real choice of its games against itself, on reserved deals."""
    rules = rk.TASKS[task].rules
    agent = load_agent(run, rules)
    result = agents.evaluate(agent, agent, task=task, deals=deals)
    arrays = result.arrays(racks=True, reserved=True)
    # Against itself both games of a deal are the same, so one will do.
    choices = (arrays["action_mask"].sum(axis=1) > 1) & (arrays["game"] % rules.players == 0)
    untrained = make_network("predictor", rules).eval()
    networks = {"even sharing": untrained, "predictor": agent.network}
    losses: dict[str, list[float]] = {name: [] for name in networks}
    for game in np.unique(arrays["game"][choices]):
        rows = choices & (arrays["game"] == game)
        masks = arrays["action_mask"][rows]
        features = untrained.features(arrays["observation"][rows], masks)
        columns = {"features": features, "masks": masks, "racks": arrays["racks"][rows]}
        batch = {name: torch.as_tensor(column) for name, column in columns.items()}
        for name, network in networks.items():
            losses[name].append(outputs_of(network, batch).losses["racks"].item())
    games = len(losses["predictor"])
    print(f"{task}: nats an unseen tile, at {choices.sum():,} choices in {games} games")
    gain = np.subtract(losses["even sharing"], losses["predictor"])
    for name, by_game in [*losses.items(), ("gain", gain)]:
        low, high = score_interval(np.array(by_game), np.inf)
        print(f"  {name}: {np.mean(by_game):.4f} ({low:.4f} to {high:.4f})")


if __name__ == "__main__":
    typer.run(main)

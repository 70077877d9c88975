"""Deep Monte Carlo, the method of DouZero (Zha et al. 2021), on a task.

Play whole games with the best action but for a few, and move each action's value towards how its
game ended. The network's logits serve as those values.

python examples/deep_monte_carlo.py
rummikub eval deep_monte_carlo.pt --task duel-v0
"""

from pathlib import Path

import numpy as np
import torch
import typer

import agents
import rummikub_env as rk
from agents.networks import make_network, outputs_of, save_policy
from agents.training import Collector

EPSILON = 0.02


def nearly_best(probabilities: np.ndarray, masks: np.ndarray) -> np.ndarray:
    best = np.eye(masks.shape[1])[probabilities.argmax(axis=1)]
    return (1 - EPSILON) * best + EPSILON * masks / masks.sum(axis=1, keepdims=True)


def main(
    task: str = "duel-v0",
    steps: int = 1_000_000,
    deals: int = 500,
    seed: int = 0,
    out: Path = Path("deep_monte_carlo.pt"),
) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    network = make_network("tiles", rk.TASKS[task].rules)
    optimiser = torch.optim.Adam(network.parameters(), lr=2e-3)
    opponents = {"self": 1, "greedy": 1}
    collector = Collector(
        task, network, opponents, seed=seed, whole_games=True, explore=nearly_best
    )

    while collector.steps < steps:
        decisions = collector.collect()
        optimiser.param_groups[0]["lr"] = 2e-3 * max(0.05, 1 - collector.steps / steps)
        for batch in decisions.minibatches(512, returns=decisions.returns):
            values = outputs_of(network, batch).logits.gather(1, batch["actions"][:, None])[:, 0]
            optimiser.zero_grad()
            (values - batch["returns"]).square().mean().backward()
            optimiser.step()

    save_policy(out, network, task=task, deterministic=True)
    print(f"After {collector.steps:,} decisions:")
    print(agents.evaluate(out, "greedy", task=task, deals=deals))


if __name__ == "__main__":
    typer.run(main)

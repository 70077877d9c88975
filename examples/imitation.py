"""Learn to play like another agent, from the steps of its games.

python examples/imitation.py --teacher tactician
rummikub eval imitation.pt --task duel-v0
"""

from pathlib import Path

import torch
import typer

import agents
import rummikub_env as rk
from agents.networks import make_network, outputs_of, save_policy


def main(
    teacher: str = "tactician",
    task: str = "duel-v0",
    steps: int = 100_000,
    epochs: int = 8,
    deals: int = 500,
    seed: int = 0,
    out: Path = Path("imitation.pt"),
) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    network = make_network("tiles", rk.TASKS[task].rules)
    optimiser = torch.optim.Adam(network.parameters(), lr=3e-3)

    # Tuning deals, so that the reserved ones stay unseen. A deal gives about a hundred choices.
    games = agents.evaluate(teacher, "hoarder", task=task, deals=1 + steps // 100, tuning=True)
    arrays = games.arrays()
    chosen = arrays["by_agent"] & (arrays["action_mask"].sum(axis=1) > 1)
    observations, masks = arrays["observation"][chosen], arrays["action_mask"][chosen]
    data = {
        "features": torch.as_tensor(network.features(observations, masks)),
        "masks": torch.as_tensor(masks),
        "actions": torch.as_tensor(arrays["action"][chosen]),
    }

    for epoch in range(epochs):
        optimiser.param_groups[0]["lr"] = 3e-3 * (1 - epoch / epochs)
        for rows in torch.randperm(len(masks)).split(256):
            batch = {name: column[rows] for name, column in data.items()}
            loss = torch.nn.functional.nll_loss(
                outputs_of(network, batch).log_probs, batch["actions"]
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    save_policy(out, network, task=task, deterministic=True)
    print(f"After {len(masks):,} of {teacher}'s choices:")
    print(agents.evaluate(out, "hoarder", task=task, deals=deals))


if __name__ == "__main__":
    typer.run(main)

"""The PPO update (Schulman et al. 2017), over legal actions only."""

from collections import defaultdict

import numpy as np
import torch
from torch import Tensor, nn

from agents.networks.agent import Diverged, log_probabilities
from agents.training.config import Config
from agents.training.ranks import Ranks
from agents.training.rollout import Rollout


def update(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    rollout: Rollout,
    config: Config,
    progress: float,
    ranks: Ranks,
) -> dict[str, float]:
    """Train on the rollout's closed decisions, and return what to log."""
    learning_rate = _anneal(config.learning_rate, config.final_learning_rate, progress)
    ent_coef = _anneal(config.ent_coef, config.final_ent_coef, progress)
    optimiser.param_groups[0]["lr"] = learning_rate

    advantages = rollout.advantages(config.gae_lambda, config.gae_lambda_within_turn)
    returns = advantages + rollout.columns["values"][: rollout.size]
    columns = rollout.columns | {"advantages": advantages, "returns": returns}
    rows = rollout.closed_rows()

    network.train()
    history: dict[str, list[Tensor]] = defaultdict(list)
    for _ in range(config.update_epochs):
        shuffled = rows[torch.randperm(len(rows)).numpy()]
        for chosen in np.array_split(shuffled, config.num_minibatches):
            batch = {k: torch.from_numpy(v[chosen]).to(ranks.device) for k, v in columns.items()}
            loss, terms = ppo_loss(network, batch, config, ent_coef)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            # Averaging spreads one rank's trouble to all, so that they stop together.
            loss = ranks.average_gradients(network, loss)
            norm = nn.utils.clip_grad_norm_(network.parameters(), config.max_grad_norm)
            if not torch.isfinite(loss + norm):
                raise Diverged("the loss or its gradient is not finite")
            optimiser.step()
            for name, term in (terms | {"grad_norm": norm}).items():
                history[name].append(term.detach())
    network.eval()

    variance = float(returns[rows].var())
    unexplained = float(advantages[rows].var()) / variance if variance else float("nan")
    return {
        "charts/learning_rate": learning_rate,
        "charts/ent_coef": ent_coef,
        "losses/explained_variance": 1 - unexplained,
        **{f"losses/{name}": torch.stack(terms).mean().item() for name, terms in history.items()},
    }


def ppo_loss(
    network: nn.Module, batch: dict[str, Tensor], config: Config, ent_coef: float
) -> tuple[Tensor, dict[str, Tensor]]:
    """The clipped surrogate objective with its value and entropy terms, negated."""
    logits, values = network(batch["features"], batch.get("states"))
    log_probs = log_probabilities(logits, batch["masks"])
    log_ratio = log_probs.gather(1, batch["actions"][:, None])[:, 0] - batch["log_probs"]
    ratio = log_ratio.exp()

    advantages = batch["advantages"]
    if config.norm_adv:
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

    clipped = ratio.clamp(1 - config.clip_coef, 1 + config.clip_coef)
    policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
    value_loss = 0.5 * (values - batch["returns"]).square().mean()
    entropy = -(log_probs.softmax(1) * log_probs).sum(1).mean()

    loss = policy_loss + config.vf_coef * value_loss - ent_coef * entropy
    return loss, {
        "policy_loss": policy_loss,
        "value_loss": value_loss,
        "entropy": entropy,
        "old_approx_kl": -log_ratio.mean(),
        "approx_kl": (ratio - 1 - log_ratio).mean(),
        "clipfrac": (clipped != ratio).float().mean(),
    }


def _anneal(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress

"""PPO (Schulman et al. 2017) over legal actions: collect, advantages, loss, step.

For another method, copy this file. Names are CleanRL's.
"""

from collections import defaultdict

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agents.networks.agent import Diverged
from agents.networks.outputs import outputs_of
from agents.ppo.config import Config
from agents.training.decisions import NONE, Decisions
from agents.training.learner import Learner


class PPO(Learner[Config]):
    config_class = Config

    def make_optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.network.parameters(), eps=1e-5, fused=True)

    def iterate(self, progress: float) -> dict[str, float]:
        config = self.config
        learning_rate = _anneal(config.learning_rate, config.final_learning_rate, progress)
        ent_coef = _anneal(config.ent_coef, config.final_ent_coef, progress)
        self.optimiser.param_groups[0]["lr"] = learning_rate

        decisions = self.collect()
        history: dict[str, list[Tensor]] = defaultdict(list)
        with self.updating(decisions):
            advantages = gae(decisions, config.gae_lambda, config.gae_lambda_within_turn)
            errors = advantages
            if config.value_lambda is not None:
                errors = gae(decisions, config.value_lambda, config.value_lambda)
            returns, rows = errors + decisions.values, decisions.closed
            size, device = len(rows) / config.num_minibatches, self.ranks.device
            for _ in range(config.update_epochs):
                for batch in decisions.minibatches(
                    size, device, advantages=advantages, returns=returns
                ):
                    loss, terms = ppo_loss(self.network, batch, config, ent_coef)
                    terms["grad_norm"] = self._step(loss)
                    for name, term in terms.items():
                        history[name].append(term.detach())

        losses = {f"losses/{name}": torch.stack(history[name]).mean().item() for name in history}
        variance = float(returns[rows].var())
        unexplained = float(errors[rows].var()) / variance if variance else float("nan")
        return {
            **decisions.statistics,
            "charts/learning_rate": learning_rate,
            "charts/ent_coef": ent_coef,
            "losses/explained_variance": 1 - unexplained,
            **losses,
        }

    def _step(self, loss: Tensor) -> Tensor:
        """One step down the gradient, whose norm is returned."""
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        loss = self.ranks.average_gradients(self.network, loss)
        norm = nn.utils.clip_grad_norm_(self.network.parameters(), self.config.max_grad_norm)
        if not torch.isfinite(loss + norm):
            raise Diverged("the loss or its gradient is not finite")
        self.optimiser.step()
        return norm


def gae(decisions: Decisions, between_turns: float, within_turn: float) -> NDArray[np.float32]:
    """Generalised advantage estimates along each seat's chain, with no discount.

    The arguments are lambda for the two kinds of link. Open decisions get zero.
    """
    rewards, values = decisions.rewards.tolist(), decisions.values.tolist()
    turns, successors = decisions.turns.tolist(), decisions.successors.tolist()
    advantages = [0.0] * len(values)
    for row in decisions.closed[::-1].tolist():
        advantages[row] = rewards[row] - values[row]
        if (successor := successors[row]) != NONE:
            trace = within_turn if turns[successor] == turns[row] else between_turns
            advantages[row] += values[successor] + trace * advantages[successor]
    return np.array(advantages, np.float32)


def ppo_loss(
    network: nn.Module, batch: dict[str, Tensor], config: Config, ent_coef: float
) -> tuple[Tensor, dict[str, Tensor]]:
    """The clipped objective with its value and entropy terms, negated, and the network's losses."""
    _, log_probs, values, own_losses, extra_loss = outputs_of(network, batch)
    log_ratio = log_probs.gather(1, batch["actions"][:, None])[:, 0] - batch["log_probs"]
    ratio = log_ratio.exp()

    advantages = batch["advantages"]
    if config.norm_adv:
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

    clipped = ratio.clamp(1 - config.clip_coef, 1 + config.clip_coef)
    policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
    value_loss = 0.5 * (values - batch["returns"]).square().mean()
    entropy = -(log_probs.softmax(1) * log_probs).sum(1).mean()

    loss = policy_loss + config.vf_coef * value_loss - ent_coef * entropy + extra_loss
    return loss, {
        **{f"network/{name}": own for name, own in own_losses.items()},
        "policy_loss": policy_loss,
        "value_loss": value_loss,
        "entropy": entropy,
        "old_approx_kl": -log_ratio.mean(),
        "approx_kl": (ratio - 1 - log_ratio).mean(),
        "clipfrac": (clipped != ratio).float().mean(),
    }


def _anneal(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress

"""PPO (Schulman et al. 2017) over legal actions: collect, advantages, loss, step.

The names are CleanRL's.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from agents.baselines.tactics import KINDS
from agents.networks.outputs import Outputs, outputs_of
from agents.training.config import Amount, Positive, RunConfig, Share
from agents.training.decisions import Decisions
from agents.training.method import Batch, Method, anneal


class PPOConfig(RunConfig):
    ent_coef: Amount = 0.004  # the entropy bonus, at the start of the budget...
    final_ent_coef: Amount = 0.0  # ...and at its end
    stop_coef: Amount = 0.0  # weighs `stop_loss` at the start, and falls to 0 over the budget
    all_seats: bool = False  # returns run along the decisions of all seats, not only the mover's
    gae_lambda: Share = 0.85  # from one turn to the next in the chain
    gae_lambda_within_turn: Share = 0.85  # between the decisions of one turn
    value_lambda: Share | None = None  # for the value's targets, in place of those two
    clip_coef: Positive = 0.2
    vf_coef: Amount = 0.5
    norm_adv: bool = True


class PPO(Method):
    config_class: type[PPOConfig] = PPOConfig
    config: PPOConfig

    @property
    def all_seats(self) -> bool:  # type: ignore[override]
        return self.config.all_seats

    def iterate(self, progress: float) -> dict[str, float]:
        decisions = self.collect()
        for batch in self.minibatches(decisions, **self.targets(decisions)):
            outputs = outputs_of(self.network, batch)
            self.gradient_step(self.loss(outputs, batch, progress))
        return {"charts/ent_coef": self.ent_coef(progress)}

    def ent_coef(self, progress: float) -> float:
        return anneal(self.config.ent_coef, self.config.final_ent_coef, progress)

    def targets(self, decisions: Decisions) -> dict[str, NDArray[np.float32]]:
        """The columns that `loss` needs in its batches."""
        config, rows = self.config, decisions.closed
        errors = advantages = gae(decisions, config.gae_lambda, config.gae_lambda_within_turn)
        if config.value_lambda is not None:
            errors = gae(decisions, config.value_lambda, config.value_lambda)
        returns = errors + decisions.values
        if variance := returns[rows].var():
            self.log(explained_variance=1 - errors[rows].var() / variance)
        if self.all_seats:
            advantages = advantages[np.arange(len(advantages)), decisions.seats]
            returns = np.take_along_axis(returns, decisions.inputs["seat_order"], 1)
        return {"advantages": advantages, "returns": returns}

    def loss(self, outputs: Outputs, batch: Batch, progress: float) -> Tensor:
        """The clipped objective with its value and entropy terms, and the network's own losses."""
        config, log_probs = self.config, outputs.log_probs
        log_ratio = log_probs.gather(1, batch["actions"][:, None])[:, 0] - batch["log_probs"]
        ratio = log_ratio.exp()

        advantages = batch["advantages"]
        if config.norm_adv:
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

        clipped = ratio.clamp(1 - config.clip_coef, 1 + config.clip_coef)
        policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
        values, returns = outputs.seat_values, batch["returns"].view(len(ratio), -1)
        seats = min(values.shape[1], returns.shape[1])  # either may be the mover's alone
        value_loss = 0.5 * (values[:, :seats] - returns[:, :seats]).square().mean()
        entropy = -(log_probs.softmax(1) * log_probs).sum(1).mean()
        ent_coef = self.ent_coef(progress)

        self.log(
            policy_loss=policy_loss,
            value_loss=value_loss,
            entropy=entropy,
            old_approx_kl=-log_ratio.mean(),
            approx_kl=(ratio - 1 - log_ratio).mean(),
            clipfrac=(clipped != ratio).float().mean(),
            **{f"losses/network/{name}": loss for name, loss in outputs.losses.items()},
        )
        loss = policy_loss + config.vf_coef * value_loss - ent_coef * entropy + outputs.extra_loss
        if config.stop_coef:
            loss += config.stop_coef * (1 - progress) * stop_loss(log_probs, batch["masks"])
        return loss


def stop_loss(log_probs: Tensor, masks: Tensor) -> Tensor:
    """The negative log-probability of picking no more tiles, where that is legal.

    Laying tiles pays at once, and holding them only later. An entropy bonus cannot keep the second
    alive until then, since its gradient vanishes with the probability.
    """
    can_stop = masks[:, KINDS:].any(1)
    return -(log_probs[:, KINDS:].logsumexp(1) * can_stop).mean()


def gae(decisions: Decisions, between_turns: float, within_turn: float) -> NDArray[np.float32]:
    """Generalised advantage estimates along each chain of decisions, with no discount.

    The arguments are lambda for the two kinds of step. Open decisions get zero.
    """
    values, turns = decisions.values.astype(np.float64), decisions.turns
    advantages = np.zeros_like(values)
    for rows, linked in decisions.backwards():
        later = decisions.successors[linked]
        trace = np.where(turns[later] == turns[linked], within_turn, between_turns)
        advantages[rows] = decisions.rewards[rows] - values[rows]
        advantages[linked] += values[later] + (trace * advantages[later].T).T
    return advantages.astype(np.float32)

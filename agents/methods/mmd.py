"""Magnetic mirror descent (Sokota et al. 2023), with a moving magnet.

It adds two KL divergences to PPO's loss. One keeps each update near the policy that collected the
batch. The other pulls the policy towards a magnet, which damps the cycles of self-play. The magnet
is an exponential moving average of the weights, so that the pull does not bias the final policy.
"""

import copy
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agents.methods.ppo import PPO, PPOConfig
from agents.networks.memory import playing
from agents.networks.outputs import Outputs, outputs_of
from agents.training.config import Amount, Share
from agents.training.decisions import Decisions
from agents.training.method import Batch, anneal


class MMDConfig(PPOConfig):
    method: str = "mmd"
    magnet_coef: Amount = 0.05  # the pull towards the magnet, at the start of the budget...
    final_magnet_coef: Amount = 0.01  # ...and at its end
    magnet_rate: Share = 0.05  # how far the magnet moves towards the policy after each update
    kl_coef: Amount = 0.05  # the pull towards the policy that collected the batch


class MMD(PPO):
    config_class = MMDConfig
    config: MMDConfig

    def setup(self) -> None:
        self.magnet = copy.deepcopy(self.network).requires_grad_(False)

    def iterate(self, progress: float) -> dict[str, float]:
        scalars = super().iterate(progress)
        for own, followed in zip(self.magnet.parameters(), self.network.parameters(), strict=True):
            own.lerp_(followed.detach(), self.config.magnet_rate)
        return scalars

    def targets(self, decisions: Decisions) -> dict[str, NDArray[np.float32]]:
        return super().targets(decisions) | {
            "old_policy": self._log_probs(self.network, decisions),
            "magnet_policy": self._log_probs(self.magnet, decisions),
        }

    def loss(self, outputs: Outputs, batch: Batch, progress: float) -> Tensor:
        config = self.config
        old_kl = kl_divergence(outputs.log_probs, batch["old_policy"])
        magnet_kl = kl_divergence(outputs.log_probs, batch["magnet_policy"])
        magnet_coef = anneal(config.magnet_coef, config.final_magnet_coef, progress)
        self.log(old_kl=old_kl, magnet_kl=magnet_kl)
        pulls = config.kl_coef * old_kl + magnet_coef * magnet_kl
        return super().loss(outputs, batch, progress) + pulls

    def state_dict(self) -> dict[str, Any]:
        return {"magnet": self.magnet.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.magnet.load_state_dict(state["magnet"])

    def _log_probs(self, network: nn.Module, decisions: Decisions) -> NDArray[np.float32]:
        """Of every action, for every row. In parts, to need no more memory than a minibatch."""
        parts = np.array_split(np.arange(len(decisions.actions)), self.config.num_minibatches)
        # Without the hidden tiles, the network skips its critic and its own losses.
        seen = {k: v for k, v in decisions.inputs.items() if k not in ("states", "racks")}
        decisions = replace(decisions, inputs=seen)
        with playing(network):
            batches = (decisions.tensors(rows, self.device) for rows in parts)
            log_probs = torch.cat([outputs_of(network, batch).log_probs for batch in batches])
        return log_probs.cpu().numpy()


def kl_divergence(log_p: Tensor, log_q: Tensor) -> Tensor:
    """The mean KL(p || q) of the rows. An illegal action adds nothing, since p is zero there."""
    return (log_p.exp() * (log_p - log_q)).sum(1).mean()

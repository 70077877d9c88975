"""A plain multi-layer perceptron on the raw observation: the example to copy for a new network."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agents.networks.state_critic import StateCritic
from rummikub_env import Layout, Rules


class MLP(nn.Module):
    """`layers` hidden layers of `width` units, shared by the policy and the value."""

    scale: Tensor

    def __init__(
        self, rules: Rules, width: int = 128, layers: int = 2, critic_sees_state: bool = False
    ) -> None:
        super().__init__()
        if not (0 < width <= 16_384 and 0 < layers <= 256 and layers * width**2 <= 2**29):
            raise ValueError("width goes from 1 to 16,384, layers to 256, and weights to 2**29")
        high = np.concatenate([Layout(rules).high, np.ones(rules.num_actions)])
        self.register_buffer("scale", _scale(high))
        self.trunk = _stack(len(high), width, layers)
        self.actor = _linear(width, rules.num_actions, gain=0.01)
        self.critic = _linear(width, 1, gain=1.0)
        self.state_critic = StateCritic(rules, width) if critic_sees_state else None

    def features(
        self, observations: NDArray[np.int8], action_masks: NDArray[np.int8]
    ) -> NDArray[np.int8]:
        """The network's input, computed once for each decision and without gradients."""
        return np.concatenate([observations, action_masks], axis=1)

    def forward(self, features: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits, not yet masked, and the value. `state` may inform the value alone."""
        hidden = self.trunk(features * self.scale)
        value = self.critic(hidden).squeeze(1)
        if state is not None and self.state_critic is not None:
            value = value + self.state_critic(state)
        return self.actor(hidden), value


def _scale(high: NDArray[np.generic]) -> Tensor:
    """Factors that bring wide counts down towards the size of the tile planes."""
    return torch.tensor(high, dtype=torch.float32).clamp(min=1).rsqrt()


def _stack(inputs: int, width: int, layers: int) -> nn.Sequential:
    stack = nn.Sequential()
    for size in [inputs] + [width] * (layers - 1):
        stack.extend([_linear(size, width, gain=2**0.5), nn.ReLU()])
    return stack


def _linear(inputs: int, outputs: int, gain: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer

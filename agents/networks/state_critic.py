"""A correction to the value from the whole state, for training only."""

import torch
from torch import Tensor, nn

from rummikub_env import Layout, Rules

BLIND_SHARE = 0.1  # of training rows, valued without the state so that the value works in play too


class StateCritic(nn.Module):
    scale: Tensor

    def __init__(self, rules: Rules, width: int) -> None:
        super().__init__()
        layout = Layout(rules)
        self.register_buffer("scale", torch.tensor(layout.state_high).float().rsqrt())
        self.layers = nn.Sequential(
            nn.Linear(layout.state_size, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def forward(self, state: Tensor) -> Tensor:
        return sometimes_blind(self.layers(state * self.scale)[:, 0], self.training)


def sometimes_blind(correction: Tensor, training: bool) -> Tensor:
    return correction * (torch.rand_like(correction) >= BLIND_SHARE) if training else correction

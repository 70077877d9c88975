"""`tiles` with a memory of its seat's earlier turns: the example to copy for one of your own."""

from torch import Tensor, nn

import rummikub_env as rk
from agents.networks.tiles import TileScorer


class RecurrentNetwork(TileScorer):
    """A GRU of `memory` units reads each turn's raw observation, and the trunk reads the GRU."""

    def __init__(
        self,
        rules: rk.Rules,
        width: int = 64,
        channels: int = 32,
        memory: int = 32,
        critic_sees_state: bool = False,
    ) -> None:
        if not 0 < memory <= 4096:
            raise ValueError("memory goes from 1 to 4,096")
        super().__init__(rules, width, channels, critic_sees_state)
        self.memory_size = memory
        self.glance = nn.Sequential(nn.Linear(rk.Layout(rules).size, memory), nn.LayerNorm(memory))
        self.cell = nn.GRUCell(memory, memory)
        _, keeping, _ = self.cell.bias_hh.data.chunk(3)
        keeping += 1.5  # it starts by keeping four fifths of its state a turn, and not half
        self.recollect = nn.Linear(memory, width, bias=False)

    def remember(self, observations: Tensor, memory: Tensor) -> Tensor:
        """The state after one more observation. It is zero before a game's first."""
        later: Tensor = self.cell(self.glance(observations.float().log1p()), memory)
        return later

    def forward(  # type: ignore[override]
        self, features: Tensor, state: Tensor | None, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        logits, values, _ = self.decide(features, state, self.recollect(memory))
        return logits, values

"""One small scorer, shared by all tiles and steered by the position."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import rummikub_env as rk
from agents.baselines.tactics import KINDS
from agents.networks.rival_critic import RivalCritic

_ONE = 16  # in `Analyst.facts`


class TileScorer(nn.Module):
    """Every tile's facts pass through the same layer, so what is learned of one holds for all.

    A trunk reads the position's totals. It gives the value, the logits of the actions that name no
    tile, and the weights by which tiles are scored just now.
    """

    features_version = 2

    def __init__(
        self, rules: rk.Rules, width: int = 64, channels: int = 32, critic_sees_state: bool = False
    ) -> None:
        super().__init__()
        if not (0 < width <= 16_384 and 0 < channels <= 4096):
            raise ValueError("width goes from 1 to 16,384, and channels to 4,096")
        self.analyst = rk.Analyst(rules)
        facts: Any = self.analyst.FACTS
        self.tile: Any = facts["tiles"].base
        self.uses = 2 if rules.discards else 1  # to pick a tile, and to discard it
        self.others = min(rules.num_actions, rk.Action.DISCARD) - KINDS

        self.embed = nn.Linear(self.tile.itemsize, channels)
        self.read = nn.Linear(facts.itemsize - facts["tiles"].itemsize, width)
        self.think = nn.Linear(width, width)
        self.scorer = nn.Linear(width, self.uses * channels)
        self.heads = nn.Linear(width, 1 + self.others + self.uses)
        self.critic = RivalCritic(rules, width) if critic_sees_state else None
        with torch.no_grad():
            self.heads.weight *= 0.1

    def features(
        self, observations: NDArray[np.int8], action_masks: NDArray[np.int8]
    ) -> NDArray[np.int8]:
        return self.analyst.facts(observations, action_masks)[:, None].view(np.int8)

    def state_features(
        self, states: NDArray[np.int8], action_masks: NDArray[np.int8]
    ) -> NDArray[np.int8]:
        return self.critic.features(states, action_masks) if self.critic else states

    def forward(self, features: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        logits, values, _ = self.decide(features, state)
        return logits, values

    def decide(
        self, features: Tensor, state: Tensor | None, more: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Logits, values and the trunk's output. `more` is added to the trunk's first layer."""
        tiles, totals = self.split(features)
        hidden = _reading(self.read, totals)
        hidden = self.think((hidden if more is None else hidden + more).relu_()).relu_()
        value, others, leanings = self.heads(hidden).split([1, self.others, self.uses], 1)
        # However many tiles there are to choose from, their share starts out the same.
        choices = torch.stack([self.fact(tiles, n) for n in ("playable", "named")[: self.uses]], 1)
        leanings = leanings - choices.sum(2, dtype=torch.int16).div(_ONE).clamp_(min=1).log_()
        picks, *discards = (self._scores(tiles, hidden) + leanings[:, :, None]).unbind(1)
        value = value[:, 0]
        if state is not None and self.critic is not None:
            value = value + self.critic(state, hidden)
        return torch.cat([picks, others, *discards], 1), value, hidden

    def split(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The tiles' facts as `[n, 53, facts]`, and the position's."""
        tiles, totals = features.tensor_split([KINDS * self.tile.itemsize], 1)
        return tiles.view(len(tiles), KINDS, self.tile.itemsize), totals

    def fact(self, tiles: Tensor, name: str) -> Tensor:
        return tiles[:, :, int(self.tile.fields[name][1])]

    def _scores(self, tiles: Tensor, hidden: Tensor) -> Tensor:
        """`[n, uses, 53]`. Only tiles that an action names are embedded, which is much faster."""
        rows, kinds = self.fact(tiles, "named").nonzero(as_tuple=True)
        places = kinds.add(rows, alpha=KINDS)
        embedded = _reading(self.embed, tiles.flatten(0, 1).index_select(0, places)).relu_()
        weights = self.scorer(hidden).index_select(0, rows).unflatten(1, (self.uses, -1))
        scores: Tensor = (weights * embedded[:, None]).sum(2)
        by_tile = scores.new_zeros(len(tiles) * KINDS, self.uses).index_copy(0, places, scores)
        return by_tile.view(len(tiles), KINDS, self.uses).transpose(1, 2)


def _reading(layer: nn.Linear, facts: Tensor) -> Tensor:
    """The layer on facts in their units. Its weights are fewer to scale than they are."""
    return nn.functional.linear(facts.float(), layer.weight / _ONE, layer.bias)

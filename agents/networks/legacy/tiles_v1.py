"""One small scorer, shared by all tiles and steered by the position."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import rummikub_env as rk
from agents.baselines.tactics import JOKER, KINDS, VALUES
from agents.networks.legacy.features_v1 import PARTS, VERSION, Features
from agents.networks.state_critic import StateCritic


class TileNetwork(nn.Module):
    """Every tile's facts pass through the same layer, so what is learned of one holds for all.

    A trunk reads the position's totals and a summary of the rack's tiles. It gives the value, the
    logits of the actions that name no tile, and the weights by which tiles are scored just now.
    Whether to pick at all has one logit of its own, however many tiles are playable.
    """

    identity: Tensor
    features_version = VERSION

    def __init__(
        self, rules: rk.Rules, width: int = 128, channels: int = 24, critic_sees_state: bool = False
    ) -> None:
        super().__init__()
        if not (0 < width <= 16_384 and 0 < channels <= 4096):
            raise ValueError("width goes from 1 to 16,384, and channels to 4,096")
        self.describe = Features(rules)
        self.discards = rules.discards
        tiles = np.arange(KINDS)
        is_joker, is_edge = tiles == JOKER, np.isin(VALUES, (1, 13))
        identity = np.stack([np.minimum(VALUES, 14) / 4 - 1.75, is_joker, is_edge], axis=1)
        self.register_buffer("identity", torch.tensor(identity, dtype=torch.float32), False)

        self.embed = nn.Linear(self.describe.tile_facts + identity.shape[1], channels)
        self.trunk = nn.Sequential(
            nn.Linear(self.describe.totals + channels, width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.ReLU(),
        )
        self.pick_scorer = nn.Linear(width, channels)
        self.discard_scorer = nn.Linear(width, channels) if rules.discards else None
        self.kinds = nn.Linear(width, 2 + min(rules.num_actions, rk.Action.DISCARD) - KINDS)
        self.critic = nn.Linear(width, 1)
        self.state_critic = StateCritic(rules, width) if critic_sees_state else None
        with torch.no_grad():
            self.kinds.weight *= 0.1

    def features(
        self, observations: NDArray[np.int8], action_masks: NDArray[np.int8]
    ) -> NDArray[np.int8]:
        return self.describe(observations, action_masks)

    def forward(self, features: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        names = self.describe.fact_names
        facts, totals = features.tensor_split([len(names) * KINDS], 1)
        facts = facts.reshape(len(facts), KINDS, len(names))
        playable, held = facts[:, :, names.index("playable")], facts[:, :, names.index("spare")]
        # Only tiles that an action can name are embedded, which is most of the network's speed.
        rows, tiles = (held if self.discards else playable).nonzero(as_tuple=True)
        inputs = torch.cat([facts[rows, tiles].float(), self.identity.index_select(0, tiles)], 1)
        embedded = self.embed(inputs).relu_()
        summary = embedded.new_zeros(len(facts), embedded.shape[1]).index_add(0, rows, embedded)
        hidden = self.trunk(torch.cat([totals / PARTS, summary / 16], 1))

        def shares(scorer: nn.Linear, allowed: Tensor) -> Tensor:
            """Log-probabilities among the allowed tiles."""
            scores: Tensor = (scorer(hidden).index_select(0, rows) * embedded).sum(1)
            by_tile = scores.new_zeros(allowed.shape).index_put((rows, tiles), scores)
            return by_tile.masked_fill(allowed == 0, -1e4).log_softmax(1)

        pick, discard, others = self.kinds(hidden).tensor_split([1, 2], 1)
        logits = [pick + shares(self.pick_scorer, playable), others]
        if self.discard_scorer is not None:
            logits.append(discard + shares(self.discard_scorer, held))
        value = self.critic(hidden)[:, 0]
        if state is not None and self.state_critic is not None:
            value = value + self.state_critic(state)
        return torch.cat(logits, 1), value

"""A policy on the grid, with a value and beliefs about the racks, and a critic of the same kind."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

import rummikub_env as rk
from agents.base import Masks, Observations
from agents.baselines.tactics import JOKER, KINDS
from agents.networks.grid.inputs import (
    CHOICES,
    GRID_ORDER,
    ONE,
    PLAYERS,
    ROOM,
    SEATS,
    SIZES,
    Bytes,
    Inputs,
)
from agents.networks.grid.trunk import Trunk
from agents.networks.precision import COMPUTE_TYPE
from rummikub_env.support.checks import require_known

_BELIEF_SHARE = 4  # A game's decisions are much alike, so one in four trains the beliefs.
# Without the solver, the network has to find the melds itself, which takes a larger one.
_CHANNELS_AND_BLOCKS = {"facts": (16, 2), "raw": (32, 3)}
# Random picks from a large rack seldom make a play before half of it is picked, so a learner could
# not find out that short plays are better. A new network prefers the picks that complete a play.
_FIRST_LOGITS = {"fits": 3.0, "picked_partners": 4.0}
_FIRST_COST = -2.0  # It also starts out keeping the tiles that its winning hands need.


class SideOutputs(NamedTuple):
    features: Tensor
    own_values: Tensor
    critics_values: Tensor | None
    beliefs: Tensor
    position: Tensor


class GridNetwork(nn.Module):
    """No weight knows a colour. `inputs` is "raw", or "facts" to add those of the solver.

    It values every seat, from the mover on. With `critic_sees_state`, a second trunk that also
    reads the hidden tiles does that in training, and the policy's own value learns from it.
    With `reads_rules`, one set of weights can learn several games.
    """

    by_action: Tensor

    def __init__(
        self,
        rules: rk.Rules,
        inputs: str = "facts",
        channels: int | None = None,
        width: int = 64,
        blocks: int | None = None,
        critic_sees_state: bool = False,
        reads_rules: bool = False,
    ) -> None:
        super().__init__()
        require_known("inputs", [inputs], _CHANNELS_AND_BLOCKS)
        usual = _CHANNELS_AND_BLOCKS[inputs]
        channels = usual[0] if channels is None else channels
        blocks = usual[1] if blocks is None else blocks
        if not (0 < width <= 2048 and 0 < channels <= 1024 and 0 < blocks <= 32):
            raise ValueError("width goes from 1 to 2,048, channels to 1,024, and blocks to 32")
        self.inputs = given = Inputs(rules, inputs == "facts", reads_rules)
        self.uses = 2 if rules.discards else 1  # to pick a tile, and to discard it
        others = min(rules.num_actions, rk.Action.DISCARD) - KINDS
        self.head_sizes = [SEATS, others, self.uses, self.uses]
        self.loss_coefs = {"value": 0.25, "racks": 0.5}
        self.register_buffer("by_action", torch.tensor(GRID_ORDER.argsort()), persistent=False)

        self.trunk = Trunk(len(given.planes), given.vector, channels, width, blocks)
        self.tile_head = _head(channels, self.uses + SEATS - 1, bias=False)
        self.head = _head(width, sum(self.head_sizes))
        self.shortcut = nn.Parameter(torch.zeros(self.uses, len(given.planes)))
        self.shortcut.data[0] += torch.tensor([_FIRST_LOGITS.get(n, 0) / 2 for n in given.planes])
        if "cost" in given.planes:
            self.shortcut.data[1, given.planes.index("cost")] = _FIRST_COST
        self.critic = None
        if critic_sees_state:
            planes = len(given.planes) + len(given.hidden_planes)
            self.critic = Trunk(planes, given.vector + given.hidden_vector, channels, width, blocks)
            self.critic_head = _head(width, SEATS)
        self.joker_beliefs = _head(width, SEATS - 1)

    def features(self, observations: Observations, action_masks: Masks) -> Bytes:
        return self.inputs.seen(observations, action_masks)

    def state_features(self, states: Bytes, action_masks: Masks) -> Bytes:
        return self.inputs.hidden(states, action_masks)

    def forward(
        self, features: Tensor, state: Tensor | None = None
    ) -> tuple[Tensor, Tensor, SideOutputs]:
        count, sizes = len(features), features[:, -SIZES:]
        seen = _split(features[:, :-SIZES], len(self.inputs.planes))
        planes, vector = _joined(seen)
        tiles, position = self.trunk(planes, vector)
        values, others, jokers, leanings = self.head(position[:count]).split(self.head_sizes, 1)
        # These two have a larger scale, which is to say a higher learning rate.
        scores, beliefs = _by_tile(4 * self.tile_head.weight, tiles).tensor_split([self.uses])
        scores = scores + _by_tile(2 * self.shortcut / int(ONE), planes)
        scores = torch.cat([scores[:, self.by_action, :count].float(), jokers.T[:, None]], 1).mT
        # However many tiles there are to choose from, their share starts out the same.
        choices = sizes[:, CHOICES][:, : self.uses].float().clamp(min=1)
        picks, *discards = scores + (leanings - choices.log()).T[:, :, None]
        logits = torch.cat([picks, others, *discards], 1)

        own, critics = _zero_sum(values, players := sizes[:, PLAYERS, None]), None
        if state is not None and self.critic is not None:
            _, whole = self.critic(*_joined(seen, _split(state, len(self.inputs.hidden_planes))))
            critics = _zero_sum(self.critic_head(whole[:count]), players)
        side = SideOutputs(features, own, critics, beliefs, position)
        return logits, own if critics is None else critics, side

    def losses(self, outputs: SideOutputs, racks: Tensor) -> dict[str, Tensor]:
        """The log loss of where each unseen tile is, and the value's distance from the critic's."""
        count = -(-len(racks) // _BELIEF_SHARE) if self.training else len(racks)
        features, held = outputs.features[:count], racks[:count, 1:]
        if "taken 1" in self.inputs.planes:  # Discards that a rival took are no longer unseen.
            held = held - self._planes(features, "taken 1", "taken 2", "taken 3")
        unseen = self._planes(features, "unseen > 0", "unseen > 1").sum(1, keepdim=True)
        counts = torch.cat([unseen - held.sum(1, keepdim=True), held], 1)
        places = self._places(outputs, count)
        losses = {"racks": -(counts * places).sum() / counts.sum().clamp(min=1)}
        if outputs.critics_values is not None:
            losses["value"] = (outputs.own_values - outputs.critics_values.detach()).square().mean()
        return losses

    def rack_chances(self, features: Tensor) -> Tensor:
        seats = int(features[:, -SIZES:][:, PLAYERS].max()) if len(features) else 2
        return self._places(self(features)[2], len(features))[:, :seats].exp()

    def _places(self, outputs: SideOutputs, count: int) -> Tensor:
        """`[count, 4, 53]` log-chances for the pool and each rival: an even sharing, corrected."""
        tiles = outputs.beliefs[:, self.by_action, :count].float().permute(2, 0, 1)
        corrections = torch.cat([tiles, self.joker_beliefs(outputs.position[:count])[..., None]], 2)
        room = outputs.features[:count, -SIZES:][:, ROOM, None].float().clamp(min=1e-9).log()
        return (room + pad(corrections, (0, 0, 1, 0))).log_softmax(1)

    def _planes(self, features: Tensor, *names: str) -> Tensor:
        """`[n, names, 53]` counts, in the order of the actions."""
        planes = self.inputs.planes
        tiles = np.append(GRID_ORDER.argsort(), JOKER) * len(planes)
        columns = torch.as_tensor(np.add.outer([*map(planes.index, names)], tiles))
        return features[:, columns] // int(ONE)


def _head(inputs: int, outputs: int, bias: bool = True) -> nn.Linear:
    head = nn.Linear(inputs, outputs, bias)
    for weights in head.parameters():
        weights.data *= 0.1
    return head


def _by_tile(weights: Tensor, grid: Tensor) -> Tensor:
    """A linear map of each tile, as `[outputs, 52, n]`."""
    return torch.unflatten(weights.to(grid.dtype) @ grid.flatten(0, 2).T, 1, (JOKER, -1))


def _split(rows: Tensor, planes: int) -> tuple[Tensor, Tensor]:
    """The grid's planes `[13, 4, n, planes]` and the vector, with bytes moved eight at a time."""
    # In bfloat16, PyTorch generates code for each new shape, so batches come in few sizes.
    multiple = 32 if COMPUTE_TYPE.get() == torch.bfloat16 else 1
    rows = pad(rows, (0, 0, 0, -len(rows) % multiple if len(rows) else 1)).view(torch.int64)
    tiles, vector = rows.tensor_split([JOKER * planes // 8], 1)
    return tiles.view(len(rows), 13, 4, -1).permute(1, 2, 0, 3), vector


def _joined(*parts: tuple[Tensor, Tensor]) -> list[Tensor]:
    joined = (torch.cat(each, -1).contiguous() for each in zip(*parts, strict=True))
    return [each.view(torch.int8).to(COMPUTE_TYPE.get()) for each in joined]


def _zero_sum(values: Tensor, players: Tensor) -> Tensor:
    seated = torch.arange(SEATS, device=players.device) < players
    return (values - (values * seated).sum(1, keepdim=True) / players) * seated

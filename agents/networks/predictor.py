"""`tiles` that also learns where the unseen tiles are: the example of an extra loss."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import rummikub_env as rk
from agents.baselines.tactics import COLOUR, KINDS, NUMBER
from agents.networks.tiles import TileScorer

_RIVALS = slice(1, None)
_PLANES, _TOTALS, _CHANNELS = 8, 7, 16
#: A game's decisions are much alike, and placing 53 tiles costs more than choosing a move.
_TRAINED_EVERY = 4
#: Which tiles each tile is: itself, of its number, next to it in its colour, or two away.
_RELATIONS = np.array(
    [
        np.eye(KINDS),
        (NUMBER[:, None] == NUMBER) & (COLOUR[:, None] != COLOUR),
        *((COLOUR[:, None] == COLOUR) & (abs(NUMBER[:, None] - NUMBER) == gap) for gap in (1, 2)),
    ],
    np.float32,
)


class RackPredictor(TileScorer):
    """Corrects an even sharing of the unseen tiles, by each tile's surroundings and by the trunk.

    `rack_coef` weighs the log loss of that beside the method's own loss.
    """

    relations: Tensor

    def __init__(
        self,
        rules: rk.Rules,
        width: int = 64,
        channels: int = 32,
        rack_coef: float = 1.0,
        critic_sees_state: bool = False,
    ) -> None:
        super().__init__(rules, width, channels, critic_sees_state)
        self.layout, self.limit = rk.Layout(rules), rules.limit_in_force or np.inf
        self.loss_coefs = {"racks": float(rack_coef)}
        self.register_buffer("relations", torch.tensor(_RELATIONS), persistent=False)
        self.identity = nn.Parameter(torch.zeros(NUMBER.max() + 1, _CHANNELS))
        self.surroundings = nn.Linear(_PLANES * len(_RELATIONS), _CHANNELS)
        self.rival = nn.Linear(_TOTALS, _CHANNELS)
        self.rack_scorer = nn.Linear(width, _CHANNELS)
        for weights in self.rack_scorer.parameters():
            nn.init.zeros_(weights)  # so that it starts as the even sharing

    def features(
        self, observations: NDArray[np.int8], action_masks: NDArray[np.int8]
    ) -> NDArray[np.int8]:
        return np.concatenate([super().features(observations, action_masks), observations], axis=1)

    def forward(  # type: ignore[override]
        self, features: Tensor, state: Tensor | None = None
    ) -> tuple[Tensor, Tensor, tuple[Tensor, ...]]:
        """The third output goes to `losses`."""
        facts, observations = features.tensor_split([-self.layout.size], 1)
        logits, values, hidden = self.decide(facts, state)
        return logits, values, (observations, self.split(facts)[0], hidden)

    def losses(self, outputs: tuple[Tensor, ...], racks: Tensor) -> dict[str, Tensor]:
        """The log loss for each unseen tile, of the rack or pool that it is in."""
        rows = slice(None, None, _TRAINED_EVERY if self.training else 1)
        observations, tiles, hidden, racks = (part[rows] for part in (*outputs, racks))
        places = self._places(observations, tiles, hidden)
        seats = places.shape[1]
        held = racks[:, 1:seats] - self._field(observations, "taken", seats)[:, _RIVALS]
        unseen = self._field(observations, "unseen")
        counts = torch.cat([unseen - held.sum(1, keepdim=True), held], 1)
        return {"racks": -(counts * places).sum() / counts.sum()}

    def rack_chances(self, features: Tensor) -> Tensor:
        """`[n, places, 53]`: the chance that an unseen copy is in the pool, or with each rival."""
        return self._places(*self(features)[2]).exp()

    def _places(self, observations: Tensor, tiles: Tensor, hidden: Tensor) -> Tensor:
        seats = int(self._field(observations, "seated").sum(1).max())
        laid, taken = (
            self._field(observations, name, seats)[:, _RIVALS] for name in ("laid", "taken")
        )
        shared = [self._field(observations, name) for name in ("unseen", "table", "rack", "dead")]
        shared += [
            self.fact(tiles, name)[:, None].sign().float() for name in ("fits", "comes_free")
        ]
        planes = torch.stack([laid, taken, *(plane.expand_as(laid) for plane in shared)], 2)
        around = torch.einsum("nrpt,kut->nrupk", planes, self.relations).flatten(3) / 2

        size, *deeds = (
            self._field(observations, name)[:, 1:seats]
            for name in ("rack_size", "opened", "last_laid", "last_drawn", "drawn")
        )
        opened, last_laid, last_drawn, drawn = deeds
        pool = self._field(observations, "pool_size")
        totals = size / 8, size > self.limit, opened, last_laid > 0, last_drawn, drawn / 16
        rival = self.rival(torch.stack([*totals, pool.expand_as(size) / 32], 2))
        embedded = (self.surroundings(around) + self.identity[NUMBER] + rival[:, :, None]).relu()
        corrections = torch.einsum("nrtc,nc->nrt", embedded, self.rack_scorer(hidden))

        room = torch.cat([pool, size - taken.sum(2)], 1).clamp(min=1e-9).log()[:, :, None]
        return (room + nn.functional.pad(corrections, (0, 0, 1, 0))).log_softmax(1)

    def _field(self, observations: Tensor, name: str, seats: int = 1) -> Tensor:
        """As floats, with tiles as `[n, seats, 53]`. A game without discards has none taken."""
        if name not in self.layout.slices:
            return torch.zeros(len(observations), seats, KINDS, device=observations.device)
        field = observations[:, self.layout.slices[name]].float()
        return field if field.shape[1] < KINDS else field.view(len(field), -1, KINDS)[:, :seats]

"""One network for a spread of rules and seats, as a method in one file.

python train.py method=examples/spread.py:Spread network_options.reads_rules=true \\
    "other_games=[{rules: modern}, {players: [3, 4]}]"
"""

from typing import Any

import torch
from pydantic import JsonValue
from torch import Tensor
from torch.nn.functional import pad

from agents.methods import PPO, PPOConfig
from agents.networks import outputs_of


class SpreadConfig(PPOConfig):
    other_games: list[dict[str, JsonValue]] = []  # noqa: RUF012 (each as the keys that differ)


class Spread(PPO):
    """Every minibatch has an equal part from each game, so no game's update undoes another's."""

    config_class = SpreadConfig
    config: SpreadConfig

    def setup(self) -> None:
        if self.config.opponents.get("pool"):
            raise ValueError("opponents: a checkpoint holds only one game's pool")
        self.others = []
        for number, changes in enumerate(self.config.other_games, 1):
            settings = self.config.model_dump() | {"seed": self.config.seed + number} | changes
            other = PPO(SpreadConfig.of(settings), self.ranks, updates=self.updates)
            if other.rules.discards != self.rules.discards:
                raise ValueError("other_games: all must have discards, or none")
            # Its network makes the features of its own rules, and has the very same weights.
            other.network.load_state_dict(self.network.state_dict(keep_vars=True), assign=True)
            other.collector.watch = self.watch
            self.others.append(other.collector)

    def iterate(self, progress: float) -> dict[str, float]:
        parts = []
        for collector in *self.others, self.collector:
            self.collector = collector
            decisions = self.collect()
            parts.append(self.minibatches(decisions, **self.targets(decisions)))
        for batches in zip(*parts, strict=True):
            batch = {name: _joined([each[name] for each in batches]) for name in batches[0]}
            self.gradient_step(self.loss(outputs_of(self.network, batch), batch, progress))
        return {"charts/ent_coef": self.ent_coef(progress)}

    def state_dict(self) -> dict[str, Any]:
        return {"games": [collector.state_dict() for collector in self.others]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for collector, games in zip(self.others, state["games"], strict=True):
            collector.load_state_dict(games)


def _joined(columns: list[Tensor]) -> Tensor:
    """A smaller table's columns for each seat are filled up with the zeros of empty seats."""
    width = max(column.shape[-1] for column in columns)
    return torch.cat([pad(c, (0, width - c.shape[-1])) if c.ndim > 1 else c for c in columns])

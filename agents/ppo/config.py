"""PPO's settings, beside those of any run."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import model_validator

from agents.training.config import Amount, Count, Positive, RunConfig, Share


class Config(RunConfig):
    """The settings of a PPO run. docs/training.md explains each."""

    tuned: ClassVar[Path | None] = Path(__file__).parent / "tuned"

    update_epochs: Count = 1
    num_minibatches: Count = 8
    learning_rate: Positive = 3e-3
    final_learning_rate: Amount = 1e-4
    ent_coef: Amount = 0.004
    final_ent_coef: Amount = 0.0
    gae_lambda: Share = 0.85
    gae_lambda_within_turn: Share = 0.85
    value_lambda: Share | None = None  # for the value's targets, in place of those two
    clip_coef: Positive = 0.2
    vf_coef: Amount = 0.5
    max_grad_norm: Positive = 0.5
    norm_adv: bool = True

    @property
    def minibatch_size(self) -> float:
        return self.batch_size / self.num_minibatches

    @model_validator(mode="after")
    def _fills_its_minibatches(self) -> Self:
        if self.num_games // (self.processes or 1) * self.rollout_steps < self.num_minibatches:
            raise ValueError("num_minibatches: more than a process has decisions in an update")
        return self

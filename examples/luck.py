"""PPO that takes the luck of its draws out of its returns, as a method in one file.

python train.py --task duel-v0 method=examples/luck.py:Luck gae_lambda=0.7

A second network learns what each tile would be worth to a seat that draws. A draw's luck is the
worth of the tile that came, less the mean over the pool. However wrong that network is, luck has a
mean of zero, so taking it out adds no bias (as in AIVAT, Burch et al. 2018). It removes noise, so
that returns can look further ahead and lean less on the critic.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import rummikub_env as rk
from agents.methods import PPO
from agents.networks import make_network, outputs_of
from agents.training import Decisions

Array = NDArray[Any]
_WORTH_OF_A_LOGIT = 0.1  # A tile moves a value far less than it moves a policy.
_APPRAISER_RATE = 2e-3


class Luck(PPO):
    def setup(self) -> None:
        if self.config.network != "grid" or not self.all_seats:
            raise ValueError("Luck needs network=grid and all_seats=true")
        options = self.config.network_options
        same_inputs = {key: options[key] for key in options.keys() & {"inputs", "reads_rules"}}
        self.appraiser = make_network("grid", self.rules, **same_inputs).to(self.device)
        self.appraiser.get_parameter("shortcut").data.zero_()  # a new policy's leanings
        self.appraiser_optimiser = self.make_optimiser(self.appraiser)
        for group in self.appraiser_optimiser.param_groups:
            group["lr"] = _APPRAISER_RATE

    def behave(self, games: Array, seats: Array, inputs: dict[str, Array]) -> tuple[Array, Array]:
        answer, env = super().behave(games, seats, inputs), self.collector.env
        inputs["pool"] = env.layout.view(env.state()[games]).counts("pool")
        return answer

    def targets(self, decisions: Decisions) -> dict[str, Array]:
        seats = np.arange(self.rules.players)
        players = self.collector.env.players[decisions.games, None]
        shares = np.where(seats == decisions.seats[:, None], 1, (seats < players) / (1 - players))
        rewards = decisions.rewards - self.appraise(decisions)[:, None] * shares
        return super().targets(replace(decisions, rewards=rewards))

    def appraise(self, decisions: Decisions) -> Array:
        """Each decision's luck. A draw is appraised before the appraiser learns from it."""
        values, later = decisions.values, decisions.successors
        errors = decisions.rewards + values[later] * (later >= 0)[:, None] - values
        surprises = errors[np.arange(len(errors)), decisions.seats]
        luck = np.zeros_like(surprises)
        draws = decisions.closed[decisions.actions[decisions.closed] == rk.Action.DRAW]
        draws = draws[torch.randperm(len(draws)).numpy()]
        for rows in np.array_split(draws, self.config.num_minibatches):
            batch = decisions.tensors(rows, self.device, surprises=surprises)
            worth = _WORTH_OF_A_LOGIT * outputs_of(self.appraiser, batch).logits.float()
            guesses = luck_of(batch["pool"], worth)
            luck[rows] = guesses.detach().cpu().numpy()
            loss = (guesses - batch["surprises"]).square().sum() / max(len(rows), 1)
            self.gradient_step(loss, self.appraiser_optimiser)
        if noise := np.square(surprises[draws]).sum():
            self.log(explained_luck=1 - np.square(surprises - luck)[draws].sum() / noise)
        return luck

    def state_dict(self) -> dict[str, Any]:
        optimiser = self.appraiser_optimiser.state_dict()
        return {"appraiser": self.appraiser.state_dict(), "optimiser": optimiser}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.appraiser.load_state_dict(state["appraiser"])
        self.appraiser_optimiser.load_state_dict(state["optimiser"])


def luck_of(pool: Tensor, worth: Tensor) -> Tensor:
    """`pool` is the state's: each tile's index plus 1, the next one first, and then zeros."""
    worths = worth.gather(1, (pool.long() - 1).clamp(min=0)) * (pool > 0)
    return worths[:, 0] - worths.sum(1) / (pool > 0).sum(1).clamp(min=1)

"""Policy-space response oracles (Lanctot et al. 2017), with PPO as the oracle.

The budget is cut into `iterations` equal parts. In each, the network learns a reply to the Nash
mixture of a population of its earlier selves. Then a copy joins the population, and plays the other
members to fill in its row of the table of payoffs. The result is the table's Nash mixture.
"""

import copy
from typing import Any, Self, cast

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import model_validator
from torch import nn

from agents.arena.ratings import nash_mixture
from agents.methods.ppo import PPO, PPOConfig
from agents.training.config import Count, Share
from agents.training.decisions import Indices
from agents.training.league import LEARNER, POOL, SELF, League


class PSROConfig(PPOConfig):
    method: str = "psro"
    iterations: Count = 6  # how many replies are trained
    payoff_share: Share = 0.12  # the share of the budget that is spent on the table
    uniform_share: Share = 0.1  # gamma: the share of a reply's games against any member alike
    warm_start: bool = True  # a reply starts from the last one, and not from the first weights
    hurried_games: Share = 0.0  # only the rival is hurried, which would bias the table

    @model_validator(mode="after")
    def _suits_psro(self) -> Self:
        if set(self.players) != {2}:
            raise ValueError("players: psro needs two, since it solves a zero-sum table of pairs")
        if self.opponents.get(POOL) or not self.opponents.get(SELF):
            raise ValueError("opponents: psro needs self, which is its population, and has no pool")
        if not 0 < self.payoff_share < 1:
            raise ValueError("payoff_share: both the replies and the table need some of the budget")
        return self


class Population(League):
    """Seats one of its `snapshots`, drawn by `shares`, wherever the learner would meet itself."""

    shares: NDArray[np.float64]
    results: list[tuple[int, float]]  # for each game that ended: the member, and the learner's lead

    def seat(self, players: NDArray[np.integer[Any]], rng: np.random.Generator) -> Indices:
        occupants = super().seat(players, rng)
        members = self.first_snapshot + rng.choice(len(self.shares), len(players), p=self.shares)
        occupants[:, 1] = np.where(occupants[:, 1] == LEARNER, members, occupants[:, 1])
        return occupants

    def record(self, occupants: Indices, scores: NDArray[Any]) -> None:
        members, leads = occupants[:, 1] - self.first_snapshot, scores[:, 0] - scores[:, 1]
        self.results += zip(members[members >= 0], leads[members >= 0], strict=True)


class PSRO(PPO):
    config_class = PSROConfig
    config: PSROConfig
    league_class = Population

    def setup(self) -> None:
        self.population = cast(Population, self.collector.league)
        self.population.snapshots = [copy.deepcopy(self.network)]
        self.payoffs, self.games = np.zeros((2, 1, 1))  # totals, of a row against earlier columns
        self.is_member = True  # whether the network is the population's latest

    def iterate(self, progress: float) -> dict[str, float]:
        self.population.results = []
        if (done := self.reply_progress(progress)) < 1:
            return self.train_reply(done)
        return self.measure_payoffs()

    def reply_progress(self, progress: float) -> float:
        """From 0 to 1 over the training of each reply, and then past 1 while it is measured."""
        config = self.config
        # Going by where the batch will end makes the run's last one a measurement.
        progress = max(progress, config.progress(self.steps + config.batch_size, 0))
        return (1 - (1 - progress) * config.iterations % 1) / (1 - config.payoff_share)

    def learning_rate(self, progress: float) -> float:
        return super().learning_rate(min(self.reply_progress(progress), 1))

    def train_reply(self, progress: float) -> dict[str, float]:
        if self.is_member and not self.config.warm_start:
            self.network.load_state_dict(self.population.snapshots[0].state_dict())
            self.optimiser.state.clear()
        self.is_member, nash = False, self.nash()
        self.population.shares = nash + self.config.uniform_share * (1 / len(nash) - nash)
        return super().iterate(progress)

    def measure_payoffs(self) -> dict[str, float]:
        """Play without learning. Games that the reply's last updates began count too."""
        population = self.population
        if not self.is_member:
            population.snapshots.append(copy.deepcopy(self.network).eval())
            self.payoffs, self.games = np.pad(self.payoffs, (0, 1)), np.pad(self.games, (0, 1))
            self.is_member = True
        rivals = max(1, len(population.snapshots) - 1)
        population.shares = np.full(rivals, 1 / rivals)
        self.collect()
        for results in self.ranks.gather(population.results):
            for member, lead in results:
                self.payoffs[-1, member] += np.sign(lead) if self.config.reward == "win" else lead
                self.games[-1, member] += 1
        return {"charts/latest_share": self.nash()[-1]}

    def nash(self) -> NDArray[np.float64]:
        return nash_mixture(self.payoffs / np.maximum(self.games, 1))

    def members(self) -> dict[nn.Module, float]:
        return dict(zip(self.population.snapshots, self.nash().tolist(), strict=True))

    def state_dict(self) -> dict[str, Any]:
        """The run saves the league's snapshots itself."""
        table = torch.from_numpy(np.stack([self.payoffs, self.games]))
        return {"table": table, "is_member": self.is_member}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.payoffs, self.games = state["table"].numpy()
        self.is_member = state["is_member"]

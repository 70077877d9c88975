"""The base of every method of learning: a network, an optimiser, and games to collect from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any, SupportsFloat

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import rummikub_env as rk
from agents.base import Masks
from agents.networks.agent import Diverged, Floats, infer
from agents.networks.legacy import stored_options
from agents.networks.policy_file import load_weights
from agents.networks.precision import bfloat16_where_fast
from agents.networks.registry import make_network
from agents.training.collector import Collector
from agents.training.config import RunConfig
from agents.training.decisions import Columns, Decisions, Indices
from agents.training.distributed import Ranks
from agents.training.exploration import Hurry, LateStarts
from agents.training.league import League
from agents.training.logging import Stopwatch
from agents.training.muon import Muon
from rummikub_env.support.seeds import FIRST_RESERVED

Batch = dict[str, Tensor]
_DEALS, _CHOICES = range(2)  # separate streams of random numbers
_CHECKED_ROWS, _WILD_VALUE = 256, 1e6  # no reward reaches 10


class Method:
    """Subclass it, and define `iterate`. Each rank has one, and all hold the same weights.

    Every collection seeds torch from the seed, the rank and the number of updates, so a checkpoint
    needs to hold no generator.
    """

    config_class: type[RunConfig] = RunConfig
    league_class: type[League] = League
    """It seats the learner's opponents, and is told how each game ended."""
    whole_games = False
    """If set, decisions are collected only once their game is over, so all have `returns`."""
    all_seats = False
    """If set, each decision leads to the game's next, and has every seat's rewards and values."""
    deterministic = False
    """If set, the trained agent plays its highest logit, as action values need."""

    def __init__(
        self,
        config: RunConfig,
        ranks: Ranks = Ranks(),  # noqa: B008 (it is frozen)
        initial: Mapping[str, Any] | None = None,
        updates: int = 0,
    ) -> None:
        """`initial` is the policy to start from. A resumed run also gives its count of updates."""
        self.config, self.rules = config, config.game_rules()
        self.ranks, self.device = ranks, ranks.device
        self.steps, self.updates, self.watch = 0, updates, Stopwatch()
        self._logged: dict[str, list[SupportsFloat]] = defaultdict(list)
        self._collected: Decisions | None = None

        torch.manual_seed(config.seed)  # the same first weights on every rank
        options = (stored_options(initial) if initial else {}) | config.all_network_options
        self.network: nn.Module = make_network(config.network, self.rules, **options)
        if initial:
            load_weights(self.network, initial, "the checkpoint" if updates else "init_from")
        self.network.to(self.device).eval()
        self.optimiser = self.make_optimiser()
        groups, usual = self.optimiser.param_groups, self.optimiser.defaults["lr"]
        self._scheduled = [group["lr"] == usual for group in groups]  # The others have their own.
        self.collector = self._make_collector()
        self.collector.rollouts, self.collector.watch = updates, self.watch
        self.setup()

    # What a method defines

    def iterate(self, progress: float) -> Mapping[str, float] | None:
        """Collect a batch and learn from it. `progress` goes from 0 to 1 over the budget.

        It may return scalars to `log`.
        """
        raise NotImplementedError

    def setup(self) -> None:
        """Make the method's own state. The network and the optimiser exist by now."""

    def state_dict(self) -> dict[str, Any]:
        """This rank's own state, as tensors and plain values, for the checkpoint."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Restore that state. On resuming, this is called after `setup`."""

    def members(self) -> Mapping[nn.Module, float]:
        """If the result is a mixture and not the network: copies of that, with their shares."""
        return {}

    def make_optimiser(self, network: nn.Module | None = None) -> torch.optim.Optimizer:
        parameters = (self.network if network is None else network).parameters()
        if self.config.optimiser == "muon":
            return Muon(parameters)
        return torch.optim.Adam(parameters, eps=1e-5, fused=True)

    def learning_rate(self, progress: float) -> float:
        return anneal(self.config.learning_rate, self.config.final_learning_rate, progress)

    def behave(self, games: Indices, seats: Indices, inputs: Columns) -> tuple[Floats, Floats]:
        """The probabilities and `seat_values` of the learner in these seats of these games."""
        return infer(self.network, **inputs)

    def explore(self, probabilities: Floats, masks: Masks) -> Floats:
        """The probabilities to play by in training, from the network's."""
        return probabilities

    def make_env(self, skip_forced: bool) -> rk.BatchEnv:
        """This rank's games, which a method may wrap."""
        config = self.config
        games = np.array_split(np.arange(config.num_games), self.ranks.size)[self.ranks.rank]
        return rk.BatchEnv(
            len(games),
            self.rules,
            players=np.array(config.players)[games % len(config.players)],
            seed=int(self._rng(_DEALS).integers(FIRST_RESERVED)),
            threads=config.threads,
            reward=config.reward,
            skip_forced=skip_forced,
        )

    # What a method calls

    def collect(self) -> Decisions:
        """This rank's share of a batch. All ranks must call this together."""
        rng = self._rng(_CHOICES)
        torch.manual_seed(int(rng.integers(FIRST_RESERVED)))
        self.network.eval()
        decisions = self._collected = self.collector.collect(rng)
        self.network.train()
        with self.watch.timing("waiting"):
            steps = sum(self.ranks.gather(len(decisions.closed)))
        self.steps, self.updates = self.steps + steps, self.updates + 1
        self.log(**decisions.statistics)
        return replace(decisions, closed_per_rank=steps / self.ranks.size)

    def minibatches(self, decisions: Decisions, **columns: NDArray[Any]) -> Iterator[Batch]:
        """`update_epochs` passes over the closed rows, each in `num_minibatches` shuffled parts."""
        size = decisions.closed_per_rank / self.config.num_minibatches
        for _ in range(self.config.update_epochs):
            yield from decisions.minibatches(size, self.device, **columns)

    def gradient_step(self, loss: Tensor, optimiser: torch.optim.Optimizer | None = None) -> None:
        """Backpropagate, average the gradients over the ranks, clip their norm, and step."""
        optimiser = optimiser or self.optimiser
        parameters = [each for group in optimiser.param_groups for each in group["params"]]
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        loss = self.ranks.average_gradients(parameters, loss)
        norm = nn.utils.clip_grad_norm_(parameters, self.config.max_grad_norm)
        if not torch.isfinite(loss + norm):
            raise Diverged("the loss or its gradient is not finite")
        optimiser.step()
        self.log(grad_norm=norm)

    def log(self, **scalars: SupportsFloat) -> None:
        """TensorBoard gets each name's mean over an update, under losses/ unless it has a slash."""
        for name, value in scalars.items():
            tag = name if "/" in name else f"losses/{name}"
            self._logged[tag].append(value.detach() if isinstance(value, Tensor) else value)

    # What a run calls

    def run_iteration(self, progress: float) -> dict[str, float]:
        """Set the learning rate and `iterate`. Returns what was logged."""
        rate = self.learning_rate(progress)
        for group in compress(self.optimiser.param_groups, self._scheduled):
            group["lr"] = rate
        self._logged.clear()
        self.log(**{"charts/learning_rate": rate})
        with self.watch.timing("update"), bfloat16_where_fast(self.device, self.config.bfloat16):
            self.network.train()
            self.log(**(self.iterate(progress) or {}))
            self.network.eval()
            if self._collected:  # Try the new weights, so that ruined ones are never saved.
                rows = {key: rows[:_CHECKED_ROWS] for key, rows in self._collected.inputs.items()}
                if not (np.abs(infer(self.network, **rows)[1]) < _WILD_VALUE).all():
                    raise Diverged("the network's values have run away")
        return {tag: sum(map(float, own)) / len(own) for tag, own in self._logged.items()}

    def _make_collector(self) -> Collector:
        config = self.config
        pool = config.pool_size, config.snapshot_every
        opponents: dict[str, float] = defaultdict(float)
        for name, weight in config.opponents.items():
            opponents[config.at_every_table(name)] += weight
        league = self.league_class(opponents, self.rules, config.mixed_tables, *pool)
        env = self.make_env(skip_forced=not league.needs_every_turn(self.network))
        starts_late = config.late_starts and config.racks_grow
        hurry = Hurry(config.hurried_games, config.hurried_pool)
        return Collector(
            env,
            self.network,
            league,
            batch_size=env.num_games * config.rollout_steps,
            whole_games=self.whole_games,
            all_seats=self.all_seats,
            behave=self.behave,
            explore=None if type(self).explore is Method.explore else self.explore,
            with_states=config.critic_sees_state,
            restart=LateStarts(config.late_starts, config.late_pool) if starts_late else None,
            restrict=hurry if config.hurried_games else None,
        )

    def _rng(self, stream: int) -> np.random.Generator:
        key = (stream, self.ranks.rank, self.updates)
        return np.random.default_rng(np.random.SeedSequence(self.config.seed, spawn_key=key))


def anneal(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress

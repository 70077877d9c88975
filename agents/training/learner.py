"""What a method of learning builds on: a network, its games, and all that a checkpoint holds."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import nn

import rummikub_env as rk
from agents.networks.agent import Diverged, infer
from agents.networks.memory import memory_window
from agents.networks.policy_file import describe_policy, load_weights, read_policy
from agents.networks.registry import features_of, features_option, make_network
from agents.pretrained import is_pretrained, paths_of
from agents.training.collector import Collector
from agents.training.config import FIXED_KEYS, RunConfig
from agents.training.decisions import Decisions
from agents.training.late_starts import LateStarts
from agents.training.league import League
from agents.training.machine import require_memory
from agents.training.ranks import Ranks
from agents.training.stopwatch import Stopwatch
from rummikub_env.support.seeds import FIRST_RESERVED

ConfigT = TypeVar("ConfigT", bound=RunConfig)
_DEALS, _CHOICES = range(2)  # separate streams of random numbers
_TRIED = 256  # decisions
_WILD_VALUE = 1e6  # no reward reaches 10


class Learner(ABC, Generic[ConfigT]):
    """One rank's network, optimiser and games, fresh or from a checkpoint.

    Each update draws its random numbers from the seed, the rank and its own number, so a checkpoint
    needs to hold no generator.
    """

    config_class: type[ConfigT]

    @abstractmethod
    def make_optimiser(self) -> torch.optim.Optimizer: ...

    @abstractmethod
    def iterate(self, progress: float) -> dict[str, float]:
        """`collect` a batch and learn from it, with this share of the budget spent.

        Returns what to log.
        """

    def __init__(self, config: ConfigT, ranks: Ranks, checkpoint: dict[str, Any] | None) -> None:
        self.config, self.ranks, self.rules = config, ranks, config.game_rules()
        stored = checkpoint["training"] if checkpoint else {}
        self.steps: int = stored.get("steps", 0)
        self.updates: int = stored.get("updates", 0)
        self.curve: list[dict[str, Any]] = stored.get("curve", [])

        torch.manual_seed(config.seed)  # the same first weights on every rank
        start = checkpoint or (None if config.init_from is None else initial_policy(config))
        options = (features_option(start) if start else {}) | config.all_network_options
        # This trusts the network's class: naming it in the config is the user's say-so.
        self.network: nn.Module = make_network(config.network, self.rules, **options)
        if start:
            load_weights(self.network, start, "the checkpoint" if checkpoint else "init_from")
        self.network.to(ranks.device).eval()
        self.optimiser = self.make_optimiser()
        require_memory(config, decision_bytes=self._decision_bytes())

        self.collector = collector = self._make_collector()
        self.redealt = False
        if stored:
            self.optimiser.load_state_dict(stored["optimiser"])
            collector.league.load_snapshots(self.network, stored["snapshots"])
            games = stored["games"]
            self.redealt = len(games) != ranks.size or not collector.go_on_with(games[ranks.rank])
        self.watch = Stopwatch(stored.get("seconds", 0.0), stored.get("spent"))
        collector.rollouts, collector.watch = self.updates, self.watch

    def collect(self) -> Decisions:
        """This rank's share of a batch. All ranks must call this together."""
        rng = self._rng(_CHOICES)
        torch.manual_seed(int(rng.integers(FIRST_RESERVED)))
        decisions = self.collector.collect(rng)
        with self.watch.timing("waiting"):
            self.steps += sum(self.ranks.gather(len(decisions.closed)))
        self.updates += 1
        return decisions

    @contextmanager
    def updating(self, decisions: Decisions) -> Iterator[None]:
        """Times an update, and tries its result, so that ruined weights are never saved."""
        with self.watch.timing("update"):
            self.network.train()
            yield
            self.network.eval()
            tried = {name: column[:_TRIED] for name, column in decisions.inputs.items()}
            _, values = infer(self.network, **tried)
            if not (np.abs(values) < _WILD_VALUE).all():
                raise Diverged("the network's values have run away")

    @property
    def steps_per_second(self) -> float:
        """The learner's decisions on all ranks, over the time not spent on evaluation."""
        return self.steps / (self.watch.seconds - self.watch.spent["evaluation"])

    def policy(self) -> dict[str, Any]:
        """What it takes to play."""
        return describe_policy(self.network, self.config.task, self.config.reward)

    def training_state(self) -> dict[str, Any]:
        """What else it takes to go on. All ranks must call this together."""
        return {
            "steps": self.steps,
            "updates": self.updates,
            "seconds": self.watch.seconds,
            "spent": self.watch.spent,
            "curve": self.curve,
            "settings": {key: getattr(self.config, key) for key in FIXED_KEYS},
            "optimiser": self.optimiser.state_dict(),
            "snapshots": [snapshot.state_dict() for snapshot in self.collector.league.snapshots],
            "games": self.ranks.gather(self.collector.games_under_way()),
        }

    def make_env(self, skip_forced: bool) -> rk.BatchEnv:
        """This rank's games. A method may wrap them."""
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

    def _make_collector(self) -> Collector:
        config = self.config
        pool = config.pool_size, config.snapshot_every
        opponents: dict[str, float] = defaultdict(float)
        for name, weight in config.opponents.items():
            opponents[config.at_every_table(name)] += weight
        league = League(opponents, self.rules, config.mixed_tables, *pool)
        env = self.make_env(skip_forced=not league.needs_every_turn(self.network))
        starts_late = config.late_starts and config.racks_grow
        return Collector(
            env,
            self.network,
            league,
            batch_size=env.num_games * config.rollout_steps,
            with_states=config.critic_sees_state,
            restart=LateStarts(config.late_starts, config.late_pool) if starts_late else None,
        )

    def _rng(self, stream: int) -> np.random.Generator:
        key = (stream, self.ranks.rank, self.updates)
        return np.random.default_rng(np.random.SeedSequence(self.config.seed, spawn_key=key))

    def _decision_bytes(self) -> int:
        """A decision's bytes. This also compiles the kernel, before the clock starts."""
        env = rk.BatchEnv(1, self.rules)
        step = env.reset()
        features = features_of(self.network, step.observation, step.action_mask)
        state_bytes = env.layout.state_size * self.config.critic_sees_state
        past_bytes = env.layout.size * memory_window(self.network)
        return features.nbytes + step.action_mask.nbytes + state_bytes + past_bytes


Method = type[Learner[Any]]


def initial_policy(config: RunConfig) -> dict[str, Any]:
    """The contents of the file that `init_from` names.

    Bare `pretrained` is the strongest network of the shape that the config asks for, so that a
    config goes on working when another is shipped.
    """
    rules, name = config.game_rules(), config.at_every_table(str(config.init_from))
    paths = paths_of(name, rules) if is_pretrained(name) else [Path(name).expanduser()]
    if not paths[0].exists():
        raise ValueError(f"init_from: there is no checkpoint or run at {paths[0]}")
    policies = [read_policy(path, rules) for path in paths]
    asked = config.model_dump(exclude_unset=True)
    options = asked.pop("network_options", {}).items()
    for policy in policies:
        own = network_settings(policy)
        is_same_kind = all(own.get(key, value) == value for key, value in asked.items())
        if is_same_kind and options <= own["network_options"].items():
            return policy
    return policies[-1]


def network_settings(policy: dict[str, Any]) -> dict[str, Any]:
    """The keys of a config that make a stored network."""
    options = dict(policy["network_options"])
    return {
        "network": policy["network"],
        "critic_sees_state": options.pop("critic_sees_state", False),
        "network_options": options,
    }

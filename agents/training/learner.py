"""One rank's learner: collect, update, and all the state that lies between two updates."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

import rummikub_env as rk
from agents.loading import pretrained_path
from agents.networks.agent import load_weights, read_policy
from agents.networks.registry import build_network, features_of, trust_network
from agents.ppo.algorithm import update
from agents.training.collector import SelfPlay
from agents.training.config import Config
from agents.training.ranks import Ranks, require_memory
from agents.training.stopwatch import Stopwatch

_DEALS, _CHOICES = range(2)  # separate streams of random numbers


class Trainer:
    """The network, its optimiser and this rank's games, fresh or from a checkpoint.

    Each update draws its random numbers from the seed, the rank and its own number, so a checkpoint
    needs to hold no generator.
    """

    def __init__(self, config: Config, ranks: Ranks, checkpoint: dict[str, Any] | None) -> None:
        self.config, self.ranks, self.rules = config, ranks, config.game_rules()
        stored = checkpoint["training"] if checkpoint else {}
        self.steps: int = stored.get("steps", 0)
        self.updates: int = stored.get("updates", 0)
        self.curve: list[dict[str, Any]] = stored.get("curve", [])

        trust_network(config.network)  # naming it in the config is the user's say-so
        torch.manual_seed(config.seed)  # the same first weights on every rank
        self.network = build_network(config.network, self.rules, self._network_options())
        if checkpoint:
            load_weights(self.network, checkpoint["weights"], "the checkpoint")
        elif config.init_from is not None:
            load_weights(self.network, initial_policy(config)["weights"], "init_from")
        self.network.to(ranks.device).eval()
        self.optimiser = torch.optim.Adam(self.network.parameters(), eps=1e-5, fused=True)
        require_memory(config, decision_bytes=self._rehearse())

        games = np.array_split(np.arange(config.num_games), ranks.size)[ranks.rank]
        self.play = SelfPlay(config, self.network, games, int(self._rng(_DEALS).integers(2**62)))
        self.redealt = False
        if stored:
            self.optimiser.load_state_dict(stored["optimiser"])
            self.play.league.load_snapshots(self.network, stored["snapshots"])
            same_ranks = len(stored["games"]) == ranks.size
            self.redealt = not (
                same_ranks and self.play.load_state_dict(stored["games"][ranks.rank])
            )
        self.watch = Stopwatch(stored.get("seconds", 0.0), stored.get("spent"))

    def iterate(self, progress: float) -> dict[str, float]:
        """Play a batch and learn from it. Returns what to log."""
        rng = self._rng(_CHOICES)
        torch.manual_seed(int(rng.integers(2**62)))
        played = self.play.collect(self.updates, rng, self.watch)
        with self.watch.timing("waiting"):
            self.steps += sum(self.ranks.gather(self.play.rollout.closed))
        with self.watch.timing("update"):
            learned = update(
                self.network, self.optimiser, self.play.rollout, self.config, progress, self.ranks
            )
        self.updates += 1
        return played | learned

    @property
    def steps_per_second(self) -> float:
        """The learner's decisions on all ranks, over the time not spent on evaluation."""
        return self.steps / (self.watch.seconds - self.watch.spent["evaluation"])

    def policy(self) -> dict[str, Any]:
        """What it takes to play."""
        return {
            "task": self.config.task,
            "rules": self.rules.to_dict(),
            "network": self.config.network,
            "network_options": self._network_options(),
            "weights": {name: value.cpu() for name, value in self.network.state_dict().items()},
        }

    def training_state(self) -> dict[str, Any]:
        """What else it takes to go on. All ranks must call this together."""
        return {
            "steps": self.steps,
            "updates": self.updates,
            "seconds": self.watch.seconds,
            "spent": self.watch.spent,
            "curve": self.curve,
            "optimiser": self.optimiser.state_dict(),
            "snapshots": [snapshot.state_dict() for snapshot in self.play.league.snapshots],
            "games": self.ranks.gather(self.play.state_dict()),
        }

    def _rng(self, stream: int) -> np.random.Generator:
        key = (stream, self.ranks.rank, self.updates)
        return np.random.default_rng(np.random.SeedSequence(self.config.seed, spawn_key=key))

    def _network_options(self) -> dict[str, Any]:
        critic = {"critic_sees_state": True} if self.config.critic_sees_state else {}
        return self.config.network_options | critic

    def _rehearse(self) -> int:
        """Take one step, so that compiling is not charged to the budget. Returns its bytes."""
        env, analyst = rk.BatchEnv(1, self.rules), rk.Analyst(self.rules)
        step = env.reset()
        env.step(step.action_mask.argmax(1))
        analyst.best_plays(step.observation)  # the baselines' two questions
        analyst.unseen_could_go_out(step.observation)
        features = features_of(self.network, step.observation, step.action_mask)
        state_bytes = env.layout.state_size * self.config.critic_sees_state
        return features.nbytes + step.action_mask.nbytes + state_bytes


def initial_policy(config: Config) -> dict[str, Any]:
    """The contents of the file that `init_from` names."""
    rules, name = config.game_rules(), str(config.init_from)
    path = pretrained_path(rules) if name == "pretrained" else Path(name).expanduser()
    if not path.exists():
        raise ValueError(f"init_from: there is no checkpoint or run at {path}")
    return read_policy(path, rules)

"""Neural fictitious self-play (Heinrich and Silver 2016).

A seat plays a whole game by one of two networks. The *reply* learns a best response by DQN, from a
replay memory of everyone's decisions. The run's own network learns the average of all replies so
far, from a reservoir of their decisions, and is the result.
"""

import copy
import zlib
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agents.methods.dmc import epsilon_greedy
from agents.networks.agent import Floats, infer
from agents.networks.outputs import Outputs, outputs_of
from agents.networks.protocols import Recurrent
from agents.training.config import Amount, Count, Positive, RunConfig, Share
from agents.training.decisions import NONE, Columns, Decisions, Indices
from agents.training.method import Batch, Method, anneal


class NFSPConfig(RunConfig):
    method: str = "nfsp"
    anticipation: Share = 0.3  # eta: the share of seats that the reply plays
    epsilon: Share = 0.06  # the share of the reply's actions that are random; it falls to 0
    reply_learning_rate: Positive = 6e-3  # it falls as `learning_rate`, the average's, does
    advantage_scale: Positive = 0.03  # what a logit of the reply is worth, in reward
    target_every: Count = 2  # gradient steps between two copies of the reply to its target
    replay_size: Count = 50_000
    reservoir_size: Count = 100_000
    update_epochs: Count = 1
    num_minibatches: Count = 8  # each network takes this many steps for a batch
    critic_sees_state: bool = False  # the action values read only the observation
    checkpoint_seconds: Amount = 300  # a checkpoint holds both memories


class NFSP(Method):
    config_class = NFSPConfig
    config: NFSPConfig

    def setup(self) -> None:
        config, env = self.config, self.collector.env
        if isinstance(self.network, Recurrent):
            raise ValueError("network: nfsp's two networks cannot share one memory of a game")
        self.reply = copy.deepcopy(self.network)
        self.reply_optimiser = self.make_optimiser(self.reply)
        self.target = copy.deepcopy(self.network).requires_grad_(False)
        self.replay = Buffer(-(-config.replay_size // self.ranks.size), is_reservoir=False)
        self.reservoir = Buffer(-(-config.reservoir_size // self.ranks.size), is_reservoir=True)
        self.epsilon, self.gradient_steps = config.epsilon, 0
        # The reply holds fixed seats of the batch. No network can tell that from a draw for each
        # game, since none sees which slot it is in.
        places = np.random.default_rng(config.seed).random((env.num_games, self.rules.players))
        self.replies = places.argsort(0) < max(1, round(config.anticipation * env.num_games))

    def behave(self, games: Indices, seats: Indices, inputs: Columns) -> tuple[Floats, Floats]:
        replies = self.replies[games, seats]
        probabilities = np.zeros(inputs["masks"].shape, np.float32)
        values = np.zeros((len(games), 1), np.float32)
        for network, rows in (self.network, ~replies), (self.reply, replies):
            if rows.any():
                own = infer(network, **{name: column[rows] for name, column in inputs.items()})
                probabilities[rows], values[rows] = own[0], own[1][:, :1]
        best = epsilon_greedy(probabilities, inputs["masks"], self.epsilon)
        return np.where(replies[:, None], best, probabilities), values

    def iterate(self, progress: float) -> None:
        config = self.config
        self.epsilon = anneal(config.epsilon, 0, progress)
        for group in self.reply_optimiser.param_groups:
            group["lr"] = anneal(config.reply_learning_rate, config.final_learning_rate, progress)
        self.reply.eval()
        self.remember(decisions := self.collect())
        self.reply.train()

        size = max(1, round(decisions.closed_per_rank / config.num_minibatches))
        has_replied = all(self.ranks.gather(self.reservoir.seen > 0))
        for _ in range(config.update_epochs * config.num_minibatches):
            if self.gradient_steps % config.target_every == 0:
                self.target.load_state_dict(self.reply.state_dict())
            self.gradient_steps += 1
            loss = self.reply_loss(self.replay.sample(size, self.device))
            self.gradient_step(loss, self.reply_optimiser)
            if has_replied:
                self.gradient_step(self.average_loss(self.reservoir.sample(size, self.device)))

    def remember(self, decisions: Decisions) -> None:
        rows = decisions.closed
        later = decisions.successors[rows]
        transitions = decisions.tensors(rows, rewards=decisions.rewards)
        transitions["goes_on"] = torch.from_numpy(later != NONE)
        for name in "features", "masks":
            transitions[f"next_{name}"] = torch.from_numpy(decisions.inputs[name][later])
        self.replay.add(transitions)
        own = rows[self.replies[decisions.games[rows], decisions.seats[rows]]]
        self.reservoir.add(decisions.tensors(own, values=decisions.values))

    def action_values(self, outputs: Outputs) -> Tensor:
        """A duelling head (Wang et al. 2016): the value is that of the best legal action."""
        advantages = outputs.log_probs - outputs.log_probs.max(1, keepdim=True).values
        return outputs.values[:, None] + self.config.advantage_scale * advantages

    def reply_loss(self, batch: Batch) -> Tensor:
        """One-step Q-learning, with no discount."""
        later = {name: batch[f"next_{name}"] for name in ("features", "masks")}
        targets = batch["rewards"] + batch["goes_on"] * outputs_of(self.target, later).values
        outputs = outputs_of(self.reply, batch)
        taken = self.action_values(outputs).gather(1, batch["actions"][:, None])[:, 0]
        q_loss = (taken - targets).square().mean()
        self.log(q_loss=q_loss, q_values=taken.mean())
        return q_loss + outputs.extra_loss

    def average_loss(self, batch: Batch) -> Tensor:
        outputs = outputs_of(self.network, batch)
        policy_loss = nn.functional.nll_loss(outputs.log_probs, batch["actions"])
        # Playing needs no value head, but advice, replays and cut-off games read it.
        value_loss = (outputs.values - batch["values"]).square().mean()
        self.log(policy_loss=policy_loss, value_loss=value_loss)
        return policy_loss + value_loss + outputs.extra_loss

    def state_dict(self) -> dict[str, Any]:
        parts = {name: getattr(self, name).state_dict() for name in _PARTS}
        return parts | {"gradient_steps": self.gradient_steps}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name in _PARTS:
            getattr(self, name).load_state_dict(state[name])
        self.gradient_steps = state["gradient_steps"]


_PARTS = ("reply", "reply_optimiser", "target", "replay", "reservoir")


class Buffer:
    """The latest rows, or as a reservoir an even sample of all. `rows` holds each as bytes."""

    def __init__(self, capacity: int, is_reservoir: bool) -> None:
        self.capacity, self.is_reservoir = capacity, is_reservoir
        self.rows, self.seen = np.empty((0, 0), np.uint8), 0

    def add(self, batch: Batch) -> None:
        columns = {name: column.numpy() for name, column in batch.items()}
        self.dtype = np.dtype([(name, c.dtype, c.shape[1:]) for name, c in columns.items()])
        new = np.rec.fromarrays([*columns.values()], self.dtype)[:, None].view(np.uint8, np.ndarray)
        numbers = np.arange(self.seen, self.seen + len(new))
        places = numbers % self.capacity
        if self.is_reservoir:  # Vitter's algorithm R
            places = torch.randint(2**62, numbers.shape).numpy() % (numbers + 1)
        if room := self.capacity - len(self.rows):
            self.rows = np.concatenate([self.rows.reshape(-1, new.shape[1]), new[:room]])
        replaces = (places < self.capacity) & (np.arange(len(new)) >= room)
        self.rows[places[replaces]] = new[replaces]
        self.seen += len(new)

    def sample(self, size: int, device: torch.device) -> Batch:
        records = self.rows[torch.randint(len(self.rows), (size,)).numpy()].view(self.dtype)[:, 0]
        return {n: torch.from_numpy(records[n].copy()).to(device) for n in self.dtype.names or ()}

    def state_dict(self) -> dict[str, Any]:
        packed = np.frombuffer(bytearray(zlib.compress(self.rows.ravel().data, 1)), np.uint8)
        return {"rows": torch.from_numpy(packed), "shape": [*self.rows.shape], "seen": self.seen}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        rows = np.frombuffer(zlib.decompress(state["rows"].numpy()), np.uint8)
        self.rows, self.seen = rows.reshape(state["shape"])[: self.capacity].copy(), state["seen"]

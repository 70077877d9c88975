"""A network as a player: which steps it decides, how it chooses, and loading it from a file."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agents.base import Actions, Masks, Observations, Policy
from agents.networks.policy_file import load_weights, read_policy
from agents.networks.registry import build_network, features_of
from rummikub_env import Action, Rules

UNDECIDED = -1
_ILLEGAL_LOGIT = -1e30  # finite, so that an illegal action's zero share of the entropy is no NaN

Floats = NDArray[np.float32]


class Diverged(ValueError):
    """The network's numbers have overflowed."""


def automatic_actions(action_masks: Masks) -> Actions:
    """A winning action or the only one, and UNDECIDED where the network has a choice to make."""
    actions = np.where(action_masks.sum(1, np.int8) <= 1, action_masks.argmax(1), UNDECIDED)
    for winning in (Action.TAKE_TRUMP, Action.GO_OUT):
        if winning < action_masks.shape[1]:
            actions[action_masks[:, winning] != 0] = winning
    return actions


def log_probabilities(logits: Tensor, action_masks: Tensor) -> Tensor:
    return logits.masked_fill(action_masks == 0, _ILLEGAL_LOGIT).log_softmax(1)


def infer(
    network: nn.Module,
    features: NDArray[Any],
    action_masks: Masks,
    states: NDArray[np.int8] | None = None,
) -> tuple[Floats, Floats]:
    """Each row's action probabilities and value."""
    device = next(network.parameters()).device
    with torch.inference_mode():
        state = None if states is None else torch.as_tensor(states, device=device)
        logits, values = network(torch.as_tensor(features, device=device), state)
        masks = torch.as_tensor(action_masks, device=device)
        probabilities = log_probabilities(logits.float(), masks).softmax(1).cpu().numpy()
        if not np.isfinite(probabilities).all():
            raise Diverged("the network's output is not finite")
        return probabilities, values.float().cpu().numpy()


def sample(probabilities: Floats, rng: np.random.Generator) -> Actions:
    """One action for each row, never one of probability zero."""
    cumulative = probabilities.cumsum(1)
    thresholds = rng.random(len(cumulative)) * cumulative[:, -1]
    actions: Actions = (cumulative > thresholds[:, None]).argmax(1)
    return actions


class NetworkAgent(Policy):
    """Samples from a network, except that it goes out whenever it can."""

    def __init__(self, rules: Rules, seed: int, network: nn.Module, name: str) -> None:
        super().__init__(rules, seed)
        self.network = network
        self.name = name
        self.trained_for: Rules = rules
        self.trained_on: str | None = None  # a task's name

    def act(self, observations: Observations, action_masks: Masks) -> Actions:
        observations, action_masks = self.checked(observations, action_masks)
        actions = automatic_actions(action_masks)
        if len(rows := np.flatnonzero(actions == UNDECIDED)):
            probabilities, _ = self._infer(observations[rows], action_masks[rows])
            actions[rows] = sample(probabilities, self.rng)
        return actions

    def explain(self, observations: Observations, action_masks: Masks) -> tuple[Floats, Floats]:
        observations, action_masks = self.checked(observations, action_masks)
        probabilities, values = self._infer(observations, action_masks)
        automatic = automatic_actions(action_masks)
        rows = np.flatnonzero(automatic != UNDECIDED)
        probabilities[rows] = 0
        probabilities[rows, automatic[rows]] = 1
        return probabilities, values

    def _infer(self, observations: Observations, action_masks: Masks) -> tuple[Floats, Floats]:
        features = features_of(self.network, observations, action_masks)
        return infer(self.network, features, action_masks)


def load_agent(path: str | Path, rules: Rules | str = "sabra", seed: int = 0) -> NetworkAgent:
    """The player in a checkpoint, a policy file or a run's folder, for any number of seats."""
    path, rules = Path(path), Rules.of(rules)
    policy = read_policy(path, rules)
    with torch.random.fork_rng(devices=[]):  # building draws weights: spare the caller's generator
        network = build_network(policy["network"], rules, policy["network_options"])
    load_weights(network, policy, path)
    agent = NetworkAgent(rules, seed, network.eval(), str(path))
    agent.trained_for, agent.trained_on = Rules.from_dict(policy["rules"]), policy.get("task")
    return agent

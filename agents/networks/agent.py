"""A network as a player: which steps it decides, how it chooses, and loading it from a file."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from agents.base import Actions, Masks, Observations, Policy
from agents.baselines.tactics import UNDECIDED, Tactics, automatic_actions
from agents.networks.legacy import stored_options
from agents.networks.memory import Memories, Past, playing
from agents.networks.outputs import features_of, outputs_of, state_features_of
from agents.networks.policy_file import load_weights, read_policy
from agents.networks.protocols import HasRecipe, HasStateFeatures, PredictsRacks, Recurrent
from agents.networks.registry import make_network, recipe_of, trusted_name
from rummikub_env import Action, Context, Rules

Floats = NDArray[np.float32]
_CACHED_ROWS = 600  # A batch whose layers outgrow the processor's cache takes twice as long a row.


class Diverged(ValueError):
    """The network's numbers have overflowed."""


def infer(network: nn.Module, **columns: NDArray[Any]) -> tuple[Floats, Floats]:
    """Each row's probabilities and `seat_values`, for the columns that `outputs_of` reads."""
    device, rows = next(network.parameters()).device, len(columns["masks"])
    parts = 1 + (rows // _CACHED_ROWS if device.type == "cpu" else 0)
    split = [torch.as_tensor(each, device=device).tensor_split(parts) for each in columns.values()]
    with playing(network):
        batches = (dict(zip(columns, part, strict=True)) for part in zip(*split, strict=True))
        outputs = [outputs_of(network, batch) for batch in batches]
        probabilities = torch.cat([each.log_probs for each in outputs]).softmax(1).cpu().numpy()
        if not np.isfinite(probabilities).all():
            raise Diverged("the network's output is not finite")
        values = torch.cat([each.seat_values for each in outputs])
        return probabilities, values.float().cpu().numpy()


def sample(probabilities: Floats, rng: np.random.Generator) -> Actions:
    """One action for each row, never one of probability zero."""
    cumulative = probabilities.cumsum(1)
    thresholds = rng.random(len(cumulative)) * cumulative[:, -1]
    actions: Actions = (cumulative > thresholds[:, None]).argmax(1)
    return actions


class NetworkAgent(Policy):
    """Samples from a network, except that it goes out whenever it can.

    A network with a memory must be shown every turn, with a `Context`. Asked without one, it knows
    the turns that it was last shown, whatever their picks, and takes any other for a game's first.
    """

    def __init__(self, rules: Rules, seed: int, network: nn.Module, name: str) -> None:
        super().__init__(rules, seed)
        self.network = network
        self.name = name
        self.trained_for: Rules = rules
        self.trained_on: str | None = None  # a task's name
        self.needs_context = self.needs_every_turn = isinstance(network, Recurrent)
        if isinstance(network, HasRecipe) and isinstance(network, HasStateFeatures):
            self.has_critic = bool(network.recipe.options.get("critic_sees_state"))
        self._tactics = Tactics(rules)
        self._memories = Memories(network, rules, games=0, window=1)
        self._shown: list[tuple[bytes, tuple[int, int]]] = []  # each row's turn, game and seat

    def act(
        self, observations: Observations, action_masks: Masks, context: Context | None = None
    ) -> Actions:
        observations, action_masks = self.checked(observations, action_masks)
        past = self._see(observations, context) if context and self.needs_every_turn else None
        actions = automatic_actions(action_masks)
        if len(rows := np.flatnonzero(actions == UNDECIDED)):
            probabilities, _ = self._infer(
                observations[rows],
                action_masks[rows],
                past and Past._make(part[rows] for part in past),
            )
            actions[rows] = sample(probabilities, self.rng)
        return actions

    def explain(self, observations: Observations, action_masks: Masks) -> tuple[Floats, Floats]:
        observations, action_masks = self.checked(observations, action_masks)
        probabilities, values = self._infer(observations, action_masks)
        automatic = automatic_actions(action_masks)
        rows = np.flatnonzero(automatic != UNDECIDED)
        probabilities[rows] = 0
        probabilities[rows, automatic[rows]] = 1
        # The value head is never trained on a winning step. A win earns 1, but its score depends
        # on the hidden racks.
        wins = np.isin(automatic, (Action.GO_OUT, Action.TAKE_TRUMP))
        values[wins] = 1 if self.values_in == "win" else np.nan
        return probabilities, values

    def rack_chances(self, observations: Observations, masks: Masks) -> Floats | None:
        if not isinstance(self.network, PredictsRacks):
            return None
        features = features_of(self.network, observations, masks)
        device = next(self.network.parameters()).device
        with playing(self.network):
            chances = self.network.rack_chances(torch.as_tensor(features, device=device))
        return np.asarray(chances.cpu())

    def state_values(self, observations: Observations, masks: Masks, states: Any) -> Floats:
        more = {"states": state_features_of(self.network, states, masks)} if self.has_critic else {}
        return self._infer(observations, masks, None, **more)[1]

    def branch(self, observations: Observations) -> "NetworkAgent":
        """A copy for rollouts, in each of which seat 0 goes on from one of these turns."""
        twin = copy.copy(self)
        twin._memories = Memories(self.network, self.rules, len(observations), window=1)
        for part, known in zip(twin._memories.past, self._past(observations), strict=True):
            part[:, 0] = known
        twin._shown = [(key, (game, 0)) for game, key in enumerate(self._keys(observations))]
        return twin

    def _infer(
        self, observations: Observations, masks: Masks, past: Past | None = None, **more: Any
    ) -> tuple[Floats, Floats]:
        features = features_of(self.network, observations, masks)
        more |= (past or self._past(observations))._asdict() if self.needs_every_turn else {}
        probabilities, values = infer(self.network, features=features, masks=masks, **more)
        if self.deterministic:
            probabilities = np.eye(masks.shape[1], dtype=np.float32)[probabilities.argmax(axis=1)]
        return probabilities, values[:, 0]

    def _see(self, observations: Observations, context: Context) -> Past:
        games, seats, new_game = context
        self._memories.make_room(int(games.max(initial=0)) + 1)
        self._memories.forget(games[new_game], seats[new_game])
        self._memories.see(self.network, games, seats, observations)
        places = zip(games.tolist(), seats.tolist(), strict=True)
        self._shown = list(zip(self._keys(observations), places, strict=True))
        return self._memories.of(games, seats)

    def _past(self, observations: Observations) -> Past:
        starts = self._tactics.without_picks(observations)
        blank = np.zeros((len(starts), self._memories.size), np.float32)
        past = Past(starts[:, None], np.ones(len(starts), np.int64), blank)
        keys = [start.tobytes() for start in starts]
        if keys == [key for key, _ in self._shown]:  # rows may look alike and have other pasts
            places = dict(enumerate(place for _, place in self._shown))
        else:
            turns = dict(self._shown)
            places = {row: turns[key] for row, key in enumerate(keys) if key in turns}
        if places:
            remembered = self._memories.of(*np.array([*places.values()]).T)
            for part, own in zip(past, remembered, strict=True):
                part[[*places]] = own
        return past

    def _keys(self, observations: Observations) -> list[bytes]:
        return [start.tobytes() for start in self._tactics.without_picks(observations)]


def as_agent(
    network: nn.Module, name: str = "learner", deterministic: bool = False
) -> NetworkAgent:
    """The player of a network from `make_network`, as its weights are when it is asked."""
    agent = NetworkAgent(recipe_of(network).rules, 0, network, name)
    agent.deterministic = deterministic
    return agent


def load_agent(path: str | Path, rules: Rules | str = "sabra", seed: int = 0) -> NetworkAgent:
    """The player in a checkpoint, a policy file or a run's folder, for any number of seats."""
    path, rules = Path(path), Rules.of(rules)
    if (policy := read_policy(path, rules)).get("members"):
        raise ValueError(f"{path} holds a mixture of networks: open it with agents.load")
    return agent_of(policy, path, rules, seed)


def agent_of(policy: dict[str, Any], path: Path, rules: Rules, seed: int) -> NetworkAgent:
    """The player of the `weights` in what `read_policy` found at `path`."""
    with torch.random.fork_rng(devices=[]):  # building draws weights: spare the caller's generator
        options = policy["network_options"] | stored_options(policy)
        network = make_network(trusted_name(policy), rules, **options)
    load_weights(network, policy, path)
    agent = NetworkAgent(rules, seed, network.eval(), str(path))
    agent.trained_for, agent.trained_on = Rules.from_dict(policy["rules"]), policy.get("task")
    agent.departures = [str(departure) for departure in policy.get("departures", ())]
    if "deterministic" not in policy:  # Only the files of earlier releases' runs lack it.
        agent.departures = ["its file does not say how it was trained: resume the run to renew it"]
    agent.deterministic = bool(policy.get("deterministic"))
    agent.values_in = "score" if policy.get("reward") == "score" else "win"
    return agent

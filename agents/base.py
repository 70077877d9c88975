"""The base classes of every agent."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from rummikub_env.support.checks import as_bytes, printable
from rummikub_env.support.seeds import seed_or_fresh

Observations = NDArray[np.int8]
Masks = NDArray[np.int8]
Actions = NDArray[np.int64]
Explanation = tuple[NDArray[np.floating[Any]], NDArray[np.floating[Any]]]


class Agent(ABC):
    """Plays a batch of games. It sees only observations and action masks.

    Take random numbers from `self.rng`, and stay deep-copyable: environments and the arena play
    with reseeded copies.
    """

    name: str = ""
    """What results and records call the agent. The class's name, unless set."""
    needs_context: bool = False
    """If set, `act` gets an `rk.Context` as a third argument, so that it can keep a memory."""
    needs_every_turn: bool = False
    """If set, `act` is also called for forced steps, which are skipped for other agents."""
    departures: Sequence[str] = ()
    """How its training broke a task's terms, as far as its file tells."""

    def __init__(self, rules: rk.Rules | str = "sabra", seed: int = 0) -> None:
        self.rules = rk.Rules.of(rules)
        self.layout = rk.Layout(self.rules)
        self.name = self.name or type(self).__name__
        self.rng = np.random.default_rng(seed_or_fresh(seed))

    def __setattr__(self, key: str, value: Any) -> None:
        if key == "name":  # It is printed to terminals and into tables.
            if not isinstance(value, str):
                raise ValueError(f"an agent's name is a text, not {value!r:.60}")
            value = printable(value)
        super().__setattr__(key, value)

    def seed(self, seed: int) -> None:
        """Reseed the agent's random number generator."""
        self.rng = np.random.default_rng(seed_or_fresh(seed))

    @abstractmethod
    def act(self, observations: Observations, action_masks: Masks) -> Actions:
        """One legal action for each row. Rows may come from any games and seats."""

    def checked(self, observations: Observations, masks: Masks) -> tuple[Observations, Masks]:
        """Both as int8 arrays, or a ValueError unless they are a batch under `self.rules`."""
        observations, masks = np.asarray(observations), np.asarray(masks)
        size, actions = self.layout.size, self.rules.num_actions
        if observations.shape[1:] == (size,) and masks.shape == (len(observations), actions):
            return as_bytes("observations", observations), as_bytes("masks", masks, most=1)
        if 1 in (observations.ndim, masks.ndim):
            advice = "for one game, pass obs[None] and mask[None]"
        elif observations.ndim != 2 or masks.ndim != 2 or len(observations) != len(masks):
            advice = "pass one row of each for every game"
        elif masks.shape[1] != actions:
            advice = "load the agent with the game's rules"
        else:
            advice = "pass the environment's observations as they are"
        raise ValueError(
            f"{self.name} plays {self.rules.name}, and needs observations of shape (n, {size}) and "
            f"masks of shape (n, {actions}), not {observations.shape} and {masks.shape}; {advice}"
        )

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


class Policy(Agent):
    """An agent that has action probabilities and a value function."""

    deterministic: bool = False
    """If set, it gives a search only one action to try."""
    values_in: str = "win"
    """The reward that its values predict."""
    has_critic: bool = False
    """If set, `state_values` is better informed than `explain`."""

    @abstractmethod
    def explain(self, observations: Observations, action_masks: Masks) -> Explanation:
        """For each row, the probability of every action, and the value."""

    def state_values(self, observations: Observations, masks: Masks, states: Any) -> NDArray[Any]:
        """The values in games that a search has dealt, where a critic may see every rack."""
        return self.explain(observations, masks)[1]

    def rack_chances(self, observations: Observations, masks: Masks) -> NDArray[Any] | None:
        """Where it believes the unseen tiles to be, if it has learned that."""
        return None


class MostLikely(Policy):
    """Plays a policy's most likely action, where the policy itself would sample."""

    def __init__(self, policy: Agent) -> None:
        if not hasattr(policy, "explain"):
            raise ValueError(f"argmax needs a policy, and {policy.name} has no probabilities")
        super().__init__(policy.rules)
        self.name, self.departures = f"argmax:{policy.name}", policy.departures
        self._policy: Any = policy
        self.deterministic, self.values_in = True, getattr(policy, "values_in", "win")
        is_recurrent = policy.needs_every_turn and policy.needs_context
        self.needs_context = self.needs_every_turn = is_recurrent

    def branch(self, observations: Observations) -> "MostLikely":
        return MostLikely(self._policy.branch(observations))

    def act(
        self, observations: Observations, action_masks: Masks, context: rk.Context | None = None
    ) -> Actions:
        if context and self.needs_context:
            self._policy.act(observations, action_masks, context)  # to update its memory
        probabilities, _ = self.explain(observations, action_masks)
        return np.asarray(np.where(action_masks, probabilities, -1).argmax(axis=1))

    def explain(self, observations: Observations, action_masks: Masks) -> Explanation:
        explanation: Explanation = self._policy.explain(*self.checked(observations, action_masks))
        return explanation


def reseed(agent: Agent, seed: int) -> None:
    with rk.AgentError.blaming(agent):
        agent.seed(seed)


def act_explained(game: rk.Game, agent: Agent, action: int) -> None:
    """Play an agent's action, and record its probabilities and value if it has any."""
    if not (explain := getattr(agent, "explain", None)):
        game.act(action)
        return
    with rk.AgentError.blaming(agent):
        answer = explain(game.observe()[None], game.action_mask()[None])
    try:
        probabilities, values = (np.asarray(part, np.float64) for part in answer)
        probabilities, value = probabilities.reshape(game.rules.num_actions), values.item()
    except (TypeError, ValueError, RuntimeError):
        raise rk.AgentError(
            f"{agent.name}.explain must return probabilities [n, {game.rules.num_actions}] and "
            f"values [n], not {reprlib.repr(answer)}"
        ) from None
    game.act(action, probabilities, value)


def in_units(values: Any, reward: str, players: int) -> Any:
    """Rewards as points, or as chances of winning: a win earns 1, and the losers share its cost."""
    if reward == "score":
        return 100 * values
    return np.clip((1 + values * (players - 1)) / players, 0, 1)

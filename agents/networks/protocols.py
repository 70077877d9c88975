"""A network's contract. It is a `torch.nn.Module` that meets `Network`; the rest is optional.

Its constructor takes the rules and then `network_options`. It is also given
`critic_sees_state=True` if the config sets that.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable

from numpy.typing import NDArray
from torch import Tensor

from agents.base import Masks, Observations
from rummikub_env import Rules


@runtime_checkable
class Network(Protocol):
    def features(self, observations: Observations, action_masks: Masks) -> NDArray[Any]:
        """The input, a row for each decision. It is stored, so it must not depend on weights."""

    def forward(self, features: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor]:
        """Unmasked logits `[N, actions]`, and values `[N]` or, from the mover on, `[N, 4]`.

        `state` may affect only the values.
        """


@runtime_checkable
class HasStateFeatures(Protocol):
    def state_features(self, states: NDArray[Any], action_masks: Masks) -> NDArray[Any]:
        """What `forward` gets as `state`, in place of the rows of `BatchEnv.state()`."""


@runtime_checkable
class Recurrent(Protocol):
    """Its `forward` takes the memory as a third argument."""

    memory_size: int

    def remember(self, observations: Tensor, memory: Tensor) -> Tensor:
        """The memory after one more raw observation. It is zero before a game's first."""


@runtime_checkable
class HasLosses(Protocol):
    """Its `forward` returns a third output, for auxiliary losses."""

    def losses(self, outputs: Any, racks: Tensor) -> dict[str, Tensor]:
        """Losses by name, from that output and the true racks `[N, 4, 53]`, the mover's first."""


@runtime_checkable
class PredictsRacks(Protocol):
    def rack_chances(self, features: Tensor) -> Tensor:
        """`[N, seats, 53]`: the chance that an unseen copy is in the pool, or with each rival."""


class Recipe(NamedTuple):
    """What it takes to build a network again."""

    name: str
    rules: Rules
    options: dict[str, Any]


@runtime_checkable
class HasRecipe(Protocol):
    """`make_network` adds this, so that the network can be saved."""

    recipe: Recipe


# Three optional attributes, with their defaults.


def features_version(network: object) -> int:
    """Raise it when `features` changes, and older weights are refused instead of misread."""
    return int(getattr(network, "features_version", 1))


def memory_window(network: object) -> int:
    """How many steps back gradients reach. Zero for a network with no memory."""
    return max(1, getattr(network, "memory_window", 8)) if isinstance(network, Recurrent) else 0


def loss_coefs(network: object) -> Mapping[str, float]:
    """The weight of each of its `losses`. One that is not listed has the weight 1."""
    return getattr(network, "loss_coefs", {})

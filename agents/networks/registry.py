"""From a network's name to a network. No file can make this import a module of its choosing."""

import os
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from torch import nn

from agents.importing import import_class
from agents.networks.mlp import MLP
from agents.networks.tiles import TileNetwork
from rummikub_env import Rules

NETWORKS: dict[str, type[nn.Module]] = {"tiles": TileNetwork, "mlp": MLP}
TRUST_VARIABLE = "RUMMIKUB_TRUST_NETWORK"
_trusted: set[str] = set()


def features_of(
    network: nn.Module, observations: NDArray[np.int8], action_masks: NDArray[np.int8]
) -> NDArray[Any]:
    return np.asarray(cast(Any, network).features(observations, action_masks))


def trust_network(name: str) -> None:
    """Let checkpoints that name the class `module:Class` import it, in this process."""
    _trusted.add(name)


def build_network(name: str, rules: Rules, options: Mapping[str, Any]) -> nn.Module:
    network_class = find_network(name)
    try:
        return network_class(rules, **options)
    except (TypeError, ValueError, RuntimeError) as error:  # torch's own is for memory
        raise ValueError(f"network_options do not suit the network {name}: {error}") from error


def find_network(name: str) -> type[nn.Module]:
    """The class behind one of `NETWORKS`, or behind a trusted `module:Class`."""
    if name in NETWORKS:
        return NETWORKS[name]
    if ":" not in name:
        raise ValueError(f"network: {name!r} is not {', '.join(NETWORKS)} or module:Class")
    if name not in _trusted and name not in os.environ.get(TRUST_VARIABLE, "").split(","):
        raise ValueError(
            f"the network {name!r} is someone's own class, and importing it runs their code; "
            f"to allow that, set {TRUST_VARIABLE} to that name"
        )
    module, _, class_name = name.rpartition(":")
    found = import_class(module, class_name)
    if not (isinstance(found, type) and issubclass(found, nn.Module) and "features" in dir(found)):
        raise ValueError(f"network: {name} is not a torch.nn.Module with a `features` method")
    return found

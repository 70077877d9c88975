"""From a network's name to a network. No file can make this import a module of its choosing."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from torch import nn

from agents.networks.mlp import MLP
from agents.networks.predictor import RackPredictor
from agents.networks.recurrent import RecurrentNetwork
from agents.networks.tiles import TileScorer
from agents.networks.tiles_v1.network import TileNetwork
from agents.support.importing import import_class
from rummikub_env import Rules

NETWORKS: dict[str, type[nn.Module]] = {
    "tiles": TileScorer,
    "mlp": MLP,
    "recurrent": RecurrentNetwork,
    "predictor": RackPredictor,
}
TRUST_VARIABLE = "RUMMIKUB_TRUST_NETWORK"
_trusted: set[str] = set()
_made: dict[str, type[nn.Module]] = {}  # so that loading does not run the user's script again


def features_of(
    network: nn.Module, observations: NDArray[np.int8], action_masks: NDArray[np.int8]
) -> NDArray[Any]:
    return np.asarray(cast(Any, network).features(observations, action_masks))


def state_features_of(
    network: nn.Module, states: NDArray[np.int8], action_masks: NDArray[np.int8]
) -> NDArray[Any]:
    """What its critic is given: the states themselves, unless it has `state_features`."""
    made = getattr(network, "state_features", None)
    return np.asarray(made(states, action_masks)) if made else states


def trust_network(name: str) -> None:
    """Let checkpoints that name the class `module:Class` import it, in this process."""
    _trusted.add(name)


class Recipe(NamedTuple):
    """What it takes to build a network again. One that was built here has it as `recipe`."""

    name: str
    rules: Rules
    options: dict[str, Any]


def make_network(kind: str | type[nn.Module], rules: Rules | str, /, **options: Any) -> Any:
    """A new network that `save_policy` can store: a built-in one, `module:Class`, or a class."""
    name = kind if isinstance(kind, str) else _name_of(kind)
    trust_network(name)
    if not isinstance(kind, str):
        _made[name] = _checked(kind, name)
    return build_network(name, Rules.of(rules), options)


def build_network(name: str, rules: Rules, options: Mapping[str, Any]) -> nn.Module:
    """As `make_network`, for a name that may come from a file."""
    network_class, arguments = find_network(name), dict(options)
    try:
        if name == "tiles":
            network_class = _tiles_on(arguments.pop("features", TileScorer.features_version))
        network: Any = network_class(rules, **arguments)
    except (TypeError, ValueError, RuntimeError) as error:  # torch's own is for memory
        raise ValueError(f"network_options do not suit the network {name}: {error}") from error
    network.recipe = Recipe(name, rules, dict(options))
    return cast(nn.Module, network)


def _tiles_on(features: object) -> type[nn.Module]:
    for version in TileNetwork, TileScorer:
        if features == version.features_version:
            return version
    raise ValueError(f"this release has versions 1 and 2 of its features, and not {features!r:.20}")


def features_option(policy: Mapping[str, Any]) -> dict[str, Any]:
    """The option that builds a stored network on the features that it was trained on."""
    return {"features": policy.get("features", 1)} if policy["network"] == "tiles" else {}


def recipe_of(network: nn.Module) -> Recipe:
    if not isinstance(recipe := getattr(network, "recipe", None), Recipe):
        raise ValueError("make the network with make_network, which notes how to make it again")
    return recipe


def _name_of(kind: type) -> str:
    built_in = [name for name, known in NETWORKS.items() if known is kind]
    script = getattr(sys.modules["__main__"], "__file__", None)
    module = Path(script).stem if script and kind.__module__ == "__main__" else kind.__module__
    return built_in[0] if built_in else f"{module}:{kind.__name__}"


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
    return _made.get(name) or _checked(import_class(module, class_name), name)


def _checked(found: object, name: str) -> type[nn.Module]:
    if not (isinstance(found, type) and issubclass(found, nn.Module) and "features" in dir(found)):
        raise ValueError(f"network: {name} is not a torch.nn.Module with a `features` method")
    return found

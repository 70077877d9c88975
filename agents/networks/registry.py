"""From a network's name to a network. No file can make this import a module of its choosing."""

import hashlib
import inspect
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import nn

from agents.networks.grid.network import GridNetwork
from agents.networks.legacy import stored_class
from agents.networks.mlp import MLP
from agents.networks.predictor import RackPredictor
from agents.networks.protocols import HasRecipe, Network, Recipe
from agents.networks.recurrent import RecurrentNetwork
from agents.networks.tiles import TileScorer
from agents.support.importing import import_class, name_class, portable_name
from rummikub_env import Rules

NETWORKS: dict[str, type[nn.Module]] = {
    "grid": GridNetwork,
    "tiles": TileScorer,
    "mlp": MLP,
    "recurrent": RecurrentNetwork,
    "predictor": RackPredictor,
}
TRUST_VARIABLE = "RUMMIKUB_TRUST_NETWORK"
_trusted: list[str] = []


def make_network(kind: str | type[nn.Module], rules: Rules | str, /, **options: Any) -> Any:
    """A new network that `save_policy` can store: a built-in one, `module:Class`, or a class."""
    names = {cls: name for name, cls in NETWORKS.items()}
    name = kind if isinstance(kind, str) else names.get(kind) or name_class(kind)
    trust_network(name)
    network_class, rules, arguments = _find_class(name), Rules.of(rules), dict(options)
    try:
        if name == "tiles" and "features" in arguments:
            network_class = stored_class(arguments.pop("features"))
        network: Any = network_class(rules, **arguments)
    except (TypeError, ValueError, RuntimeError) as error:  # torch's own is for memory
        raise ValueError(f"network_options do not suit the network {name}: {error}") from error
    network.recipe = Recipe(name, rules, options)
    return network


def accepts_option(name: str, option: str) -> bool:
    """Whether the named network's constructor has this parameter."""
    return option in inspect.signature(_find_class(name)).parameters


def trust_network(name: str) -> None:
    """Allow importing this class in this process, for files that name it or a copy of it."""
    _trusted.insert(0, name)


def trusted_name(policy: Mapping[str, Any]) -> str:
    """The name by which to make a stored network. A user's class is taken from where it is trusted.

    That is where its author had it, or any exact copy of the author's file.
    """
    if ":" not in (name := str(policy["network"])):
        return name
    allowed = [*_trusted, *os.environ.get(TRUST_VARIABLE, "").split(",")]
    for other in [name] if name in allowed else allowed:
        file = Path(other.rpartition(":")[0]).expanduser()
        differs = file.is_file() and policy.get("source") not in (None, digest(file.read_bytes()))
        if other == name or (portable_name(other) == portable_name(name) and not differs):
            return other
    raise ValueError(
        f"the network {name!r} is a user's class, and importing it runs their code. To allow "
        f"that, set {TRUST_VARIABLE} to that name, or to the copy in the run's folder: "
        f"{TRUST_VARIABLE}=RUN/code/{portable_name(name)}"
    )


def digest(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()


def recipe_of(network: nn.Module) -> Recipe:
    if not isinstance(network, HasRecipe):
        raise ValueError("make the network with make_network, which notes how to make it again")
    return network.recipe


def _find_class(name: str) -> type[nn.Module]:
    if name in NETWORKS:
        return NETWORKS[name]
    if ":" not in name:
        raise ValueError(f"network: {name!r} is not {', '.join(NETWORKS)} or module:Class")
    found = import_class(name)
    if not (
        isinstance(found, type) and issubclass(found, nn.Module) and issubclass(found, Network)
    ):
        raise ValueError(f"network: {name} is not a torch.nn.Module with a `features` method")
    return found

"""Starting a run from stored weights."""

from pathlib import Path
from typing import Any

from agents.networks.policy_file import read_policy
from agents.networks.registry import trusted_name
from agents.pretrained import is_pretrained, paths_of
from agents.support.importing import portable_name
from agents.training.config import RunConfig


def initial_policy(config: RunConfig) -> dict[str, Any] | None:
    """The contents of the file that `init_from` names, if it names one.

    Bare `pretrained` is the strongest network of the shape that the config asks for, so that a
    config goes on working when another is shipped.
    """
    if config.init_from is None:
        return None
    rules, name, any_seats = config.game_rules(), config.init_from, len(set(config.players)) > 1
    paths = paths_of(name, rules, any_seats) if is_pretrained(name) else [Path(name).expanduser()]
    if not paths[0].exists():
        raise ValueError(f"init_from: there is no checkpoint or run at {paths[0]}")
    policies = [read_policy(path, rules) for path in paths]
    asked = config.model_dump(exclude_unset=True)
    options = asked.pop("network_options", {}).items()
    for policy in policies:
        own = _network_settings(policy)
        is_same_kind = all(own.get(key, value) == value for key, value in asked.items())
        if is_same_kind and options <= own["network_options"].items():
            return policy
    return policies[-1]


def with_inherited_network(config: RunConfig) -> RunConfig:
    """Take the network's settings from `init_from`, where the config leaves them open."""
    if not (policy := initial_policy(config)):
        return config
    inherited = _network_settings(policy)
    if "network" not in config.model_fields_set:
        inherited["network"] = trusted_name(policy)  # The file alone may not import a class.
    elif portable_name(config.network) != portable_name(policy["network"]):
        raise ValueError(f"network is {config.network}, but init_from holds {policy['network']}")
    return config.of(inherited | config.model_dump(exclude_unset=True))


def _network_settings(policy: dict[str, Any]) -> dict[str, Any]:
    options = dict(policy["network_options"])
    return {
        "network": policy["network"],
        "critic_sees_state": options.pop("critic_sees_state", False),
        "network_options": options,
    }

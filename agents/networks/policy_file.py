"""The stored format: one dict of tensors and plain values, written whole or not at all.

A policy file holds `format`, `version` and what `describe_policy` returns. Older ones lack `task`,
`reward`, `deterministic`, `source` or `features`. A run's has `departures` too, and its
checkpoints add `training`: all that it takes to resume. If it has `members`, its agent is their
mixture, and its own `weights` are only those that were being trained.
"""

import io
import json
import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import nn

from agents.networks.protocols import features_version
from agents.networks.registry import digest, recipe_of
from agents.support.importing import sources_of
from rummikub_env import Layout, Rules, Task
from rummikub_env.support.files import write_whole

FORMAT = "rummikub-ppo"  # whatever method made the weights
VERSION = 1
POLICY_FILE = "policy.pt"  # in a run's folder
_POLICY_TYPES = {"rules": dict, "network": str, "network_options": dict, "weights": dict}


def save_policy(
    path: str | Path, network: nn.Module, *, task: str | None = None, deterministic: bool = False
) -> None:
    """Write a file that `agents.load` opens. A `deterministic` agent plays its best logit."""
    if (found := Task.of(task)) and (misfit := recipe_of(network).rules.misfit(found.rules)):
        raise ValueError(f"the network is not one for {found.name}: it was made for {misfit}")
    name, reward = (found.name, found.reward) if found else (None, "win")
    policy = describe_policy(network, name, reward, deterministic)
    try:
        policy["network_options"] = json.loads(json.dumps(policy["network_options"]))
    except TypeError as error:
        raise ValueError(f"a policy file holds only plain options: {error}") from None
    write_checkpoint(Path(path), policy)


def describe_policy(
    network: nn.Module, task: str | None, reward: str, deterministic: bool
) -> dict[str, Any]:
    recipe = recipe_of(network)
    return {
        "task": task,
        "reward": reward,
        "deterministic": bool(deterministic),
        "rules": recipe.rules.to_dict(),
        "network": recipe.name,
        "source": next(map(digest, sources_of(recipe.name).values()), None),
        "network_options": recipe.options,
        "features": features_version(network),
        "weights": _weights_of(network),
    }


def describe_members(shares: Mapping[nn.Module, float]) -> list[dict[str, Any]]:
    return [{"weights": _weights_of(each), "share": float(shares[each])} for each in shares]


def _weights_of(network: nn.Module) -> dict[str, torch.Tensor]:
    return {key: value.cpu() for key, value in network.state_dict().items()}


def write_checkpoint(path: Path, contents: Mapping[str, Any]) -> None:
    buffer = io.BytesIO()  # torch.save to a full disk would hide the cause
    torch.save({"format": FORMAT, "version": VERSION, **contents}, buffer)
    write_whole(path, buffer.getvalue())


def read_checkpoint(path: Path) -> dict[str, Any]:
    """Open a checkpoint or a policy file. Nothing in it is run."""
    with path.open("rb") as file:
        try:
            if zipfile.ZipFile(file).testzip() is not None:  # torch.load skips the checksums
                raise zipfile.BadZipFile
            file.seek(0)
            contents = torch.load(file, map_location="cpu", weights_only=True)
        except Exception as error:  # damage can surface as almost any type
            raise ValueError(f"{path} is cut off, damaged or not a checkpoint") from error
    if not isinstance(contents, dict) or contents.get("format") != FORMAT:
        raise ValueError(f"{path} is not a Rummikub checkpoint")
    if contents.get("version") != VERSION:
        raise ValueError(
            f"{path} has format version {contents.get('version')!r:.20}, and this release reads "
            f"version {VERSION}: upgrade rummikub-env"
        )
    for key, kind in _POLICY_TYPES.items():
        if not isinstance(contents.get(key), kind):
            raise ValueError(f"{path} is damaged: it has no {key}")
    members = contents.get("members", [])
    if not (isinstance(members, list) and all(map(_is_member, members))):
        raise ValueError(f"{path} is damaged: each of its members needs weights and a share")
    if ":" not in contents["network"]:
        _require_sizes_held(contents, path)
    return contents


def _is_member(stored: object) -> bool:
    match stored:
        case {"weights": dict(), "share": float(share)}:
            return 0 < share < math.inf
    return False


def _require_sizes_held(policy: Mapping[str, Any], path: Path) -> None:
    """A built-in network's options are sizes, so a small file cannot have a huge one built."""
    lengths = [n for tensor in policy["weights"].values() for n in getattr(tensor, "shape", ())]
    for key, size in policy["network_options"].items():
        if (
            isinstance(size, int)
            and not key.endswith("_coef")
            and size > max([len(lengths), *lengths])
        ):
            raise ValueError(f"{path} is damaged: its weights are too few for {key}={size}")


def read_policy(path: Path, rules: Rules) -> dict[str, Any]:
    """The contents of a file or of a run's policy file, if its spaces fit `rules`."""
    if path.is_dir():
        if not (path / POLICY_FILE).exists():
            raise ValueError(f"{path} is not a run's folder: it has no {POLICY_FILE}")
        path /= POLICY_FILE
    policy = read_checkpoint(path)
    trained = Rules.from_dict(policy["rules"])
    have, need = ((Layout(each).size, each.num_actions) for each in (trained, rules))
    if have != need:
        raise ValueError(
            f"{path} was trained for {trained.name} (observations of {have[0]}, {have[1]} actions) "
            f"and does not fit {rules.name} (observations of {need[0]}, {need[1]} actions)"
        )
    return policy


def load_weights(network: nn.Module, policy: Mapping[str, Any], source: object) -> None:
    if (stored := policy.get("features", 1)) != features_version(network):
        raise ValueError(
            f"{source} was trained on version {stored!r:.20} of its network's features, and this "
            f"release makes version {features_version(network)}"
        )
    try:
        network.load_state_dict(policy["weights"])
    except RuntimeError as error:
        first_misfit = str(error).splitlines()[1].strip()
        raise ValueError(f"{source} does not fit the network: {first_misfit:.200}") from None

"""What only stored networks need: `tiles` on version 1 of its features. A reader can skip this."""

from collections.abc import Mapping
from typing import Any

from torch import nn

from agents.networks.legacy.tiles_v1 import TileNetwork
from agents.networks.tiles import TileScorer


def stored_class(features: object) -> type[nn.Module]:
    """The class of `tiles` for a version of its features."""
    for version in TileNetwork, TileScorer:
        if features == version.features_version:
            return version
    raise ValueError(f"this release has versions 1 and 2 of its features, and not {features!r:.20}")


def stored_options(policy: Mapping[str, Any]) -> dict[str, Any]:
    """The option that makes a stored `tiles` on the features that it was trained on."""
    return {"features": policy.get("features", 1)} if policy["network"] == "tiles" else {}

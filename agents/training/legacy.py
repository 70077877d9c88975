"""Reading the configs and run folders of earlier releases. A reader can skip this."""

from collections.abc import Mapping
from typing import Any

import torch

_BEFORE_METHODS = {
    **{"method": "ppo", "optimiser": "adam", "late_starts": 0.0, "hurried_games": 0.0},
    **{"all_seats": False, "stop_coef": 0.0, "value_lambda": None},
}


def with_absent_settings(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored run goes on as it was trained, whatever today's defaults are for newer keys."""
    return dict(stored) if "method" in stored else _BEFORE_METHODS | dict(stored)


def implied_network(options: object) -> dict[str, str]:
    """A config may have left the network to the default of its day, and give that one's options."""
    for option, network in ("features", "tiles"), ("layers", "mlp"):
        if isinstance(options, dict) and option in options:
            return {"network": network}
    return {}


def upgrade(checkpoint: dict[str, Any], settings: Mapping[str, Any]) -> None:
    """Give a checkpoint all of today's keys. `settings` are those of its run's config.yaml."""
    training = checkpoint["training"]
    if "history" not in training:  # The file may have been edited, so the checkpoint comes first.
        num_games = sum(len(games["occupants"]) for games in training["games"])
        known = {"network": checkpoint["network"], "num_games": num_games}
        training["history"] = [
            {"steps": 0, "config": {**settings, **known, **training.get("settings", {})}}
        ]
    training.setdefault("method", [{}])
    for row in training["curve"]:
        row.setdefault("steps_trained", row["steps"])
    for games in training["games"]:
        games.setdefault("retired", [])
        # The byte that held must_play means the same as a hold limit of 0 or 1.
        games["layout"] = games["layout"].replace("('must_play', '|b1')", "('hold_limit', '|i1')")
        if (waiting := games["open"].pop("waiting", None)) is not None and games["open"]:
            games["open"]["games"], games["open"]["seats"] = torch.nonzero(waiting, as_tuple=True)

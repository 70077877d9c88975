"""What a run was really trained with: a config for each stretch of its steps.

A checkpoint holds this as a list of stages, each with the `steps` at which it began and its
`config`. Resuming with another config adds a stage, if the change is allowed.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import rummikub_env as rk
from agents.curves.seeds import BOOKKEEPING
from agents.training.config import GAME_KEYS, RunConfig

Stage = dict[str, Any]
FIXED_KEYS = (  # what a run's weights, optimiser and games depend on
    *("task", *GAME_KEYS, "method", "seed"),
    *("network", "network_options", "critic_sees_state", "init_from"),
    *("opponents", "pool_size", "num_games", "optimiser", "all_seats"),
)


def history_with(config: RunConfig, checkpoint: Mapping[str, Any] | None) -> list[Stage]:
    """The history of a run that goes on from `checkpoint` under `config`."""
    stages, new = _trained_stages(checkpoint), _every_setting(config)
    if stages and not _differing(stages[-1]["config"], new):
        return stages
    return [*stages, {"steps": checkpoint["training"]["steps"] if checkpoint else 0, "config": new}]


def changes_in(history: list[Stage]) -> list[dict[str, Any]]:
    """The contents of changes.json."""
    changes = []
    for before, after in pairwise(history):
        keys = _differing(before["config"], after["config"])
        old, new = ({key: stage["config"][key] for key in keys} for stage in (before, after))
        changes.append({"steps": after["steps"], "settings": new, "before": old})
    return changes


def checked_changes(config: RunConfig, checkpoint: Mapping[str, Any], run: object) -> list[str]:
    """The keys by which `config` would change what the run learns, if it may change them."""
    training, new = checkpoint["training"], _every_setting(config)
    rules = rk.Rules.from_dict(checkpoint["rules"]).to_dict()
    old = training["history"][-1]["config"]
    fixed = {key: old[key] for key in FIXED_KEYS if key in old}
    for was, now in (fixed, new), (rules, config.game_rules().to_dict()):
        for key in _differing(was, now):
            raise ValueError(
                f"{key} cannot change: {run} was trained with {was[key]}, and its config now has "
                f"{now[key]}. Put that back, or start a new run with init_from={run}"
            )

    stages = _trained_stages(checkpoint)
    changed = _differing(stages[-1]["config"], new) if stages else []
    changed = [key for key in changed if key not in BOOKKEEPING]
    if changed and config.progress(training["steps"], training["seconds"]) >= 1:
        raise ValueError(
            f"{run} has trained for {training['steps']:,} steps in {training['seconds'] / 60:.1f} "
            f"minutes, which is past this budget. It would not train with the new "
            f"{', '.join(changed)}: give a larger budget, or start a new run"
        )
    return changed


def _every_setting(config: RunConfig) -> dict[str, Any]:
    """As plain values, and with the game's keys, which the dump of a task's config leaves out."""
    return config.model_dump(mode="json") | {key: dict(config)[key] for key in GAME_KEYS}


def _trained_stages(checkpoint: Mapping[str, Any] | None) -> list[Stage]:
    """Without a stage that was stopped before its first update."""
    training = checkpoint["training"] if checkpoint else {}
    return [stage for stage in training.get("history", []) if stage["steps"] < training["steps"]]


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """A key that either lacks is no difference: a release or a method has added or dropped it."""
    return [key for key in old if key in new and old[key] != new[key]]

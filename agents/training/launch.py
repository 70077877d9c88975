"""Starting a new run, a resumed one or a best response: first its config, then its processes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from agents.loading import is_path
from agents.networks.registry import find_network
from agents.pretrained import PRETRAINED, is_pretrained
from agents.training.config import DEFAULT_MINUTES, FIXED_KEYS, RunConfig
from agents.training.folder import RunFolder, fresh_path
from agents.training.league import POOL, SELF
from agents.training.learner import Method, initial_policy, network_settings
from agents.training.loop import run_rank
from agents.training.machine import count_processes, require_memory
from agents.training.ranks import Ranks, launched_ranks, with_workers
from agents.training.report import Outcome
from rummikub_env import Layout, Rules

_WINS = (
    "wins at least {win_rate:.1%} (95% interval {win_rate_low:.1%} to {win_rate_high:.1%}, "
    "{games:,} games); the fair share is {fair:.1%}"
)
_POINTS = (
    "scores at least {mean_score:+.1f} a game (95% interval {mean_score_low:+.1f} to "
    "{mean_score_high:+.1f}, {games:,} games); the fair share is 0"
)


def train(method: Method, config: RunConfig, out: str | Path | None) -> Outcome:
    folder = RunFolder(fresh_path(config.task or config.rules) if out is None else out)
    with launched_ranks() as ranks:
        ranks.ask_first(folder.require_unused)
        return start(method, with_inherited_network(config), folder, ranks, resuming=False)


def go_on(
    method: Method,
    folder: RunFolder,
    path: str | Path | None,
    overrides: Iterable[str],
    ranks: Ranks,
) -> Outcome:
    settings = ranks.ask_first(folder.settings)
    before = method.config_class.of(settings)
    ranks.ask_first(lambda: require_unedited(before, folder, folder.config))
    config = overlaid(method, settings, path, overrides, f"a new run with init_from={folder}")
    return start(method, config, folder, ranks, resuming=True)


def exploit(method: Method, agent: str, config: RunConfig, out: str | Path | None) -> Outcome:
    """How much can be won against a frozen agent: train a reply to it alone.

    From random weights a strong agent is never beaten, and there is nothing to learn from.
    So unless `config` sets `init_from`, the start is `agent`'s own weights or the pretrained ones.
    """
    if agent in (SELF, POOL):
        raise ValueError(f"{agent!r} is no frozen agent")
    if not config.final_deals:
        raise ValueError("final_deals: a best response needs games to be measured on")
    start = agent if is_path(agent) or is_pretrained(agent) else PRETRAINED
    against = {"opponents": {agent: 1}, "eval_opponents": [agent]}
    settings = {"init_from": start} | config.model_dump(exclude_unset=True) | against
    name = f"exploit-{config.task}" if config.task else "exploit"
    outcome = train(method, config.of(settings), out or fresh_path(name))
    finding = _POINTS if config.task and config.reward == "score" else _WINS
    for row in outcome.results:
        figures = finding.format_map(row | {"fair": 1 / row["players"]})
        print(f"With {row['players']} players, a best response to {row['opponent']} {figures}.")
    return outcome


def overlaid(
    method: Method,
    settings: dict[str, Any],
    path: str | Path | None,
    overrides: Iterable[str],
    instead: str,
) -> RunConfig:
    """Stored settings, with the changes that resuming allows."""
    before = method.config_class.of(settings)
    config: RunConfig = method.config_class.load(path, overrides, base=settings)
    for key in FIXED_KEYS:
        if getattr(config, key) != (was := getattr(before, key)):
            raise ValueError(f"{key} cannot change on resuming (it was {was}); start {instead}")
    return config


def require_unedited(config: RunConfig, folder: RunFolder, file: Path) -> None:
    """Hold the config in `file` to the run's last checkpoint. Early ones hold no `settings`."""
    if not (checkpoint := folder.last_checkpoint()):
        return
    training = checkpoint["training"]
    games = sum(len(own["occupants"]) for own in training["games"])
    known = {"network": checkpoint["network"], "num_games": games} | training.get("settings", {})
    written = config.game_rules().to_dict() | {key: getattr(config, key) for key in known}
    for key, value in (Rules.from_dict(checkpoint["rules"]).to_dict() | known).items():
        if written[key] != value:
            raise ValueError(
                f"{file} has {key}={written[key]}, but the run was trained with {value}, "
                f"which cannot change: put it back, or start a new run with init_from={folder}"
            )


def with_inherited_network(config: RunConfig) -> RunConfig:
    """Take the network's settings from `init_from`, where the config leaves them open."""
    if config.init_from is None:
        return config
    policy = initial_policy(config)
    if "network" not in config.model_fields_set:
        find_network(policy["network"])  # refuses a class that only the file asks for
    elif config.network != policy["network"]:
        raise ValueError(f"network is {config.network}, but init_from holds {policy['network']}")
    return config.of(network_settings(policy) | config.model_dump(exclude_unset=True))


def settled(config: RunConfig) -> RunConfig:
    """With its budget and its processes filled in, if this machine has room for it."""
    # Observations stand in for the features, to refuse a huge batch before anything compiles.
    require_memory(config, Layout(config.game_rules()).size)
    settings = config.model_dump() | {"processes": count_processes(config)}
    if config.steps is None:
        settings["minutes"] = config.minutes or DEFAULT_MINUTES
    return config.of(settings)


def start(
    method: Method, config: RunConfig, folder: RunFolder, ranks: Ranks, resuming: bool
) -> Outcome:
    config = settled(config)
    settings = config.model_dump()
    if settings["processes"] > ranks.size and method.__module__ == "__main__":
        raise ValueError(
            f"further processes cannot import {method.__name__} from the script that is running: "
            "define it in a module, or set processes=1"
        )
    job = {"config": settings, "folder": str(folder), "resuming": resuming}
    job["method"] = [method.__module__, method.__name__]
    with with_workers(ranks, settings["processes"], job) as everyone:
        return run_rank(method, config, folder, resuming, everyone)

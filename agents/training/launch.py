"""Starting a run, and resuming one."""

from collections.abc import Iterable
from pathlib import Path

from agents.networks.registry import find_network
from agents.training import folder as run
from agents.training.config import DEFAULT_MINUTES, GAME_KEYS, Config
from agents.training.config_file import load_config
from agents.training.learner import initial_policy
from agents.training.loop import Outcome, run_rank
from agents.training.ranks import count_processes, require_memory, start_ranks
from agents.yaml_files import read_settings
from rummikub_env import Layout

# What a checkpoint's weights and games depend on
_FIXED_FOR_A_RUN = (
    *("task", *GAME_KEYS, "seed"),
    *("network", "network_options", "critic_sees_state", "init_from"),
    *("opponents", "pool_size", "num_games"),
)


def train(config: Config, out: str | Path | None = None) -> Outcome:
    """Train a new agent in the folder `out`, by default a new one under runs/."""
    folder = (
        run.fresh_folder(config.task or config.rules) if out is None else Path(out).expanduser()
    )
    run.require_unused(folder)
    if config.init_from is not None:
        config = _inherit_network(config)
    return _launch(config, folder, resuming=False)


def resume(
    folder: str | Path, path: str | Path | None = None, overrides: Iterable[str] = ()
) -> Outcome:
    """Go on from a run's last checkpoint, with its config overlaid as in `load_config`."""
    folder = Path(folder).expanduser()
    if not (folder / run.CONFIG_FILE).is_file():
        raise ValueError(f"there is no run to resume in {folder}: it has no {run.CONFIG_FILE}")
    settings = read_settings(folder / run.CONFIG_FILE)
    before, config = Config.of(settings), load_config(path, overrides, base=settings)
    for key in _FIXED_FOR_A_RUN:
        if getattr(config, key) != getattr(before, key):
            raise ValueError(
                f"{key} cannot change on resuming (it was {getattr(before, key)}); "
                f"start a new run with init_from={folder}"
            )
    return _launch(config, folder, resuming=True)


def _inherit_network(config: Config) -> Config:
    """Take the network's settings from `init_from`, where the config leaves them open."""
    policy = initial_policy(config)
    if "network" not in config.model_fields_set:
        find_network(policy["network"])  # refuses a class that only the file asks for
    elif config.network != policy["network"]:
        raise ValueError(f"network is {config.network}, but init_from holds {policy['network']}")
    options = dict(policy["network_options"])
    inherited = {
        "network": policy["network"],
        "critic_sees_state": options.pop("critic_sees_state", False),
        "network_options": options,
    }
    return Config.of(inherited | config.model_dump(exclude_unset=True))


def _launch(config: Config, folder: Path, resuming: bool) -> Outcome:
    # Observations stand in for the features, to refuse a huge batch before anything compiles.
    require_memory(config, Layout(config.game_rules()).size)
    settings = config.model_dump() | {"processes": count_processes(config)}
    if config.steps is None:
        settings["minutes"] = config.minutes or DEFAULT_MINUTES
    config = Config.of(settings)
    job = {"config": settings, "folder": str(folder), "resuming": resuming}
    with start_ranks(config, job) as ranks:
        return run_rank(config, folder, resuming, ranks)

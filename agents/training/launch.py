"""Starting a run: first its config is settled, then its processes start."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from agents.training.config import DEFAULT_MINUTES, RunConfig
from agents.training.distributed import Ranks, launched_ranks, with_workers
from agents.training.folder import RunFolder, fresh_path
from agents.training.init_from import with_inherited_network
from agents.training.machine import count_processes, require_memory
from agents.training.method import Method
from agents.training.run import Outcome, run_rank
from rummikub_env import Layout


def train(method: type[Method], config: RunConfig, out: str | Path | None) -> Outcome:
    with launched_ranks() as ranks:
        folder = new_folder(out, config.task or config.rules, ranks)
        return start(method, settled(with_inherited_network(config)), folder, ranks, resuming=False)


def new_folder(out: str | Path | None, name: str, ranks: Ranks) -> RunFolder:
    folder = RunFolder(out or ranks.broadcast_from_rank0(partial(fresh_path, name)))
    ranks.broadcast_from_rank0(folder.require_unused)
    return folder


def settled(config: RunConfig) -> RunConfig:
    """With its budget and its processes filled in, if this machine has room for it."""
    # Observations stand in for the features, to refuse a huge batch before anything compiles.
    require_memory(config, Layout(config.game_rules()).size)
    settings = config.model_dump() | {"processes": count_processes(config)}
    if config.steps is None:
        settings["minutes"] = config.minutes or DEFAULT_MINUTES
    return config.of(settings)


def start(
    method: type[Method],
    config: RunConfig,
    folder: RunFolder,
    ranks: Ranks,
    resuming: bool,
    before_writing: Callable[[], None] = lambda: None,
) -> Outcome:
    """Run a settled config, on `ranks` or on as many more as it asks for."""
    run = partial(run_rank, method, config, folder, resuming)
    if config.processes in (None, ranks.size):
        return run(ranks, before_writing)
    with with_workers(config.processes, run) as ranks:
        return run(ranks, before_writing)

"""One config under several seeds, run in turn into one folder."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from agents.curves.reading import read_table
from agents.training import launch, sweep_report
from agents.training.config import RunConfig
from agents.training.folder import RunFolder, fresh_path
from agents.training.learner import Method
from agents.training.ranks import Ranks, launched_ranks
from agents.training.report import Outcome
from agents.training.sweep_folder import SweepFolder, checked_seeds, read_sweep


def sweep(
    method: Method, config: RunConfig, seeds: Iterable[int], out: str | Path | None
) -> Outcome:
    seeds = checked_seeds(seeds)
    path = fresh_path(f"{config.task or config.rules}-sweep") if out is None else Path(out)
    with launched_ranks() as ranks:
        config = launch.settled(launch.with_inherited_network(config))
        folder = SweepFolder(path, config, seeds, resuming=False)
        ranks.ask_first(folder.require_unused)
        return _run_seeds(method, config, folder, ranks)


def resume(
    method: Method,
    run: str | Path,
    path: str | Path | None,
    overrides: Iterable[str],
    seeds: Iterable[int] | None = None,
) -> Outcome:
    """Go on with a sweep, to which `seeds` may add, or with a single run."""
    own = RunFolder(run)
    with launched_ranks() as ranks:
        if stored := ranks.ask_first(lambda: read_sweep(own.path)):
            settings, old_seeds = stored
        elif seeds is None:
            return launch.go_on(method, own, path, overrides, ranks)
        else:
            raise ValueError(f"there is no sweep in {own}, so it takes no seeds")
        seeds = old_seeds if seeds is None else checked_seeds(seeds)
        for lost in set(old_seeds) - set(seeds):
            raise ValueError(f"seeds can only be added to a sweep, and this one has {lost} too")
        config = launch.settled(launch.overlaid(method, settings, path, overrides, "a new sweep"))
        folder = SweepFolder(own.path, config, seeds, resuming=True)
        for seed, each in folder.runs.items():
            ranks.ask_first(
                partial(launch.require_unedited, _seeded(config, seed), each, folder.file)
            )
            ranks.ask_first(partial(_require_within_budget, config, each))
        return _run_seeds(method, config, folder, ranks)


def _run_seeds(method: Method, shared: RunConfig, folder: SweepFolder, ranks: Ranks) -> Outcome:
    runs: list[Outcome] = []
    with folder:
        for number, (seed, own) in enumerate(folder.runs.items(), start=1):
            config = _seeded(shared, seed)
            done = ranks.ask_first(partial(_finished, config, own))
            if ranks.rank == 0:
                state = f": finished, in {own}" if done else ""
                print(f"Seed {seed}, {number} of {len(folder.runs)}{state}", flush=True)
            runs.append(done or launch.start(method, config, own, ranks, folder.resuming))
            if runs[-1].signal:
                break
        signal = runs[-1].signal
        rows = [] if signal else ranks.ask_first(lambda: sweep_report.close(shared, folder))
    return Outcome(folder.path, sum(run.steps for run in runs), rows, signal, tuple(runs))


def _seeded(config: RunConfig, seed: int) -> RunConfig:
    return config.of(config.model_dump() | {"seed": seed})


def _require_within_budget(config: RunConfig, folder: RunFolder) -> None:
    """A seed that went further under another budget would be averaged with shorter runs."""
    if not (checkpoint := folder.last_checkpoint()):
        return
    steps, seconds = checkpoint["training"]["steps"], checkpoint["training"]["seconds"]
    if config.progress(steps, seconds) < 1:
        return
    own = config.of(folder.settings())
    if (own.steps, own.minutes) != (config.steps, config.minutes):
        raise ValueError(
            f"{folder} has trained for {steps:,} steps in {seconds / 60:.1f} minutes, which is "
            "past the sweep's budget: resume with a larger one, or start a new sweep"
        )


def _finished(config: RunConfig, folder: RunFolder) -> Outcome | None:
    """How the run ended, if it ran to its end under this very config."""
    if not folder.finished.exists() or not (checkpoint := folder.last_checkpoint()):
        return None
    if config.of(folder.settings()).model_dump() != config.model_dump():
        return None
    rows = []
    if config.final_deals and config.eval_opponents:
        if not folder.results.exists():
            return None
        rows = sweep_report.as_rows(read_table(folder.results).assign(task=config.task))
    return Outcome(folder.path, checkpoint["training"]["steps"], rows, signal=0)

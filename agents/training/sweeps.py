"""A sweep is one config trained under several seeds, in turn, with a run's folder for each."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, cast

import pandas as pd

from agents.curves.reading import SEED_PREFIX, read_run, read_table
from agents.curves.seeds import mean_curve, mean_table, require_comparable
from agents.support.importing import fall_back_on, sources_of
from agents.support.tables import to_csv
from agents.training import exploit, launch, report
from agents.training.config import BUDGETS, RunConfig
from agents.training.distributed import Ranks, launched_ranks
from agents.training.evaluator import Row
from agents.training.folder import RunFolder, stored_settings, write_settings
from agents.training.history import checked_changes
from agents.training.init_from import with_inherited_network
from agents.training.method import Method
from agents.training.run import Outcome, last_evaluation
from rummikub_env.support.checks import whole_number
from rummikub_env.support.files import write_whole

_MAX_SEEDS = 1000


def train(
    method: type[Method], config: RunConfig, seeds: Iterable[int], out: str | Path | None
) -> Outcome:
    seeds = _checked(seeds)
    with launched_ranks() as ranks:
        folder = launch.new_folder(out, f"{config.task or config.rules}-sweep", ranks)
        config = launch.settled(with_inherited_network(config))
        return _train_seeds(method, config, seeds, folder, ranks, resuming=False)


def resume(
    find_method: Callable[[str], type[Method]],
    run: Path,
    path: str | Path | None,
    overrides: Iterable[str],
    seeds: Iterable[int] | None,
) -> Outcome:
    """Go on with a sweep, to which `seeds` may add, or with a single run."""
    folder = RunFolder(run)
    with launched_ranks() as ranks:
        settings = ranks.broadcast_from_rank0(partial(_settings_in, folder, seeds is not None))
        old_seeds = settings.pop("seeds", None)
        for code in folder.code, *folder.path.glob(f"{SEED_PREFIX}*/{folder.code.name}"):
            fall_back_on(code)
        method = find_method(str(settings["method"]))
        config = method.config_class.load(path, overrides, settings)
        if config.method != settings["method"]:
            raise ValueError(f"method cannot change: start a new run with init_from={folder}")
        if old_seeds is None:
            return exploit.resume(method, launch.settled(config), folder, ranks)
        if "seed" in config.model_fields_set:
            raise ValueError("seed cannot change in a sweep: add to it with --seeds")
        seeds = _checked(old_seeds if seeds is None else seeds)
        for lost in set(_checked(old_seeds)) - set(seeds):
            raise ValueError(f"seeds can only be added to a sweep, and this one has {lost} too")
        return _train_seeds(method, launch.settled(config), seeds, folder, ranks, resuming=True)


def _settings_in(folder: RunFolder, needs_sweep: bool) -> dict[str, Any]:
    if folder.sweep_config.is_file():
        return stored_settings(folder.sweep_config, last="seeds")
    if needs_sweep:
        raise ValueError(f"there is no sweep in {folder}, so it takes no seeds")
    return stored_settings(folder.config)


def _checked(given: object) -> list[int]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ValueError(f"seeds should be a list such as [0, 1, 2], not {given!r:.60}")
    seeds = [whole_number("a seed", seed, 0, 2**62 - 1) for seed in islice(given, _MAX_SEEDS + 1)]
    if not 1 <= len(seeds) <= _MAX_SEEDS:
        raise ValueError(f"a sweep has 1 to {_MAX_SEEDS:,} seeds")
    seed, count = Counter(seeds).most_common(1)[0]
    if count > 1:
        raise ValueError(f"seed {seed} is given twice, and would only repeat its run")
    return seeds


def _train_seeds(
    method: type[Method],
    shared: RunConfig,
    seeds: list[int],
    sweep: RunFolder,
    ranks: Ranks,
    resuming: bool,
) -> Outcome:
    configs = [shared.of(shared.model_dump() | {"seed": seed}) for seed in seeds]
    folders = [RunFolder(sweep.path / f"{SEED_PREFIX}{seed}", sweep.path) for seed in seeds]
    plan = list(zip(configs, folders, strict=True))
    ranks.broadcast_from_rank0(lambda: [_finished(*run) for run in plan])  # refuses before any work
    runs: list[Outcome] = []
    with ExitStack() as stack:

        @cache
        def claim() -> None:
            """Only once a seed has accepted the config, so that a bad one leaves no trace."""
            stack.enter_context(sweep.locked(resuming))
            settings = shared.model_dump(mode="json", exclude={"seed"}) | {"seeds": seeds}
            write_settings(sweep.sweep_config, settings, last="seeds")
            for outdated in sweep.results, sweep.curve:
                outdated.unlink(missing_ok=True)

        for number, (config, folder) in enumerate(plan, start=1):
            done = ranks.broadcast_from_rank0(partial(_finished, config, folder))
            if ranks.rank == 0:
                state = f": finished, in {folder}" if done else ""
                print(f"Seed {config.seed}, {number} of {len(plan)}{state}", flush=True)
            runs.append(done or launch.start(method, config, folder, ranks, resuming, claim))
            if signal := runs[-1].signal:
                break
        close = partial(_close, shared, sweep, runs, claim)
        rows = [] if signal else ranks.broadcast_from_rank0(close)
    return Outcome(sweep.path, sum(run.steps for run in runs), rows, signal, tuple(runs))


def _finished(config: RunConfig, folder: RunFolder) -> Outcome | None:
    """How the run ended, if it ran to its end under this very config."""
    if not (checkpoint := folder.last_checkpoint()):
        return None
    changed = [key for key in checked_changes(config, checkpoint, folder) if key not in BUDGETS]
    if checkpoint["training"]["steps"]:
        changed += map(str, folder.edited_code(sources_of(config.method, config.network)))
    if changed:
        raise ValueError(
            f"a sweep's seeds must share their settings and code, but {folder} has trained with "
            f"its own {', '.join(changed)}: put that back, or start a new sweep"
        )
    if not folder.finished.exists() or config.of(stored_settings(folder.config)) != config:
        return None
    steps, rows = checkpoint["training"]["steps"], last_evaluation(checkpoint["training"]["curve"])
    if config.final_deals and config.eval_opponents:
        if not folder.results.exists() or "departures" not in (table := read_table(folder.results)):
            return None  # The scorecard is played again, with no more training.
        rows = _rows(table.assign(task=config.task, departures=table["departures"].fillna("")))
    return Outcome(folder.path, steps, rows)


def _close(
    config: RunConfig, sweep: RunFolder, runs: list[Outcome], claim: Callable[[], None]
) -> list[Row]:
    """Show and write the means across seeds. Returns those of the runs' `results`."""
    require_comparable([run.folder for run in runs])  # One may have been resumed alone meanwhile.
    rows = []
    if all(run.results for run in runs):
        tables = [pd.DataFrame(run.results) for run in runs]
        every = pd.concat(tables)
        table = mean_table(tables).assign(games=tables[0]["games"], task=config.task)
        table = table.assign(standard=all(every["standard"]), steps=int(every["steps"].mean()))
        if config.final_deals:
            table["departures"] = max(every["departures"], key=len)
        deals = "reserved deals" if config.final_deals else "tuning deals, at the last evaluation"
        title = f"\n{config.task or config.rules} across seeds, on {deals}"
        report.show_results(config, rows := _rows(table), title, count="seeds")
        several = "The intervals are Student's t over the seeds' figures."
        print(several if len(runs) > 1 else "One seed gives no interval across seeds.")

    claim()
    if rows and config.final_deals:
        write_whole(sweep.results, to_csv(rows))
    if curves := [read_run(run.folder) for run in runs if RunFolder(run.folder).curve.exists()]:
        curve = mean_curve(curves, "steps").assign(task=config.task)
        write_whole(sweep.curve, to_csv(_rows(curve)))
    hint = f". To draw its curves: rummikub plot {sweep}" if curves else ""
    print(f"The sweep is saved in {sweep}{hint}")
    return rows


def _rows(table: pd.DataFrame) -> list[Row]:
    return cast(list[Row], table.to_dict("records"))

"""What every rank does from start to finish: train, evaluate, save. Only rank 0 writes."""

import signal
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import rich
import threadpoolctl
import torch

import rummikub_env as rk
from agents.arena.figures import Figures
from agents.arena.report import verdict
from agents.loading import OtherRulesWarning
from agents.networks.agent import Diverged
from agents.training import folder as run
from agents.training.config import Config
from agents.training.examiner import (
    Examiner,
    Row,
    as_row,
    closing_table,
    in_brief,
    is_overall,
    label,
)
from agents.training.learner import Trainer
from agents.training.logs import Log
from agents.training.ranks import Ranks

_INSISTING_SECONDS = 2  # wrappers may pass one Ctrl-C on twice; a later one is the user's own


@dataclass(frozen=True)
class Outcome:
    """How a run ended."""

    folder: Path
    steps: int
    results: list[Row]
    """The rows of results.csv; none if the run was stopped."""
    signal: int
    """The signal that stopped the run early, or 0."""


def run_rank(config: Config, folder: Path, resuming: bool, ranks: Ranks) -> Outcome:
    with ExitStack() as stack:
        stack.enter_context(_using_threads(config.threads))
        if ranks.rank > 0:  # rank 0 says it for all
            stack.enter_context(
                warnings.catch_warnings(action="ignore", category=OtherRulesWarning)
            )
        trainer = Trainer(config, ranks, run.last_checkpoint(folder) if resuming else None)
        examiner = Examiner(config, trainer.network, ranks)
        ranks.gather(None)  # every rank has accepted the config: only now is anything written
        with _catching_signals() as caught:
            if ranks.rank == 0:
                stack.enter_context(run.claim(folder, config, resuming))
                _announce(trainer, folder)
            with closing(Log(folder if ranks.rank == 0 else None, trainer.steps)) as log:
                stopped_by = _learn(trainer, examiner, folder, log, caught)
        results = []
        if ranks.rank == 0:
            _report_speed(trainer)
        if config.final_deals and not stopped_by:
            results = examiner.examine(config.final_deals, tuning=False)
        rows = [as_row(result, trainer.steps) for result in results]
        outcome = Outcome(folder, trainer.steps, rows, stopped_by)
        if ranks.rank == 0:
            _conclude(config, outcome, results, examiner)
        return outcome


def _learn(trainer: Trainer, examiner: Examiner, folder: Path, log: Log, caught: list[int]) -> int:
    """Spend the budget. Returns the signal that cut it short, or 0."""
    config, watch = trainer.config, trainer.watch
    saved_at, saved_steps = -float("inf"), 0
    while True:
        # All ranks go by rank 0's clock, and stop if any was told to.
        clocks, signals = zip(*trainer.ranks.gather((watch.seconds, max(caught))), strict=True)
        seconds, stopped_by = clocks[0], int(max(signals))
        progress = config.progress(trainer.steps, seconds)
        log.show(progress, f"{trainer.steps:,} steps, {trainer.steps_per_second:,.0f}/s")

        if not stopped_by and _evaluation_due(trainer, progress):
            with watch.timing("evaluation"):
                results = examiner.examine(config.eval_deals, tuning=True)
            _record_evaluation(trainer, results, seconds, folder, log)

        leaving = progress >= 1 or stopped_by
        if leaving or seconds - saved_at >= config.checkpoint_seconds:
            state = trainer.training_state()
            if trainer.ranks.rank == 0:
                run.save(folder, trainer.policy(), state, config.keep_checkpoints)
            saved_at, saved_steps = seconds, trainer.steps
        if leaving:
            return stopped_by

        try:
            scalars = trainer.iterate(progress)
        except Diverged as error:
            raise ValueError(
                f"{error} after step {trainer.steps:,}. The checkpoint of step {saved_steps:,} is "
                f"untouched: try --resume {folder} with a lower learning_rate"
            ) from error
        scalars["charts/SPS"] = trainer.steps_per_second
        log.scalars(trainer.steps, scalars | {f"time/{k}": v for k, v in watch.shares().items()})


def _evaluation_due(trainer: Trainer, progress: float) -> bool:
    """Whether another of the budget's `evaluations` equal parts is spent."""
    config, last = trainer.config, 0.0
    if trainer.curve:
        last = config.progress(trainer.curve[-1]["steps"], trainer.curve[-1]["seconds"])
    return int(progress * config.evaluations) > int(last * config.evaluations)


def _record_evaluation(
    trainer: Trainer, results: list[Figures], seconds: float, folder: Path, log: Log
) -> None:
    rows = [as_row(result, trainer.steps) for result in results]
    trainer.curve += [{"seconds": seconds, "steps": trainer.steps, **row} for row in rows]
    if rows and trainer.ranks.rank == 0:
        run.write_table(folder / run.CURVE_FILE, trainer.curve)
        for figure in ("win_rate", "mean_score"):
            log.scalars(trainer.steps, {f"{figure}/{label(row)}": row[figure] for row in rows})
        figures = in_brief(rows, results[0].setting.measure)
        log.say(f"{seconds:4.0f} s, {trainer.steps:,} steps: {figures}")


def _announce(trainer: Trainer, folder: Path) -> None:
    config, ranks = trainer.config, trainer.ranks
    start = f"Resuming at step {trainer.steps:,}:" if trainer.steps else "Training"
    print(
        f"{start} {config.task or config.rules} for {', '.join(map(str, config.players))} players, "
        f"on {ranks.size} x {ranks.device.type}, in {folder}",
        flush=True,
    )
    _flag_other_budget(config)
    if config.late_starts and not config.racks_grow:
        print("Racks cannot grow freely in this game, so it gets no late starts.")
    if trainer.redealt:
        print("The release or `processes` has changed, so the games under way are dealt anew.")


def _flag_other_budget(config: Config) -> None:
    task = rk.Task.of(config.task)
    if task and (config.steps != task.budget or config.init_from):
        spent = f"{config.steps:,} steps" if config.steps else f"{config.minutes:g} minutes"
        start = f", on top of {config.init_from}" if config.init_from else ""
        print(f"Not the budget of {task.name}, {task.budget:,} steps: this run has {spent}{start}.")


def _report_speed(trainer: Trainer) -> None:
    shares = ", ".join(f"{part} {share:.0%}" for part, share in trainer.watch.shares().items())
    print(
        f"{trainer.steps:,} decisions in {trainer.watch.seconds:.0f} s: "
        f"{trainer.steps_per_second:,.0f} a second, not counting evaluation\nTime: {shares}",
        flush=True,
    )


def _conclude(config: Config, outcome: Outcome, results: list[Figures], examiner: Examiner) -> None:
    if results:
        rich.print(closing_table(results))
        run.write_table(outcome.folder / run.RESULTS_FILE, outcome.results)
        if is_overall(results[-1]):
            print(verdict(results[-1]))
    if outcome.signal:
        print(f"Stopped and saved. To go on: rummikub train --resume {outcome.folder}")
        return
    if config.task:
        print(examiner.own_games())
        _flag_other_budget(config)
    else:
        print("For a result that others can compare with, train on a task. `rummikub tasks` lists")
        print("them; the headline is `python train.py --task duel-v0`.")
    print(f"The agent is saved in {outcome.folder}")


@contextmanager
def _using_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with threadpoolctl.threadpool_limits(threads, user_api="blas"):  # NumPy's own pool
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _catching_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM in a list, for the loop to act on between two updates."""
    caught, first_at = [0], float("inf")

    def note(number: int, frame: object) -> None:
        nonlocal first_at
        if number == signal.SIGINT and time.monotonic() - first_at > _INSISTING_SECONDS:
            raise KeyboardInterrupt
        first_at = min(first_at, time.monotonic())
        caught.append(number)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, note))
        yield caught

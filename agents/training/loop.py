"""What every rank does from start to finish: train, evaluate, save. Only rank 0 writes."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import Any

import threadpoolctl
import torch

from agents.loading import OtherRulesWarning
from agents.networks.agent import Diverged
from agents.support.tables import to_csv
from agents.training import report
from agents.training.config import RunConfig
from agents.training.examiner import Examiner, Meeting
from agents.training.folder import RunFolder
from agents.training.learner import Learner, Method
from agents.training.logs import Log
from agents.training.machine import choose_device
from agents.training.ranks import Ranks
from agents.training.signals import catching_signals
from rummikub_env.support.files import write_whole


def run_rank(
    method: Method, config: RunConfig, folder: RunFolder, resuming: bool, ranks: Ranks
) -> report.Outcome:
    with ExitStack() as stack:
        stack.enter_context(_using_threads(config.threads))
        if ranks.rank > 0:  # rank 0 says it for all
            stack.enter_context(
                warnings.catch_warnings(action="ignore", category=OtherRulesWarning)
            )
        ranks = replace(ranks, device=choose_device(config, ranks))
        checkpoint = ranks.ask_first(folder.last_checkpoint) if resuming else None
        learner = method(config, ranks, checkpoint)
        examiner = Examiner(config, learner.network, ranks)
        ranks.gather(None)  # every rank has accepted the config: only now is anything written
        with catching_signals() as caught:
            if ranks.rank == 0:
                stack.enter_context(folder.claim(config.model_dump(), resuming))
                report.announce(learner, folder.path)
            with closing(Log(folder.path if ranks.rank == 0 else None, learner.steps)) as log:
                stopped_by = _learn(learner, examiner, folder, log, caught)
        if ranks.rank == 0:
            report.show_speed(learner)
        examined = config.final_deals and not stopped_by
        meetings = examiner.examine(config.final_deals, tuning=False) if examined else []
        rows = [meeting.as_row(learner.steps) for meeting in meetings]
        outcome = report.Outcome(folder.path, learner.steps, rows, stopped_by)
        if ranks.rank == 0:
            try:
                if rows:
                    write_whole(folder.results, to_csv(rows))
            finally:  # a full disk must not hide the results
                report.conclude(config, outcome, meetings, examiner, folder.to_resume)
            if not stopped_by:
                folder.finished.touch()
        return outcome


def _learn(
    learner: Learner[Any], examiner: Examiner, folder: RunFolder, log: Log, caught: list[int]
) -> int:
    """Spend the budget. Returns the signal that cut it short, or 0."""
    config, watch = learner.config, learner.watch
    saved_at, saved_steps = -float("inf"), 0
    while True:
        # All ranks go by rank 0's clock, and stop if any was told to.
        clocks, signals = zip(*learner.ranks.gather((watch.seconds, max(caught))), strict=True)
        seconds, stopped_by = clocks[0], int(max(signals))
        progress = config.progress(learner.steps, seconds)
        log.show(progress, f"{learner.steps:,} steps, {learner.steps_per_second:,.0f}/s")

        if not stopped_by and _evaluation_due(learner, progress):
            with watch.timing("evaluation"):
                meetings = examiner.examine(config.eval_deals, tuning=True)
            _record_evaluation(learner, meetings, seconds, folder, log)

        leaving = progress >= 1 or stopped_by
        if leaving or seconds - saved_at >= config.checkpoint_seconds:
            state = learner.training_state()
            if learner.ranks.rank == 0:
                folder.save(learner.policy(), state, config.keep_checkpoints)
            saved_at, saved_steps = seconds, learner.steps
        if leaving:  # a signal may have come since, and must still stop a sweep
            return int(max(learner.ranks.gather(max(caught))))

        try:
            scalars = learner.iterate(progress)
        except Diverged as error:
            raise ValueError(
                f"{error} after step {learner.steps:,}. The checkpoint of step {saved_steps:,} is "
                f"untouched: try --resume {folder.to_resume} with a lower learning rate"
            ) from error
        scalars["charts/SPS"] = learner.steps_per_second
        log.scalars(learner.steps, scalars | {f"time/{k}": v for k, v in watch.shares().items()})


def _evaluation_due(learner: Learner[Any], progress: float) -> bool:
    """At step 0, and whenever another of the budget's `evaluations` equal parts is spent."""
    config, last = learner.config, 0.0
    if learner.curve:
        row = learner.curve[-1]
        last = config.progress(row.get("steps_trained", row["steps"]), row["seconds"])
    elif learner.steps == 0:
        return bool(config.evaluations)
    return int(progress * config.evaluations) > int(last * config.evaluations)


def _due_at(config: RunConfig, steps: int) -> int:
    """The step at which an evaluation fell due. Each seed passes it by another part of a batch."""
    if config.steps is None:
        return steps
    parts = int(config.progress(steps, 0) * config.evaluations)
    return parts * config.steps // config.evaluations


def _record_evaluation(
    learner: Learner[Any], meetings: list[Meeting], seconds: float, folder: RunFolder, log: Log
) -> None:
    steps, due = learner.steps, _due_at(learner.config, learner.steps)
    learner.curve += [
        {"seconds": seconds, "steps": due, **met.as_row(due), "steps_trained": steps}
        for met in meetings
    ]
    if meetings and learner.ranks.rank == 0:
        write_whole(folder.curve, to_csv(learner.curve))
        for name in ("win_rate", "mean_score"):
            log.scalars(steps, {f"{name}/{m.label}": getattr(m.figures, name) for m in meetings})
        log.say(f"{seconds:4.0f} s, {steps:,} steps: {report.in_brief(meetings)}")


@contextmanager
def _using_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with threadpoolctl.threadpool_limits(threads, user_api="blas"):  # NumPy's own pool
            yield
    finally:
        torch.set_num_threads(before)

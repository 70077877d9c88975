"""What every rank does from start to finish: train, evaluate, save. Only rank 0 writes."""

import io
import pickle
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import threadpoolctl
import torch

from agents.base import Agent
from agents.loading import Mixture, OtherRulesWarning
from agents.networks.agent import Diverged, as_agent
from agents.networks.policy_file import describe_members, describe_policy
from agents.support.importing import fall_back_on, sources_of
from agents.support.tables import to_csv
from agents.training import report
from agents.training.config import RunConfig
from agents.training.distributed import Ranks
from agents.training.evaluator import Evaluator, Row
from agents.training.folder import RunFolder
from agents.training.history import changes_in, checked_changes, history_with
from agents.training.init_from import initial_policy
from agents.training.league import copies_with
from agents.training.logging import Log
from agents.training.machine import choose_device, keep_freed_memory, require_memory
from agents.training.method import Method
from agents.training.signals import catching_signals
from rummikub_env.support.files import write_whole


@dataclass(frozen=True)
class Outcome:
    """How a run or a sweep ended."""

    folder: Path
    steps: int
    results: list[Row]
    """The rows of results.csv, or else those of the last evaluation. Empty if it was stopped."""
    signal: int = 0
    """The signal that stopped the run early, or 0."""
    runs: tuple["Outcome", ...] = ()
    """A sweep's seeds, as far as it came. Its `steps` are their sum."""


def run_rank(
    method_class: type[Method],
    config: RunConfig,
    folder: RunFolder,
    resuming: bool,
    ranks: Ranks,
    before_writing: Callable[[], None] = lambda: None,
) -> Outcome:
    keep_freed_memory()
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(config.threads)
        stack.enter_context(threadpoolctl.threadpool_limits(config.threads, user_api="blas"))
        if ranks.rank > 0:  # rank 0 says it for all
            stack.enter_context(warnings.catch_warnings())
            warnings.simplefilter("ignore", OtherRulesWarning)
        ranks = replace(ranks, device=choose_device(config.device, ranks.rank))
        checkpoint = ranks.broadcast_from_rank0(folder.last_checkpoint) if resuming else None
        if checkpoint:
            checked_changes(config, checkpoint, folder)
            fall_back_on(folder.code)
        run = Run(method_class, config, folder, ranks, checkpoint)
        ranks.gather(None)  # every rank has accepted the config: only now is anything written
        with catching_signals() as caught:
            if ranks.rank == 0:
                before_writing()
                stack.enter_context(folder.locked(resuming))
                run.begin()
            with Log(folder.path if ranks.rank == 0 else None, run.method.steps) as log:
                signal = run.train(log, caught)
        return run.finish(signal)


class Run:
    def __init__(
        self,
        method_class: type[Method],
        config: RunConfig,
        folder: RunFolder,
        ranks: Ranks,
        checkpoint: dict[str, Any] | None,
    ) -> None:
        self.config, self.folder, self.ranks = config, folder, ranks
        stored = checkpoint["training"] if checkpoint else {}
        initial = checkpoint or initial_policy(config)
        self.method = method = method_class(config, ranks, initial, stored.get("updates", 0))
        require_memory(config, method.collector.decision_bytes())
        self.agent = self._player(method.network)
        if method.members():
            self.agent = Mixture({self.agent: 1}, method.rules)
            self.agent.name = "learner"
        opponents = {name: config.at_every_table(name) for name in config.eval_opponents}
        self.evaluator = Evaluator(self.agent, opponents, config.players, config.task, ranks)
        self.history = history_with(config, checkpoint)
        self.curve: list[Row] = stored.get("curve", [])
        self.redealt = False
        if stored:
            self.load_state_dict(stored)
        method.watch.start(stored.get("seconds", 0.0), stored.get("spent", {}))

    def state_dict(self) -> dict[str, Any]:
        """What it takes to go on, beside the policy. All ranks must call this together."""
        method = self.method
        return {
            "steps": method.steps,
            "updates": method.updates,
            "seconds": method.watch.seconds,
            "spent": method.watch.spent,
            "curve": self.curve,
            "history": self.history,
            "optimiser": method.optimiser.state_dict(),
            "snapshots": [snapshot.state_dict() for snapshot in method.collector.league.snapshots],
            "games": self.ranks.gather(method.collector.state_dict()),
            "method": self.ranks.gather(_loadable(method.state_dict())),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        method, collector, rank = self.method, self.method.collector, self.ranks.rank
        method.steps = state["steps"]
        method.optimiser.load_state_dict(state["optimiser"])
        method.load_state_dict(state["method"][rank % len(state["method"])])
        collector.league.snapshots = copies_with(method.network, state["snapshots"])
        games = state["games"]
        self.redealt = len(games) != self.ranks.size or not collector.load_state_dict(games[rank])

    def begin(self) -> None:
        config, folder, method = self.config, self.folder, self.method
        folder.begin(config.model_dump(mode="json"), changes_in(self.history))
        if config.progress(method.steps, method.watch.seconds) < 1:
            folder.results.unlink(missing_ok=True)  # They are of weights that are about to go.
            folder.keep_code(sources_of(config.method, config.network), method.steps)
        report.announce(config, method.steps, self.ranks, folder.path)
        if self.redealt:
            print("The release or `processes` has changed, so unfinished games are dealt anew.")

    def train(self, log: Log, caught: list[int]) -> int:
        """Spend the budget. Returns the signal that cut it short, or 0."""
        config, method, watch = self.config, self.method, self.method.watch
        saved_at, saved_steps = -float("inf"), 0
        while True:
            # All ranks go by rank 0's clock, and stop if any was told to.
            clocks, signals = zip(*self.ranks.gather((watch.seconds, max(caught))), strict=True)
            seconds, progress = clocks[0], config.progress(method.steps, clocks[0])
            self.agent.departures = config.departures(method.steps)
            if isinstance(self.agent, Mixture):
                self.agent.members = {
                    self._player(n): share for n, share in self._members().items()
                }
            log.show(progress, f"{method.steps:,} steps, {self._steps_per_second():,.0f}/s")
            if not any(signals) and self._evaluation_is_due(progress):
                self._evaluate(seconds, log)

            leaving = progress >= 1 or any(signals)
            if leaving or seconds - saved_at >= config.checkpoint_seconds:
                self._save()
                saved_at, saved_steps = seconds, method.steps
            if leaving:  # a signal may have come since, and must still stop a sweep
                return int(max(self.ranks.gather(max(caught))))

            try:
                scalars = method.run_iteration(progress)
            except Diverged as error:
                retry = "a new sweep" if self.folder.sweep else f"--resume {self.folder}"
                raise ValueError(
                    f"{error} after step {method.steps:,}. The checkpoint of step {saved_steps:,} "
                    f"is untouched: try {retry} with a lower learning rate"
                ) from error
            scalars |= {f"time/{part}": share for part, share in watch.shares().items()}
            log.scalars(method.steps, scalars | {"charts/SPS": self._steps_per_second()})

    def finish(self, signal: int) -> Outcome:
        config, folder, steps = self.config, self.folder, self.method.steps
        if self.ranks.rank == 0:
            report.show_speed(steps, self._steps_per_second(), self.method.watch)
        if signal:
            if self.ranks.rank == 0:
                to_resume = folder.sweep or folder
                print(f"Stopped and saved. To go on: rummikub train --resume {to_resume}")
            return Outcome(folder.path, steps, [], signal)

        rows = self.evaluator.evaluate(config.final_deals, steps) if config.final_deals else []
        if self.ranks.rank == 0:
            report.show_results(config, rows, "On reserved deals, seats rotated")
            if rows:  # They are shown first, so that a full disk cannot hide them.
                write_whole(folder.results, to_csv(rows))
            report.conclude(config, self.agent, folder.path)
            folder.finished.touch()
        return Outcome(folder.path, steps, rows or last_evaluation(self.curve))

    def _player(self, network: torch.nn.Module) -> Agent:
        agent = as_agent(network, deterministic=self.method.deterministic)
        agent.values_in = self.config.reward
        return agent

    def _members(self) -> dict[torch.nn.Module, float]:
        return {network: share for network, share in self.method.members().items() if share > 0}

    def _save(self) -> None:
        config, network, state = self.config, self.method.network, self.state_dict()
        checksum = sum(float(each.detach().double().sum()) for each in network.parameters())
        if len(set(self.ranks.gather(checksum))) > 1:
            raise ValueError(
                "the processes' weights have come apart: call self.gradient_step(loss), which "
                "averages their gradients, or set processes=1"
            )
        if self.ranks.rank == 0:
            policy = describe_policy(network, config.task, config.reward, self.method.deterministic)
            policy["departures"] = self.agent.departures
            if members := self._members():
                policy["members"] = describe_members(members)
            self.folder.save(policy, state, config.keep_checkpoints)

    def _evaluation_is_due(self, progress: float) -> bool:
        """At step 0, and whenever another of the budget's `evaluations` equal parts is spent."""
        config, last = self.config, 0.0
        if self.curve:
            last = config.progress(self.curve[-1]["steps_trained"], self.curve[-1]["seconds"])
        elif self.method.steps == 0:
            return bool(config.evaluations)
        return int(progress * config.evaluations) > int(last * config.evaluations)

    def _evaluate(self, seconds: float, log: Log) -> None:
        config, steps = self.config, self.method.steps
        due = steps
        if config.steps:  # Each seed passes the step where this fell due by part of a batch.
            parts = int(config.progress(steps, 0) * config.evaluations)
            due = parts * config.steps // config.evaluations
        with self.method.watch.timing("evaluation"):
            # Each seed has deals of its own, so that a band across seeds covers their luck too.
            rows = self.evaluator.evaluate(config.eval_deals, due, tuning=True, seed=config.seed)
        self.curve += [
            {"seconds": seconds, "steps": due, **row, "steps_trained": steps} for row in rows
        ]
        if rows and self.ranks.rank == 0:
            write_whole(self.folder.curve, to_csv(self.curve))
            for name in "win_rate", "mean_score":
                log.scalars(steps, {f"{name}/{report.label(row)}": row[name] for row in rows})
            log.say(f"{seconds:4.0f} s, {steps:,} steps: {report.in_brief(config, rows)}")

    def _steps_per_second(self) -> float:
        """The learner's decisions on all ranks, over the time not spent on evaluation."""
        watch = self.method.watch
        return self.method.steps / (watch.seconds - watch.spent["evaluation"])


def last_evaluation(curve: list[Row]) -> list[Row]:
    return [row for row in curve if row["seconds"] == curve[-1]["seconds"]]


def _loadable(state: dict[str, Any]) -> dict[str, Any]:
    """A method's state as a checkpoint will give it back, or an error while there is still time."""
    try:
        torch.save(state, buffer := io.BytesIO())
        return dict(torch.load(io.BytesIO(buffer.getvalue()), "cpu", weights_only=True))
    except (pickle.PickleError, AttributeError, TypeError) as error:
        raise ValueError(
            "state_dict must return a dict of tensors, numbers, strings, lists and dicts: convert "
            "NumPy's arrays and numbers, and give a module's own state_dict()"
        ) from error

"""How fast training goes, and how soon it has learned. All in wall time."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import agents
import rummikub_env as rk
from agents.arena.evaluation import Evaluation
from agents.training.folder import RunFolder
from benchmarks.measure import Figure, Settings
from benchmarks.trainers import Peer, Run

TASK = "duel-v0"
_FIRST_EVALUATION, _LATER_BY = 8.0, 1.2  # in seconds, and as a factor
_QUICK_DEALS, _MARGIN = 150, 0.04  # a quick result this near the target earns a full evaluation


def decisions(settings: Settings) -> Iterator[Figure]:
    """The whole of `configs/sabra.yaml`, periodic evaluations included."""
    arguments = ["--config=configs/sabra.yaml", f"--seed={settings.seed}"]
    if not settings.whole_runs:
        arguments += ["--steps=1", "evaluations=0", "processes=1"]
    with _run(*arguments) as run:
        run.train()
        ours = _account(run.folder, settings)
        yield Figure(
            "Training, configs/sabra.yaml", ours["decisions/s"], "decisions/s", details=ours
        )


def learning(settings: Settings) -> Iterator[Figure]:
    """The time to beat `greedy`, beside a peer, and the time to beat `hoarder`."""
    task = [f"--config=configs/tiles/{TASK}.yaml", f"--seed={settings.seed}"]
    task += ["evaluations=0", "checkpoint_seconds=1"]
    to_greedy = partial(_time_to, 0.8, "greedy", settings)
    for network in "tiles", "mlp":
        with _run(*task, f"network={network}", f"critic_sees_state={network == 'tiles'}") as run:
            yield to_greedy(f"PPO with {network}", run)
    with closing(Peer(TASK, "greedy", settings.seed)) as peer:
        yield to_greedy("MaskablePPO", peer)
    if settings.whole_runs:
        with _run(*task, "processes=2") as run:
            yield _time_to(0.56, "hoarder", settings, "PPO", run)


@contextmanager
def _run(*arguments: str) -> Iterator[Run]:
    """A run in a scratch folder, with the kernel compiled beforehand."""
    rk.BatchEnv(1).reset()
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Run(Path(scratch, "run"), *arguments)) as run,
    ):
        yield run


def _training_state(folder: Path) -> Any:
    return (RunFolder(folder).last_checkpoint() or {})["training"]


def _account(folder: Path, settings: Settings) -> dict[str, Any]:
    """The speed, the shares of time, and what was learned at that speed."""
    learned = agents.evaluate(folder, "counter", deals=settings.deals // 2, tuning=True)
    state = _training_state(folder)
    steps, elapsed, spent = state["steps"], state["seconds"], state["spent"]
    return {
        "decisions/s": steps / elapsed,
        "without evaluation": steps / (elapsed - spent["evaluation"]),
        **{part: own / elapsed for part, own in spent.items()},
        **_wins(learned),
    }


def _time_to(
    target: float, opponent: str, settings: Settings, name: str, trainer: Run | Peer
) -> Figure:
    """The time until an evaluation reaches the target. Training is paused for each one."""
    elapsed, is_running, reached = 0.0, True, False
    details: dict[str, Any] = {}
    while is_running and not reached and elapsed < settings.training_seconds:
        later = min(max(_FIRST_EVALUATION, elapsed * _LATER_BY), settings.training_seconds)
        start = time.perf_counter()
        is_running = trainer.train(later - elapsed)
        elapsed += time.perf_counter() - start
        if agent := trainer.agent(rk.TASKS[TASK].rules):
            test = partial(agents.evaluate, agent, opponent, task=TASK, tuning=True)
            result = test(deals=min(_QUICK_DEALS, settings.deals), seed=1)
            if result.win_rate >= target - _MARGIN:
                result = test(deals=settings.deals)
                reached = result.win_rate >= target
            details = _wins(result)
    unit = "s" if reached else "s, and not reached"
    return Figure(f"To {target:.0%} against {opponent}, {name}", elapsed, unit, details=details)


def _wins(result: Evaluation) -> dict[str, Any]:
    low, high = result.win_rate_ci
    won = f"{result.win_rate:.1%} ({low:.1%} to {high:.1%}) of {result.games:,} games"
    return {f"wins against {result.opponents[0]}": won}

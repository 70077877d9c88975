"""The ways to start a run, with PPO as its method."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agents.ppo.algorithm import PPO
from agents.ppo.config import Config
from agents.training import launch, sweeps
from agents.training.report import Outcome

_GENTLE_RATE = 1e-3  # a reply starts from good weights, which the usual first rate would undo


def load_config(
    path: str | Path | None = None,
    overrides: Iterable[str] = (),
    base: Mapping[str, Any] | None = None,
) -> Config:
    """The defaults or a task's, overlaid in turn by `base`, the file and `key=value` overrides."""
    return Config.load(path, overrides, base)


def train(config: Config, out: str | Path | None = None) -> Outcome:
    """Train a new agent in the folder `out`, by default a new one under runs/."""
    return launch.train(PPO, config, out)


def sweep(config: Config, seeds: Iterable[int], out: str | Path | None = None) -> Outcome:
    """Train once with each seed in place of `config`'s, into `out`/seed-N, and sum the runs up."""
    return sweeps.sweep(PPO, config, seeds, out)


def resume(
    folder: str | Path,
    path: str | Path | None = None,
    overrides: Iterable[str] = (),
    seeds: Iterable[int] | None = None,
) -> Outcome:
    """Go on with a run or a sweep, with its config overlaid as in `load_config`.

    `seeds` lists a sweep's own, and any more to run.
    """
    return sweeps.resume(PPO, folder, path, overrides, seeds)


def exploit(agent: str, config: Config, out: str | Path | None = None) -> Outcome:
    """Train against `agent` and nobody else, whatever opponents `config` names."""
    settings = {"learning_rate": _GENTLE_RATE} | config.model_dump(exclude_unset=True)
    return launch.exploit(PPO, agent, config.of(settings), out)

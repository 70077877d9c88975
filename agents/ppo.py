"""Training from Python, by PPO or by the `method` that the config names. Loads torch."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agents.loading import AgentSpec
from agents.methods import Method, RunConfig, find_method
from agents.methods import PPOConfig as Config
from agents.networks import load_agent, trust_network
from agents.training import exploit as exploiting
from agents.training import launch, sweeps
from agents.training.run import Outcome

__all__ = [
    "Config",
    "exploit",
    "load_agent",
    "load_config",
    "resume",
    "sweep",
    "train",
    "trust_network",
]


def load_config(
    path: str | Path | None = None,
    overrides: Iterable[str] = (),
    base: Mapping[str, Any] | None = None,
) -> RunConfig:
    """The defaults or a task's, overlaid in turn by `base`, the file and `key=value` overrides."""
    return Config.load(path, overrides, base, lambda method: find_method(method).config_class)


def train(config: RunConfig, out: str | Path | None = None) -> Outcome:
    """Train a new agent in the folder `out`, by default a new one under runs/."""
    return launch.train(*_with_method(config), out)


def sweep(config: RunConfig, seeds: Iterable[int], out: str | Path | None = None) -> Outcome:
    """Train once with each seed in place of `config`'s, into `out`/seed-N, and average the runs."""
    return sweeps.train(*_with_method(config), seeds, out)


def resume(
    folder: str | Path,
    path: str | Path | None = None,
    overrides: Iterable[str] = (),
    seeds: Iterable[int] | None = None,
) -> Outcome:
    """Go on with a run or a sweep, with its config overlaid as in `load_config`.

    `seeds` lists a sweep's own, and any more to run.
    """
    return sweeps.resume(find_method, Path(folder), path, overrides, seeds)


def exploit(
    agent: AgentSpec, config: RunConfig, out: str | Path | None = None
) -> exploiting.Exploited:
    """Measure `agent`'s `exploitability`, with a reply that trains against it alone.

    A config that gives only a task is the protocol. Any other key that it gives is the reply's.
    """
    return exploiting.start(*_with_method(config), agent, out)


def _with_method(config: RunConfig) -> tuple[type[Method], RunConfig]:
    """`Config` may name any method, whose own config then takes the keys that were given."""
    method = find_method(config.method)
    if type(config) not in (Config, method.config_class):
        raise ValueError(
            f"{type(config).__name__} is not the config of the method {config.method}: "
            "name your own, as in method='mine.py:Mine'"
        )
    return method, method.config_class.of(config.model_dump(exclude_unset=True))

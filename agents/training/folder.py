"""A run's folder: its config, versions, checkpoints and tables."""

import itertools
import json
import platform
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import filelock
import yaml

import rummikub_env as rk
from agents.curves.reading import CURVE_FILE
from agents.networks.policy_file import POLICY_FILE, read_checkpoint, write_checkpoint
from agents.training.config import read_settings
from rummikub_env.support.files import PARTIAL, write_whole

SWEEP_FILE = "sweep.yaml"
_LAST_KEY = "keep_checkpoints"  # ends every run's config file, so that a cut shows


def fresh_path(name: str) -> Path:
    """A path under runs/ that is not taken."""
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := Path("runs", name)).exists())


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, and hold it against other runs."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"another run is using {folder}") from None
    with lock:
        yield


def write_settings(path: Path, settings: Mapping[str, Any], last: str) -> None:
    ordered = dict(sorted(settings.items(), key=lambda item: item[0] == last))
    write_whole(path, yaml.safe_dump(ordered, sort_keys=False, default_flow_style=None))


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = path = Path(path).expanduser()
        self.config, self.versions = path / "config.yaml", path / "versions.json"
        self.checkpoints, self.policy = path / "checkpoints", path / POLICY_FILE
        self.curve, self.results = path / CURVE_FILE, path / "results.csv"
        self.finished = path / ".finished"  # there from a run's end until it is resumed
        self.to_resume = path  # or the sweep that it is part of

    def __str__(self) -> str:
        return str(self.path)

    def require_unused(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"{self} is a file, not a folder for a run")
        ours = self.config, self.versions, self.checkpoints, self.policy, self.curve, self.results
        for path in filter(Path.exists, (self.path / SWEEP_FILE, *ours)):
            raise ValueError(
                f"{self} already holds {path.name}: choose another folder, or use --resume {self}"
            )

    @contextmanager
    def claim(self, settings: dict[str, Any], resuming: bool) -> Iterator[None]:
        """Hold the folder against other runs, and write down what is about to run in it."""
        with locked(self.path):
            if not resuming:
                self.require_unused()
            self.checkpoints.mkdir(exist_ok=True)
            for folder in self.path, self.checkpoints:
                for left_by_a_crash in folder.glob(f".*{PARTIAL}"):
                    left_by_a_crash.unlink()
            self.finished.unlink(missing_ok=True)
            write_settings(self.config, settings, _LAST_KEY)
            if not self.versions.exists():
                write_whole(self.versions, json.dumps(_versions(), indent=2))
            yield

    def settings(self) -> dict[str, Any]:
        """The keys of its config file."""
        if not self.config.is_file():
            raise ValueError(f"there is no run to resume in {self}: it has no {self.config.name}")
        if _LAST_KEY not in (settings := read_settings(self.config)):
            raise ValueError(f"{self.config} is cut short: it should go on to {_LAST_KEY}")
        return settings

    def save(self, policy: Mapping[str, Any], training: Mapping[str, Any], keep: int) -> None:
        """Add a checkpoint and renew the policy file. Only then do old checkpoints go."""
        path = self.checkpoints / f"step-{training['steps']:012d}.pt"
        write_checkpoint(path, {**policy, "training": training})
        write_checkpoint(self.policy, policy)
        for old in self._saved()[:-keep]:
            old.unlink()

    def last_checkpoint(self) -> dict[str, Any] | None:
        """None if the run was killed before its first."""
        if not (paths := self._saved()):
            if self.policy.exists():
                raise ValueError(f"{self} has lost its checkpoints; start a new run with init_from")
            return None
        try:
            checkpoint = read_checkpoint(paths[-1])
            if "training" not in checkpoint:
                raise ValueError(f"{paths[-1]} holds weights only")
        except ValueError as error:
            way_on = f"; remove it to resume from {paths[-2].name}" if len(paths) > 1 else ""
            raise ValueError(f"{error}{way_on}") from error
        return checkpoint

    def _saved(self) -> list[Path]:
        return sorted(self.checkpoints.glob(f"step-{'[0-9]' * 12}.pt"))


def _versions() -> dict[str, str]:
    system = {"python": platform.python_version(), "platform": platform.platform()}
    packages = {name: import_module(name).__version__ for name in ("numpy", "numba", "torch")}
    return system | {"rummikub-env": rk.__version__} | packages

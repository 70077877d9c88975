"""A run's folder: its config, versions, code, checkpoints and tables."""

import json
import platform
import secrets
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import filelock
import yaml

import rummikub_env as rk
from agents.curves.reading import CURVE_FILE, EXPLOITABILITY_FILE, RESULTS_FILE, SEED_PREFIX
from agents.networks.policy_file import POLICY_FILE, read_checkpoint, write_checkpoint
from agents.training import legacy
from agents.training.config import read_settings
from rummikub_env.support.files import PARTIAL, write_whole

_LAST_KEY = "keep_checkpoints"  # ends every run's config file, so that a cut shows


def fresh_path(name: str) -> Path:
    """The random part tells apart jobs that start in the same second, on any machines."""
    return Path("runs", f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}")


def write_settings(path: Path, settings: Mapping[str, Any], last: str = _LAST_KEY) -> None:
    ordered = dict(sorted(settings.items(), key=lambda item: item[0] == last))
    write_whole(path, yaml.safe_dump(ordered, sort_keys=False, default_flow_style=None))


def stored_settings(path: Path, last: str = _LAST_KEY) -> dict[str, Any]:
    if not path.is_file():
        raise ValueError(f"there is no run to resume in {path.parent}: it has no {path.name}")
    if (settings := read_settings(path)).get(last) is None:
        raise ValueError(f"{path} is cut short: it should go on to {last}")
    return legacy.with_absent_settings(settings)


class RunFolder:
    """A sweep's folder is one too, with `sweep_config` in place of `config` and the checkpoints."""

    def __init__(self, path: str | Path, sweep: Path | None = None) -> None:
        self.path = path = Path(path).expanduser()
        self.sweep = sweep  # the folder of the sweep that this run is part of
        self.config, self.sweep_config = path / "config.yaml", path / "sweep.yaml"
        self.changes, self.versions = path / "changes.json", path / "versions.json"
        self.checkpoints, self.policy = path / "checkpoints", path / POLICY_FILE
        self.curve, self.results = path / CURVE_FILE, path / RESULTS_FILE
        self.attackers, self.exploitability = path / "attackers.json", path / EXPLOITABILITY_FILE
        self.code = path / "code"
        self.finished = path / ".finished"  # there from a run's end until it is resumed

    def __str__(self) -> str:
        return str(self.path)

    def require_unused(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"{self} is a file, not a folder for a run")
        ours = [self.sweep_config, self.config, self.changes, self.versions, self.checkpoints]
        ours += [self.policy, self.curve, self.results, self.code]
        for path in filter(Path.exists, [*ours, *self.path.glob(f"{SEED_PREFIX}*")]):
            raise ValueError(
                f"{self} already holds {path.name}: choose another folder, or use --resume {self}"
            )

    @contextmanager
    def locked(self, resuming: bool) -> Iterator[None]:
        """Make the folder, and hold it against other runs."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise ValueError(f"another run is using {self}") from None
        with lock:
            if not resuming:
                self.require_unused()
            yield

    def begin(self, settings: Mapping[str, Any], changes: list[dict[str, Any]]) -> None:
        """Write down what is about to run."""
        self.checkpoints.mkdir(exist_ok=True)
        for folder in self.path, self.checkpoints:
            for left_by_a_crash in folder.glob(f".*{PARTIAL}"):
                left_by_a_crash.unlink()
        self.finished.unlink(missing_ok=True)
        write_settings(self.config, settings)
        if changes or self.changes.exists():
            write_whole(self.changes, json.dumps(changes, indent=2))
        if not self.versions.exists():
            write_whole(self.versions, json.dumps(_versions(), indent=2))

    def edited_code(self, sources: Mapping[str, bytes]) -> list[Path]:
        """The run's copies of the user's files that differ from these."""
        copies = {self.code / name: source for name, source in sources.items()}
        return [path for path in copies if path.exists() and path.read_bytes() != copies[path]]

    def keep_code(self, sources: Mapping[str, bytes], steps: int) -> None:
        """Copy the user's files. A copy that has trained is kept too, with its last step."""
        for copy in self.edited_code(sources):
            if steps and not (earlier := copy.with_suffix(f".until-step-{steps}.py")).exists():
                print(f"{copy.name} has changed. The version so far is kept as {earlier}.")
                copy.rename(earlier)
        for name, source in sources.items():
            self.code.mkdir(exist_ok=True)
            write_whole(self.code / name, source)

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
        legacy.upgrade(checkpoint, stored_settings(self.config))
        return checkpoint

    def _saved(self) -> list[Path]:
        return sorted(self.checkpoints.glob(f"step-{'[0-9]' * 12}.pt"))


def _versions() -> dict[str, str]:
    system = {"python": platform.python_version(), "platform": platform.platform()}
    packages = {name: import_module(name).__version__ for name in ("numpy", "numba", "torch")}
    own = {"rummikub-env": rk.__version__}
    with suppress(OSError, subprocess.CalledProcessError):  # An installed package has no commit.
        root = Path(__file__).parents[2]
        describe = ["git", "--git-dir=.git", "describe", "--always", "--dirty"]
        found = subprocess.run(describe, cwd=root, capture_output=True, text=True, check=True)
        own["commit"] = found.stdout.strip()
    return system | own | packages

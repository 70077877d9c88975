"""A run's folder: its config, versions, checkpoints and tables."""

import csv
import io
import itertools
import json
import platform
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock
import yaml

from agents.networks.policy_file import (
    POLICY_FILE,
    read_checkpoint,
    write_atomically,
    write_checkpoint,
)
from agents.training.config import Config

CONFIG_FILE = "config.yaml"
VERSIONS_FILE = "versions.json"
CHECKPOINTS = "checkpoints"
CURVE_FILE = "evaluations.csv"
RESULTS_FILE = "results.csv"
_OURS = (CONFIG_FILE, VERSIONS_FILE, CHECKPOINTS, POLICY_FILE, CURVE_FILE, RESULTS_FILE)
_PACKAGES = ("rummikub-env", "numpy", "numba", "torch")


def fresh_folder(name: str) -> Path:
    """A path under runs/ that is not taken."""
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := Path("runs", name)).exists())


def require_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, not a folder for a run")
    for name in _OURS:
        if (folder / name).exists():
            raise ValueError(
                f"{folder} already holds {name}: choose another folder, or use --resume {folder}"
            )


@contextmanager
def claim(folder: Path, config: Config, resuming: bool) -> Iterator[None]:
    """Hold the folder against other runs, and write down what is about to run in it."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"another run is using {folder}") from None
    with lock:
        if not resuming:
            require_unused(folder)
        settings = yaml.safe_dump(config.model_dump(), sort_keys=False, default_flow_style=None)
        write_atomically(folder / CONFIG_FILE, settings.encode())
        if not (folder / VERSIONS_FILE).exists():
            write_atomically(folder / VERSIONS_FILE, json.dumps(_versions(), indent=2).encode())
        (folder / CHECKPOINTS).mkdir(exist_ok=True)
        for left_by_a_crash in (folder / CHECKPOINTS).glob(".*.partial"):
            left_by_a_crash.unlink()
        yield


def save(folder: Path, policy: Mapping[str, Any], training: Mapping[str, Any], keep: int) -> None:
    """Add a checkpoint and renew the policy file. Only then do old checkpoints go."""
    path = folder / CHECKPOINTS / f"step-{training['steps']:012d}.pt"
    write_checkpoint(path, {**policy, "training": training})
    write_checkpoint(folder / POLICY_FILE, policy)
    for old in _checkpoints(folder)[:-keep]:
        old.unlink()


def last_checkpoint(folder: Path) -> dict[str, Any] | None:
    """None if the run was killed before its first."""
    paths = _checkpoints(folder)
    if not paths:
        if (folder / POLICY_FILE).exists():
            raise ValueError(f"{folder} has lost its checkpoints; start a new run with init_from")
        return None
    try:
        checkpoint = read_checkpoint(paths[-1])
        if "training" not in checkpoint:
            raise ValueError(f"{paths[-1]} holds weights only")
    except ValueError as error:
        way_on = f"; remove it to resume from {paths[-2].name}" if len(paths) > 1 else ""
        raise ValueError(f"{error}{way_on}") from error
    return checkpoint


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[-1]), lineterminator="\n")  # older rows may lack some
    writer.writeheader()
    writer.writerows({key: _as_text(value) for key, value in row.items()} for row in rows)
    write_atomically(path, text.getvalue().encode())


def _as_text(value: object) -> object:
    """Keep a spreadsheet from reading an agent's name as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@")) else value


def _checkpoints(folder: Path) -> list[Path]:
    return sorted((folder / CHECKPOINTS).glob(f"step-{'[0-9]' * 12}.pt"))


def version_of(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:  # run from a checkout, without installing
        return None


def _versions() -> dict[str, str | None]:
    system = {"python": platform.python_version(), "platform": platform.platform()}
    return system | {package: version_of(package) for package in _PACKAGES}

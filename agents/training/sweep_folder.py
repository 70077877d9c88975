"""A sweep's folder: the settings that its seeds share, and a run's folder for each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from agents.curves.reading import SEED_PREFIX
from agents.training.config import RunConfig, read_settings
from agents.training.folder import SWEEP_FILE, RunFolder, locked, write_settings
from rummikub_env.support.checks import whole_number

_MAX_SEEDS = 1000


def checked_seeds(given: object) -> list[int]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ValueError(f"seeds should be a list such as [0, 1, 2], not {given!r:.60}")
    seeds = [whole_number("a seed", seed, 0, 2**62 - 1) for seed in islice(given, _MAX_SEEDS + 1)]
    if not 1 <= len(seeds) <= _MAX_SEEDS:
        raise ValueError(f"a sweep has 1 to {_MAX_SEEDS:,} seeds")
    seed, count = Counter(seeds).most_common(1)[0]
    if count > 1:
        raise ValueError(f"seed {seed} is given twice, and would only repeat its run")
    return seeds


def read_sweep(path: Path) -> tuple[dict[str, Any], list[int]] | None:
    """The shared settings and the seeds, or None if the folder holds no sweep."""
    if not (file := path / SWEEP_FILE).is_file():
        return None
    settings = read_settings(file)
    if (seeds := settings.pop("seeds", None)) is None:
        raise ValueError(f"{file} is cut short: it should go on to seeds")
    return settings, checked_seeds(seeds)


class SweepFolder(ExitStack):
    """Holds its lock from the first `claim` to the end of the block."""

    def __init__(self, path: Path, config: RunConfig, seeds: list[int], resuming: bool) -> None:
        super().__init__()
        self._own = own = RunFolder(path)
        self.path, self.curve, self.results = own.path, own.curve, own.results
        self.file, self.resuming, self._claimed = own.path / SWEEP_FILE, resuming, False
        self.runs = {seed: _SeedFolder(self, seed) for seed in seeds}
        self._settings = config.model_dump(exclude={"seed"}) | {"seeds": seeds}

    def require_unused(self) -> None:
        self._own.require_unused()
        for run in self.path.glob(f"{SEED_PREFIX}*"):
            raise ValueError(f"{self.path} already holds {run.name}: choose another folder")

    def claim(self) -> None:
        """Hold the folder against other sweeps, and write down what is about to run in it."""
        if self._claimed:
            return
        self.enter_context(locked(self.path))
        if not self.resuming:
            self.require_unused()
        write_settings(self.file, self._settings, last="seeds")
        self._claimed = True


class _SeedFolder(RunFolder):
    """Claims the sweep's folder with its own, so that a refused config leaves no trace."""

    def __init__(self, sweep: SweepFolder, seed: int) -> None:
        super().__init__(sweep.path / f"{SEED_PREFIX}{seed}")
        self._sweep, self.to_resume = sweep, sweep.path

    @contextmanager
    def claim(self, settings: dict[str, Any], resuming: bool) -> Iterator[None]:
        self._sweep.claim()
        with super().claim(settings, resuming):
            for outdated in self._sweep.results, self._sweep.curve:
                outdated.unlink(missing_ok=True)
            yield

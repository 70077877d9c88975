"""Where the time goes."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

PARTS = ("environment", "opponents", "features", "inference", "update", "waiting", "evaluation")


class Stopwatch:
    """Wall time since the run began, and the seconds of it spent in each of `PARTS`."""

    def __init__(self, seconds: float = 0.0, spent: Mapping[str, float] | None = None) -> None:
        self._origin = time.perf_counter() - seconds
        self.spent = dict.fromkeys(PARTS, 0.0) | dict(spent or {})

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._origin

    @contextmanager
    def timing(self, part: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.spent[part] += time.perf_counter() - start

    def shares(self) -> dict[str, float]:
        """Each part's share of the time so far. `other` is book-keeping and saving."""
        seconds = self.seconds
        shares = {part: spent / seconds for part, spent in self.spent.items()}
        return shares | {"other": 1 - sum(shares.values())}

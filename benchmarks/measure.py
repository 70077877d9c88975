"""What every benchmark is given, and what it gives back."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Settings:
    """How long to measure."""

    games: int = 1024
    repeats: int = 3
    peer_seconds: float = 3.0
    search_seconds: float = 30.0
    positions: int | None = None
    compile: bool = True
    #: Whether runs go on for as long as their configs say.
    whole_runs: bool = True
    training_seconds: float = 900.0
    deals: int = 1000
    agent: str | None = None
    seed: int = 0


QUICK = Settings(
    games=32,
    repeats=1,
    peer_seconds=0.2,
    search_seconds=0.3,
    positions=10,
    compile=False,
    whole_runs=False,
    training_seconds=2,
    deals=2,
)


@dataclass(frozen=True)
class Figure:
    """A line of the report: `value` in `unit`, and the measurements that it comes from."""

    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Work:
    """How much was played."""

    steps: int
    turns: int
    games: int

    def rates(self, seconds: float) -> dict[str, float]:
        return {f"{name}/s": count / seconds for name, count in vars(self).items()}


def deals_for(games: int, players: int) -> int:
    """The fewest deals that give so many games. The arena plays each deal from every seat."""
    return math.ceil(games / players)


def seconds(run: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    run()
    return clock() - start


def median_of(repeats: int, measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(repeats))


def heading(*cells: str) -> None:
    """Begins a Markdown table."""
    row(*cells)
    print("|---" * len(cells) + "|")


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)

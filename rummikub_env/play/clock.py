"""The turn clock."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Clock = Callable[[], float]
"""Gives the time in seconds from any origin, like `time.monotonic`."""


@dataclass(frozen=True)
class Deadline:
    clock: Clock
    time: float

    @staticmethod
    def after(clock: Clock, seconds: float) -> "Deadline":
        return Deadline(clock, clock() + seconds)

    @property
    def seconds_left(self) -> float:
        return self.time - self.clock()

    def __reduce__(self) -> tuple[Any, ...]:
        # The clock stands still in a pickle: where that is opened, time has another origin.
        return Deadline.after, (self.clock, self.seconds_left)

"""What a person chooses for a match, on the command line or on the start page."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import rummikub_env as rk
from agents.apps.person.runner import MatchRunner

DEFAULT_OPPONENT = "greedy"


@dataclass(frozen=True)
class Setup:
    """The fields are the options of `rummikub play`."""

    rules: rk.Rules
    task: str | None = None
    opponents: tuple[str, ...] = ()
    games: int = 1
    clock: bool = False
    penalties: bool = False
    seed: int | None = None
    deal: int | None = None
    save: Path | None = None

    def __post_init__(self) -> None:
        self._match()  # so that a bad value is refused before anything starts

    def file_names(self, earlier: int = 0) -> Iterator[Path]:
        """Names for the saved games. They are numbered on from the `earlier` games of a visit."""
        if self.save:
            if self.games == 1 and not earlier:
                yield self.save
            yield from (self.save.with_stem(f"{self.save.stem}-{n}") for n in count(earlier + 1))

    @contextmanager
    def started(self, earlier: int = 0) -> Iterator[MatchRunner]:
        """The match, ready for its first deal. Its games are saved on the way out."""
        match, opponents = self._match(), self.opponents or [DEFAULT_OPPONENT]
        free = (file for file in self.file_names(earlier) if not file.exists())
        runner = MatchRunner(match, opponents, self.penalties, [*islice(free, self.games)])
        with runner.saving():
            game, rivals = self.task or self.rules.name, ", ".join(match.names[1:])
            print(f"Rummikub ({game}, --seed {match.seed}) against {rivals}")
            if self.clock:
                rk.solve([], "r1", self.rules)  # loads the solver for hints before the clock starts
            yield runner

    def _match(self) -> rk.Match:
        clock = time.monotonic if self.clock else None
        return rk.Match(
            self.rules, games=self.games, seed=self.seed, clock=clock, first_deal=self.deal
        )

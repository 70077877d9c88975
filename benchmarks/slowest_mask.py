"""A hill-climb, restarted until its time is up, towards the position whose mask takes longest."""

import random
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import rummikub_env as rk
from benchmarks.hard_positions import ANY_RACK, Puzzle, neighbour, random_puzzle
from benchmarks.measure import Figure, Settings, median_of, seconds
from benchmarks.peers import rummikub_solver_seconds
from rummikub_env.rulebook.tiles import format_tiles

STARTS = 40
"""A climb begins at the slowest of this many random positions."""
PATIENCE = 400
"""It ends after this many neighbours in a row that were no slower."""


class Timed(NamedTuple):
    seconds: float
    puzzle: Puzzle


class Climber:
    def __init__(self, rules: rk.Rules, seed: int, largest_rack: int) -> None:
        self.tried = 0
        self._rules, self._largest_rack = rules, largest_rack
        self._rng = random.Random(seed)
        self._batch = rk.BatchEnv(1, rules)
        self._analyst = rk.Analyst(rules)

    def search(self, duration: float) -> Timed:
        self.time(self._start())  # Loads the kernel.
        deadline = time.process_time() + duration
        summits = [self._climb(deadline)]
        while time.process_time() < deadline:
            summits.append(self._climb(deadline))
        # Timed afresh, since a maximum of many timings is also a maximum of their noise.
        return _slowest(self.time(summit.puzzle, repeats=15) for summit in summits)

    def _start(self) -> Puzzle:
        return random_puzzle(self._rules, self._rng, self._largest_rack)

    def _climb(self, deadline: float) -> Timed:
        best = _slowest(self.time(self._start(), 3) for _ in range(STARTS))
        failures = 0
        while failures < PATIENCE and time.process_time() < deadline:
            candidate = self.time(neighbour(best.puzzle, self._rng))
            failures += 1
            if candidate.seconds > best.seconds:
                # Time both again, so that a slow moment of the machine cannot hold the summit.
                candidate, best = self.time(candidate.puzzle, 3), self.time(best.puzzle, 3)
                if candidate.seconds > best.seconds:
                    best, failures = candidate, 0
            elif failures % 20 == 0:
                best = self.time(best.puzzle, 3)
        return best

    def time(self, puzzle: Puzzle, repeats: int = 1) -> Timed:
        """The time of the puzzle's mask, after those of its picks that are legal."""
        self.tried += 1
        step, picks = self._batch.reset(positions=[puzzle.spec()]), []
        for tile in puzzle.picks:
            if step.action_mask[0, tile]:
                step = self._batch.step([tile])
                picks.append(tile)

        def mask() -> None:
            self._analyst.action_masks(step.observation)

        elapsed = median_of(repeats, lambda: seconds(mask))
        return Timed(elapsed, replace(puzzle, picks=tuple(picks)))


def _slowest(timings: Iterator[Timed]) -> Timed:
    return max(timings, key=lambda timed: timed.seconds)


def slowest_mask(settings: Settings) -> Iterator[Figure]:
    # Under american only penalties take a rack past 15 tiles, so that size has a row of its own.
    searches = [("sabra", ANY_RACK), ("modern", ANY_RACK), ("american", 15), ("american", ANY_RACK)]
    for name, largest_rack in searches:
        climber = Climber(rk.Rules.of(name), settings.seed, largest_rack)
        elapsed, puzzle = climber.search(settings.search_seconds)
        yield Figure(
            f"Slowest mask, {name}, racks up to {largest_rack}",
            elapsed / rummikub_solver_seconds(settings),
            "rummikub-solver solves",
            at_most=4,
            details={
                "µs": elapsed * 1e6,
                "positions timed": climber.tried,
                "position": puzzle.spec(),
                "picks": format_tiles(puzzle.picks),
            },
        )

"""A hill-climb, restarted until its time is up, towards the slowest position for a query."""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import rummikub_env as rk
from benchmarks.hard_positions import Puzzle, neighbour, random_puzzle
from benchmarks.measure import Figure, Settings, median_of, seconds
from benchmarks.peers import rummikub_solver_seconds
from benchmarks.watchdog import Watchdog

STARTS = 40
"""A climb begins at the slowest of this many random positions."""
PATIENCE = 400
"""It ends after this many neighbours in a row that were no slower."""
HUNG_SECONDS = 10


class Posed:
    """A puzzle in a game, after those of its picks that are legal, and each query about it."""

    def __init__(self, puzzle: Puzzle, batch: rk.BatchEnv, analyst: rk.Analyst) -> None:
        self._batch, self._analyst = batch, analyst
        step, picks = batch.reset(positions=[puzzle.spec()]), []
        for tile in puzzle.picks:
            if step.action_mask[0, tile]:
                step = batch.step([tile])
                picks.append(tile)
        self.puzzle, self._step = replace(puzzle, picks=tuple(picks)), step

    def mask(self) -> Callable[[], object]:
        return partial(self._analyst.action_masks, self._step.observation)

    def most_tiles(self) -> Callable[[], object]:
        return partial(self._analyst.best_plays, self._step.observation, "tiles")

    def most_points(self) -> Callable[[], object]:
        return partial(self._analyst.best_plays, self._step.observation, "points")

    def small_plays(self) -> Callable[[], object]:
        return partial(self._analyst.small_plays, self._step.observation, self._step.action_mask)

    def facts(self) -> Callable[[], object]:
        return partial(self._analyst.facts, self._step.observation, self._step.action_mask)

    def unseen(self) -> Callable[[], object]:
        return partial(self._analyst.unseen_could_go_out, self._step.observation)

    def trump(self) -> Callable[[], object]:
        """The mask before the take, where one of the rack's tiles is the trump instead."""
        trump, *rack = self.puzzle.rack
        spec = self.puzzle.spec() | {"rack": rack or 1, "trump": trump, "must_take": True}
        return partial(self._analyst.action_masks, self._batch.reset(positions=[spec]).observation)

    def arranging(self) -> Callable[[], object]:
        """The table from its loose tiles, and again after a given play."""
        puzzle = self.puzzle
        play = self.most_tiles()()
        tiles = [rk.Tile(tile) for tile, count in enumerate(play[0]) for _ in range(count)]  # type: ignore[index]
        rules = replace(puzzle.rules, discards=False)
        lay = partial(rk.solve, puzzle.table, tiles, rules, puzzle.opened, picks=tiles)
        return lambda: (self._batch.position(0), lay())


Query = Callable[[Posed], Callable[[], object]]
QUERIES: dict[str, Query] = {
    "mask": Posed.mask,
    "best play, tiles": Posed.most_tiles,
    "best play, points": Posed.most_points,
    "small_plays": Posed.small_plays,
    "facts": Posed.facts,
    "unseen_could_go_out": Posed.unseen,
    "arranging": Posed.arranging,
    "trump": Posed.trump,
}
GAMES = {name: rk.Rules.of(name) for name in ("sabra", "modern", "american")}
#: Only here does the trump try each opening as a play of its own.
TRUMP_GAMES = {
    "american": GAMES["american"],
    "american, play_after_opening": replace(GAMES["american"], play_after_opening=True),
}


class Timed(NamedTuple):
    seconds: float
    puzzle: Puzzle


class Climber:
    def __init__(self, query: str, rules: rk.Rules, seed: int, watchdog: Watchdog) -> None:
        self.tried = 0
        self._query, self._rules, self._watchdog = query, rules, watchdog
        self._rng = random.Random(seed)
        self._batch, self._analyst = rk.BatchEnv(1, rules), rk.Analyst(rules)
        run = rk.parse_tiles("r1 r2 r3 r4", rules)  # Compiling is not for the watchdog to time.
        self._pose(Puzzle(rules, rack=run, picks=run[:1]))[1]()

    def search(self, duration: float) -> Timed:
        deadline = time.process_time() + duration
        summits = [self.climb(self._start(), deadline)]
        while time.process_time() < deadline:
            summits.append(self.climb(self._start(), deadline))
        # Timed afresh, since a maximum of many timings is also a maximum of their noise.
        return _slowest(self.time(summit.puzzle, repeats=15) for summit in summits)

    def _start(self) -> Timed:
        return _slowest(self.time(random_puzzle(self._rules, self._rng), 3) for _ in range(STARTS))

    def climb(self, best: Timed, deadline: float) -> Timed:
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
        self.tried += 1
        with self._watchdog.watching({"query": self._query} | puzzle.to_dict()):
            puzzle, ask = self._pose(puzzle)
            return Timed(median_of(repeats, lambda: seconds(ask)), puzzle)

    def _pose(self, puzzle: Puzzle) -> tuple[Puzzle, Callable[[], object]]:
        posed = Posed(puzzle, self._batch, self._analyst)
        return posed.puzzle, QUERIES[self._query](posed)


def _slowest(timings: Iterator[Timed]) -> Timed:
    return max(timings, key=lambda timed: timed.seconds)


def slowest_queries(settings: Settings) -> Iterator[Figure]:
    watchdog = Watchdog(HUNG_SECONDS)
    for query in QUERIES:
        for name, rules in (TRUMP_GAMES if query == "trump" else GAMES).items():
            climber = Climber(query, rules, settings.seed, watchdog)
            elapsed, puzzle = climber.search(settings.search_seconds)
            yield Figure(
                f"Slowest {query}, {name}",
                elapsed / rummikub_solver_seconds(settings),
                "rummikub-solver solves",
                at_most=4,
                details={"µs": elapsed * 1e6, "positions timed": climber.tried} | puzzle.to_dict(),
            )

"""`BatchEnv`. Games are played once and then replayed, so that no agent's time is counted."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

import agents
import rummikub_env as rk
from benchmarks.measure import Figure, Settings, Work, median_of, seconds
from benchmarks.peers import open_spiel_rate

LARGER = 10
"""How many times as many games the large batch holds."""
FULL_SIZE = ("duel-v0", "table-v0", "american-v0", "hoard-v0")
TRAINED = {"hoard-v0": "pretrained:sabra-1"}
"""The trained agent whose games are replayed, by a name that always means the same one."""


@dataclass(frozen=True)
class Recording:
    rules: rk.Rules
    seed: int
    actions: list[NDArray[np.int64]]
    last_observation: NDArray[np.int8]
    work: Work

    def replay_seconds(
        self, threads: int = 1, clock: Callable[[], float] = time.process_time
    ) -> float:
        batch = rk.BatchEnv(len(self.actions[0]), self.rules, seed=self.seed, threads=threads)
        batch.reset()

        def replay() -> None:
            for actions in self.actions:
                batch.step(actions)

        elapsed = seconds(replay, clock)
        if not np.array_equal(batch.current().observation, self.last_observation):
            raise RuntimeError("the replay did not end where the recorded games did")
        return elapsed


@cache
def record(agent_name: str, rules: rk.Rules, games: int, seed: int) -> Recording:
    """Play until twice `games` have ended, so that every stage of a game has its due weight."""
    agent = agents.load(agent_name, rules, seed)
    batch = rk.BatchEnv(games, rules, seed=seed)
    step, actions, turns, ended = batch.reset(), [], 0, 0
    while ended < 2 * games:
        actions.append(agent.act(step.observation, step.action_mask))
        mover, step = step.player, batch.step(actions[-1])
        over = step.terminated | step.truncated
        turns += int(np.count_nonzero(over | (step.player != mover)))
        ended += int(np.count_nonzero(over))
    work = Work(games * len(actions), turns, ended)
    return Recording(rules, seed, actions, step.observation, work)


def _throughput(settings: Settings, agent: str, game: str, target: float) -> Figure:
    """A row for a task, or for a rule set with two players."""
    rules = rk.TASKS[game].rules if game in rk.TASKS else rk.Rules.of(game)
    recording = record(agent, rules, settings.games, settings.seed)
    rates = recording.work.rates(median_of(settings.repeats, recording.replay_seconds))
    peer = open_spiel_rate(settings)
    return Figure(
        f"BatchEnv, {game}, {agent}",
        rates["steps/s"] / peer,
        "x OpenSpiel",
        at_least=target,
        details=rates | {"OpenSpiel steps/s": peer},
    )


def random_play(settings: Settings) -> Iterator[Figure]:
    for task in FULL_SIZE:
        yield _throughput(settings, "random", task, target=10)


def other_games(settings: Settings) -> Iterator[Figure]:
    yield _throughput(settings, "random", "modern", target=10)


def hoarding(settings: Settings) -> Iterator[Figure]:
    yield _throughput(settings, "hoarder", "hoard-v0", target=7)


def trained_play(settings: Settings) -> Iterator[Figure]:
    for task, agent in ({"hoard-v0": settings.agent} if settings.agent else TRAINED).items():
        yield _throughput(settings, agent, task, target=7)


def _small_and_large(settings: Settings) -> list[Recording]:
    sizes = settings.games, LARGER * settings.games
    return [record("random", rk.Rules.of("sabra"), games, settings.seed) for games in sizes]


def _in_turns(repeats: int, *measures: Callable[[], float]) -> list[float]:
    """The median of each measure. They take turns, so that a drift in the machine hits all."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [float(median) for median in np.median(rounds, axis=0)]


def threads(settings: Settings) -> Iterator[Figure]:
    for recording in _small_and_large(settings):
        replays = (partial(recording.replay_seconds, n, time.perf_counter) for n in (1, 2))
        one, two = _in_turns(settings.repeats, *replays)
        yield Figure(
            f"Two threads, {len(recording.actions[0]):,} games, wall time",
            one / two,
            "x one thread",
            at_least=1.85,
            details=recording.work.rates(two),
        )


def scaling(settings: Settings) -> Iterator[Figure]:
    small, large = _small_and_large(settings)
    times = _in_turns(settings.repeats, small.replay_seconds, large.replay_seconds)
    yield Figure(
        f"Time a step at {LARGER * settings.games:,} games",
        (times[1] / large.work.steps) / (times[0] / small.work.steps),
        f"x that at {settings.games:,}",
        at_most=1.2,
        details=large.work.rates(times[1]),
    )


def memory(settings: Settings) -> Iterator[Figure]:
    def bytes_held(games: int, rules: rk.Rules) -> int:
        tracemalloc.start()  # It sees NumPy's and Numba's allocations too.
        batch = rk.BatchEnv(games, rules)
        batch.step(batch.reset().action_mask.argmax(axis=1))
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return held

    for name in ("sabra", "american"):
        rules = rk.Rules.of(name, players=4)
        rk.BatchEnv(1, rules).reset()  # Loads the kernel, which belongs to no game.
        bytes_held(1, rules)
        small, large = (bytes_held(n * settings.games, rules) for n in (1, LARGER))
        per_game = (large - small) / ((LARGER - 1) * settings.games)
        yield Figure(f"Memory a game, {name}, 4 players", per_game, "bytes", at_most=2048)

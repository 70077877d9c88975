"""Other libraries, each measured once in a run and imported only when a row needs it.

Their random players cost about a microsecond a step, which is left in.
"""

import random
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from benchmarks.cases import opened_positions
from benchmarks.measure import Settings, median_of, seconds
from rummikub_env.rulebook.tiles import COLOUR_LETTERS, JOKER, Tile


@cache
def open_spiel_rate(settings: Settings) -> float:
    """Steps a second of `gin_rummy`, filling the observer's buffer and a mask at each decision."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game = pyspiel.load_game("gin_rummy")
    observer = make_observation(game)
    rng = random.Random(settings.seed)

    def play() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():  # Every card is as likely as another.
                observer.set_from(state, state.current_player())
                state.legal_actions_mask()
                steps += 1
            state.apply_action(rng.choice(state.legal_actions()))
        return steps

    return _steps_per_second(play, settings)


@cache
def rlcard_rate(settings: Settings) -> float:
    """Steps a second of `gin-rummy`, whose every step returns an observation and legal actions."""
    import rlcard

    env = rlcard.make("gin-rummy", config={"seed": settings.seed})
    rng = random.Random(settings.seed)

    def play() -> int:
        (state, _), steps = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(rng.choice(list(state["legal_actions"])))
            steps += 1
        return steps

    return _steps_per_second(play, settings)


@cache
def rummikub_solver_seconds(settings: Settings) -> float:
    """The mean time of a solve of a `modern` position, in a loop of its own."""
    calls = [*map(rummikub_solver_call, opened_positions("modern", settings.positions))]

    def solve_all() -> None:
        for solve in calls:
            solve()

    return median_of(settings.repeats, lambda: seconds(solve_all)) / len(calls)


def rummikub_solver_call(case: dict[str, Any]) -> Callable[[], object]:
    """A most-tiles solve on GLPK with free jokers, its game state built beforehand."""
    from rummikub_solver import SolverMode

    solver = _rummikub_solver()
    state = solver.new_game()
    # It orders its tiles as we do: by colour, then number, and the joker last.
    state.add_table(*(solver.tiles[_index(word)] for word in " ".join(case["table"]).split()))
    state.add_rack(*(solver.tiles[_index(word)] for word in case["rack"].split()))
    return partial(solver.solve, state, SolverMode.TILE_COUNT)


def _index(word: str) -> int:
    """Read without our parser, which would be warm and know the melds by the time it is timed."""
    return JOKER if word.startswith("j") else Tile.of(COLOUR_LETTERS.index(word[0]), int(word[1:]))


@cache
def _rummikub_solver() -> Any:
    from rummikub_solver import MILPSolver, RuleSet, SolverMode

    solver = RuleSet(solver_backend=MILPSolver.GLPK_MI)
    state = solver.new_game()
    state.add_table(*solver.tiles[:3])
    state.add_rack(solver.tiles[3])
    solver.solve(state, SolverMode.TILE_COUNT)  # The first call builds its model.
    return solver


def _steps_per_second(play: Callable[[], int], settings: Settings) -> float:
    def rate() -> float:
        start, steps = time.process_time(), 0
        while (elapsed := time.process_time() - start) < settings.peer_seconds:
            steps += play()
        return steps / elapsed

    play()
    return median_of(settings.repeats, rate)

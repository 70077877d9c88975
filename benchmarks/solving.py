"""`rk.solve`, from text to the new table, taking turns with its peer on each position.

The peer's work in between leaves the processor's caches cold, as a program that does anything
else would. The peer knows no locked melds, so for `sabra` it has the same tiles with free jokers.
"""

import statistics
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import rummikub_env as rk
from benchmarks.cases import opened_positions
from benchmarks.measure import Figure, Settings, seconds
from benchmarks.peers import rummikub_solver_call

LARGE_RACK = 20
RACKS = {
    "all racks": range(1, 107),
    f"racks under {LARGE_RACK}": range(1, LARGE_RACK),
    f"racks of {LARGE_RACK} or more": range(LARGE_RACK, 107),
}


class Turn(NamedTuple):
    """The seconds that each took for one position."""

    rack_size: int
    ours: float
    peer: float


def solving(settings: Settings) -> Iterator[Figure]:
    rk.solve(["r1 r2 r3"], "r4")  # Loads the kernel.
    for rules in ("modern", "sabra"):
        cases = opened_positions(rules, settings.positions)
        # Melds and menus are remembered, so only the first pass is like meeting new positions.
        first, again = ([_take_turns(case) for case in cases] for _ in range(2))
        for racks, sizes in RACKS.items():
            if turns := [turn for turn in first if turn.rack_size in sizes]:
                repeated = [turn for turn in again if turn.rack_size in sizes]
                yield _figure(f"rk.solve, {rules}, {racks}", turns, repeated)
        _check(cases)


def _take_turns(case: dict[str, Any]) -> Turn:
    peer = seconds(rummikub_solver_call(case))
    ours = seconds(partial(rk.solve, case["table"], case["rack"], case["rules"]))
    return Turn(len(case["rack"].split()), ours, peer)


def _check(cases: list[dict[str, Any]]) -> None:
    for case in cases:
        play = rk.solve(case["table"], case["rack"], case["rules"])
        if len(play.tiles) != case["most_tiles"]:
            raise RuntimeError(f"rk.solve laid {len(play.tiles)} tiles in {case}")


def _figure(name: str, first: list[Turn], again: list[Turn]) -> Figure:
    details = {
        "positions": len(first),
        "µs a solve": statistics.mean(turn.ours for turn in first) * 1e6,
        "rummikub-solver µs": statistics.mean(turn.peer for turn in first) * 1e6,
        "x on a second pass": _ratio(again),
    }
    return Figure(name, _ratio(first), "x rummikub-solver", at_least=40, details=details)


def _ratio(turns: list[Turn]) -> float:
    return sum(turn.peer for turn in turns) / sum(turn.ours for turn in turns)

"""`rk.solve`, from text to the new table."""

from collections.abc import Iterator

import rummikub_env as rk
from benchmarks.cases import opened_positions
from benchmarks.measure import Figure, Settings, median_of, seconds
from benchmarks.peers import rummikub_solver_seconds


def solving(settings: Settings) -> Iterator[Figure]:
    cases = opened_positions("modern", settings.positions)

    def solve_all() -> None:
        for case in cases:
            play = rk.solve(case["table"], case["rack"], rules="modern")
            if len(play.tiles) != case["most_tiles"]:
                raise RuntimeError(f"rk.solve laid {len(play.tiles)} tiles in {case}")

    rk.solve(["r1 r2 r3"], "r4", rules="modern")  # Loads the kernel.
    first = seconds(solve_all) / len(cases)
    again = median_of(settings.repeats, lambda: seconds(solve_all)) / len(cases)
    peer = rummikub_solver_seconds(settings)
    # Melds that were read once are remembered, so the first pass is reported on its own.
    for how, mean in (("first pass", first), ("later passes", again)):
        yield Figure(
            f"rk.solve, {len(cases)} modern positions, {how}",
            peer / mean,
            "x rummikub-solver",
            at_least=15,
            details={"µs a solve": mean * 1e6, "rummikub-solver µs": peer * 1e6},
        )

"""Which of several equal plays is chosen, and how the table is arranged, are fixed.

`released_answers.jsonl` has what the first release answered on dense tables, large racks, joker
swaps and high openings.
"""

import json
from pathlib import Path

import numpy as np

import rummikub_env as rk

ANSWERS = Path(__file__).with_name("released_answers.jsonl")


def spelled(counts):
    return " ".join(str(rk.Tile(tile)) for tile in np.repeat(np.arange(53), counts[0, :53]))


def answers(case):
    rules = rk.Rules.preset(case["rules"], **case["options"])
    batch, analyst = rk.BatchEnv(1, rules), rk.Analyst(rules)
    step = batch.reset(positions=[{key: case[key] for key in ("table", "rack", "opened")}])
    # `solve` has a tie-break of its own, so it is held to the pinned tiles for the pinned table.
    tiles = case["answers"]["by_tiles"]
    play = rk.solve(case["table"], case["rack"], rules, case["opened"], picks=tiles)
    return {
        "playable": spelled(step.action_mask),
        "by_tiles": spelled(analyst.best_plays(step.observation, "tiles")),
        "by_points": spelled(analyst.best_plays(step.observation, "points")),
        "table": ", ".join(map(str, play.table)),
    }


def test_answers_are_those_of_the_first_release():
    cases = [json.loads(line) for line in ANSWERS.read_text().splitlines()]
    assert len(cases) > 100
    for case in cases:
        assert answers(case) == case["answers"], case


if __name__ == "__main__":
    # They are the same when every search gives way at once. That takes a kernel of its own, so
    # .ci/check-bounds runs it, with an empty NUMBA_CACHE_DIR.
    from rummikub_env.kernel.moves import best, reach, search

    # Numba reads a constant when it compiles, which is yet to happen.
    for module, name, value in [
        (best, "_PATIENCE", 1),
        (best, "_LATER_PATIENCE", 1),
        (reach, "_PATIENCE", 2),
        (reach, "_PATIENCE_A_TILE", 0),
        (reach, "_LAST_PATIENCE", 2),
        (search, "_PATIENCE", 0),
        (search, "_EARLY_SPLITS", 0),
    ]:
        assert getattr(module, name) > value
        setattr(module, name, value)
    test_answers_are_those_of_the_first_release()

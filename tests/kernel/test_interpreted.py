"""With `NUMBA_DISABLE_JIT=1` the kernel is plain Python, and answers as it does when compiled."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rummikub_env as rk
from rummikub_env.kernel.moves import best, losses

PRESETS = ("sabra", "modern", "american")
#: The kernel holds it as a negative number.
HIGH_SEED = 2**64 - 5
HARD = Path(__file__).with_name("released_answers.jsonl").read_text().splitlines()


def batch_answers(preset):
    """Whole games, on few numbers and turns so that they end, and every query along the way."""
    rules = rk.Rules.preset(preset, numbers=8, rack_size=12, opening_points=15, max_turns=14)
    batch = rk.BatchEnv(3, rules, players=[2, 3, 4], seed=HIGH_SEED, illegal="penalty")
    analyst, rng, step = rk.Analyst(rules), np.random.default_rng(0), batch.reset()
    for count in range(60):
        actions = (rng.random(step.action_mask.shape) * step.action_mask).argmax(axis=1)
        step = batch.step(actions if count % 20 else [0, 0, 0])
        yield vars(step), batch.get_states()
        if count % 6 == 0:
            seen = step.observation
            yield analyst.action_masks(seen), analyst.best_plays(seen, "points")
            yield analyst.unseen_could_go_out(seen), analyst.small_plays(seen, step.action_mask)
            yield analyst.facts(seen, step.action_mask), analyst.winning_hands(seen)
            yield batch.sample_states(seen, HIGH_SEED), batch.state()
    yield vars(batch.reset()), batch.seeds


def game_answers(preset):
    game, rng = rk.Game(preset, seed=HIGH_SEED), np.random.default_rng(0)
    for _ in range(60):
        game.act(int(rng.choice(np.flatnonzero(game.action_mask()))))
        yield str(game), game.observe(0), game.observe(1)
    yield str(game.resample(0, HIGH_SEED))
    position = {"table": "r4 j r6", "rack": "r5 k9 k11 o1", "opened": True}
    game = rk.Game(preset, position=position)
    game.play("r4 r5 r6, k9 j k11", discard="o1" if game.rules.discards else None)
    if not game.over:
        game.penalise()
    yield str(game), game.scores


def solved(lines):
    for case in map(json.loads, lines):
        rules = rk.Rules.preset(case["rules"], **case["options"])
        yield repr(rk.solve(case["table"], case["rack"], rules, case["opened"], "points"))


def exact_answers():
    yield repr(rk.solve("r2 j r4, k5 b5 o5", "r1 r3 r5 r5 k6 k7 b2", rk.Rules(numbers=7)))


PARTS = {
    **{f"batch-{preset}": batch_answers(preset) for preset in PRESETS},
    **{f"game-{preset}": game_answers(preset) for preset in PRESETS},
    "solve": solved(HARD[:101:20]),
}


@pytest.fixture(scope="module")
def interpreted():
    command = [sys.executable, "-W", "error::RuntimeWarning", __file__]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    return pickle.loads(subprocess.check_output(command, env=environment))


@pytest.mark.parametrize("part", PARTS)
def test_answers_are_the_compiled_ones(interpreted, part):
    np.testing.assert_equal(interpreted[part], list(PARTS[part]))


def test_the_exact_look_ahead_runs_in_python_too(interpreted):
    assert interpreted["exact"] == list(exact_answers())
    assert interpreted["exact look-aheads"] > 0


if __name__ == "__main__":
    from unittest.mock import Mock

    answers = {name: list(part) for name, part in PARTS.items()}
    best._PATIENCE = best._LATER_PATIENCE = 1  # so that the search gives way at once
    best.fill_losses = spy = Mock(wraps=losses.fill_losses)
    answers |= {"exact": list(exact_answers()), "exact look-aheads": spy.call_count}
    pickle.dump(answers, sys.stdout.buffer)

"""Whatever bytes come in, they are refused or play on soundly. A crash fails only a subprocess."""

import os
import subprocess
import sys
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

import rummikub_env as rk

ROUNDS = 400 * int(os.environ.get("RUMMIKUB_EFFORT", "1"))
EXTREMES = [-(2**63), -1, 0, 1, 2, 4, 53, 127, 2**63 - 1]
SMALL = {"numbers": 6, "rack_size": 8, "opening_points": 9}
VARIANTS = [
    rk.Rules.preset("sabra", players=3),
    rk.Rules.preset("sabra", **SMALL, play_after_opening=True, must_play=True),
    rk.Rules.preset("modern", **SMALL, colours=3, max_turns=60),
    rk.Rules.preset("american", **SMALL, players=4, play_after_opening=True),
]


def random_actions(step, rng):
    return (rng.random(step.action_mask.shape) * step.action_mask).argmax(axis=1)


def played(rules, rng):
    """Real states and observations, of every seat and from the deal to the end."""
    batch = rk.BatchEnv(6, rules, auto_reset=False, illegal="penalty")
    step, states, observations = batch.reset(), [], []
    while not step.done.all():
        observations.append(batch.observe(rng.integers(rules.players))[~step.done])
        step = batch.step(random_actions(step, rng) * (rng.random(6) > 0.02))
        states.append(batch.get_states())
    return np.concatenate(states), np.concatenate(observations)


def leaves(array):
    names = array.dtype.names
    return [leaf for name in names for leaf in leaves(array[name])] if names else [array]


def edit_state(state, donor, rng):
    raw, place = state.view(np.uint8), rng.integers(len(leaves(state)))
    field = leaves(state)[place]
    index = tuple(rng.integers(field.shape))
    match rng.integers(6):
        case 0:
            field[index] = rng.choice(EXTREMES).astype(field.dtype)
        case 1:
            field[index] ^= (1 << rng.integers(8 * field.itemsize)).astype(field.dtype)
        case 2:
            field[...] = leaves(donor)[place]
        case 3:
            raw[rng.integers(len(raw), size=3)] = rng.integers(256, size=3)
        case 4:
            start = rng.integers(len(raw))
            raw[start:] = rng.integers(256, size=len(raw) - start)
        case 5:  # every tile is still there, so only the deeper checks can tell
            seat = rng.integers(2)
            racks, table = state["seats"]["rack"], state["table"].copy()
            state["table"], racks[:, seat] = racks[:, seat].copy(), table
            state["seats"]["laid"] = 0


def play_on(batch, step, rng):
    for _ in range(8):
        assert (step.action_mask.any(axis=1) != step.done).all()
        assert (step.observation >= 0).all() and (step.observation <= batch.layout.high).all()
        step = batch.step(random_actions(step, rng))
    batch.state(), batch.position(0), batch.set_states(batch.get_states())


def fuzz_states(rules, states, rng):
    batch, outcomes = rk.BatchEnv(1, rules, auto_reset=False), Counter()
    for _ in range(ROUNDS):
        state, donor = states[rng.integers(len(states), size=(2, 1))]
        before = batch.set_states(donor).observation
        edit_state(state, donor, rng)
        try:
            step = batch.set_states(state)
        except ValueError as error:
            assert "row 0" in str(error) and (batch.current().observation == before).all()
            outcomes["refused"] += 1
        else:
            play_on(batch, step, rng)
            outcomes["accepted"] += 1
    assert len(outcomes) == 2


def edit_observation(seen, layout, rng):
    names = list(layout.slices)
    for _ in range(rng.integers(3)):
        span = layout.slices[rng.choice(names)]
        seen[0, rng.integers(span.start, span.stop)] = rng.choice([-128, -1, 0, 1, 1, 2, 3, 127])
    if rng.random() < 0.3:
        view = layout.view(seen)
        view.counts("picks")[...] = view.counts("rack") * (rng.random(53) < rng.random())


def fuzz_observations(rules, observations, rng):
    batch, analyst = rk.BatchEnv(1, rules, auto_reset=False), rk.Analyst(rules)
    for _ in range(ROUNDS):
        seen = observations[rng.integers(len(observations), size=1)]
        edit_observation(seen, batch.layout, rng)
        with suppress(ValueError):
            analyst.small_plays(seen, analyst.action_masks(seen))
            analyst.facts(seen, rng.integers(2, size=(1, rules.num_actions)))
            analyst.best_plays(seen), analyst.unseen_could_go_out(seen), analyst.winning_hands(seen)
        try:
            states = batch.sample_states(seen)
        except ValueError:
            continue
        if states["rules"]["players"] <= rules.players:
            step = batch.set_states(states)
            assert (batch.observe(0) == seen).all()
            play_on(batch, step, rng)


@pytest.mark.parametrize("rules", VARIANTS)
def test_all_that_real_games_give_is_accepted(rules):
    states, observations = played(rules, np.random.default_rng(1))
    rk.BatchEnv(len(states), rules, auto_reset=False).set_states(states)
    worlds = rk.BatchEnv(len(observations), rules)
    worlds.set_states(worlds.sample_states(observations))
    assert (worlds.observe(0) == observations).all()
    assert rk.Analyst(rules).action_masks(observations).any(axis=1).all()


def test_no_edit_crashes_hangs_or_leads_to_a_dead_end():
    subprocess.run([sys.executable, __file__], check=True, timeout=1800)


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    for variant in VARIANTS:
        real_states, real_observations = played(variant, generator)
        fuzz_states(variant, real_states, generator)
        fuzz_observations(variant, real_observations, generator)

"""What must hold at every step of full-size games."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playing import VARIANTS

import agents
import rummikub_env as rk
from rummikub_env.engine.live import LiveGame
from rummikub_env.rulebook.melds import tiles_on
from rummikub_env.rulebook.tiles import JOKER

seeds = st.integers(0, 2**64 - 1)
each_variant = pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)


def moments(rules, seed):
    """A game after each action. Seats hoard to different degrees, so that racks grow large too."""
    rng, game = np.random.default_rng(seed), LiveGame(rules, seed)
    hoarding = rng.choice([0, 0.9], rules.players)
    while not game.over:
        yield game
        legal = np.flatnonzero(game.action_mask(game.player))
        assert len(legal), "a dead end"
        draws = rk.Action.DRAW in legal and rng.random() < hoarding[game.player]
        game.act(rk.Action.DRAW if draws else rng.choice(legal))
    yield game


@each_variant
@settings(max_examples=3)
@given(seed=seeds)
def test_tiles_are_conserved_and_tables_valid(rules, seed):
    for game in moments(rules, seed):
        at = game.position()
        face_up = [tile for tile in (at.trump, at.discard) if tile is not None]
        tiles = [*tiles_on(at.table), *sum(at.racks, ()), *at.pool, *at.dead, *face_up]
        assert Counter(tiles) == Counter(rules.tiles)
        assert rk.parse_table([str(meld) for meld in at.table], rules) == at.table
    assert sum(game.scores) == pytest.approx(0) and sum(game.rewards) == pytest.approx(0)


@each_variant
@settings(max_examples=2)
@given(seed=seeds)
def test_hidden_tiles_show_in_no_observation_or_mask(rules, seed):
    changed = 0
    for count, game in enumerate(moments(rules, seed)):
        if not game.over and count % 5 == 0:
            seat = count // 5 % rules.players
            other = game.resample(seat, count)
            assert (other.observe(seat) == game.observe(seat)).all()
            assert (other.action_mask(seat) == game.action_mask(seat)).all()
            changed += other.position().racks != game.position().racks
    assert changed


@each_variant
def test_an_observation_is_enough_to_rebuild_the_position(rules):
    batch, twin = rk.BatchEnv(16, rules, seed=3), rk.BatchEnv(16, rules)
    bot, step = agents.load("random", rules), batch.reset()
    for seed in range(120):
        sampled = twin.set_states(twin.sample_states(step.observation, seed))
        assert (sampled.observation == step.observation).all()
        assert (sampled.action_mask == step.action_mask).all()
        assert (step.observation <= batch.layout.high).all()
        step = batch.step(bot.act(step.observation, step.action_mask))


def test_every_seat_starts_equally_often():
    firsts = np.bincount(rk.BatchEnv(8000, players=4).reset().player)
    assert np.abs(firsts - 2000).max() < 4 * np.sqrt(8000 * 3 / 16)


def test_small_plays_agree_with_masks_and_the_unseen_rack():
    rules = rk.Rules(numbers=7, rack_size=17, opening_points=15)
    batch, analyst = rk.BatchEnv(24, rules, seed=1), rk.Analyst(rules)
    bot, step, outcomes = agents.load("random", rules), batch.reset(), Counter()
    for _ in range(12):
        step = batch.step(bot.act(step.observation, step.action_mask))
        sizes, safe = analyst.small_plays(step.observation, step.action_mask)
        for game, tile in np.argwhere(step.action_mask[:, : JOKER + 1]):
            expected = smallest_play(analyst, step.observation[game], rk.Tile(tile))
            assert (sizes[game, tile], safe[game, tile]) == expected
            outcomes[expected] += 1
    assert len(outcomes) == 7


def smallest_play(analyst, observation, tile):
    def near(a, b):
        in_run = a.colour == b.colour and abs(a - b) <= 2
        return a != b and JOKER not in (a, b) and (in_run or a.number == b.number)

    view = analyst.layout.view(observation)
    spare = map(rk.Tile, np.flatnonzero(view.counts("rack") - view.counts("picks")))
    partners = [other for other in spare if near(tile, other)]
    pairs = [[a, b] for a in partners for b in partners if a < b and near(a, b)]
    for size, choices in enumerate(([[]], [[other] for other in partners], pairs), start=1):
        edited = np.tile(observation, (len(choices), 1))
        for row, others in enumerate(choices):
            analyst.layout.view(edited).counts("picks")[row, [tile, *others]] += 1
        plays = edited[analyst.action_masks(edited)[:, rk.Action.END_TURN] > 0]
        if len(plays):
            return size, not analyst.unseen_could_go_out(plays).all()
    return 0, False

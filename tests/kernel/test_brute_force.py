"""Masks, best plays and tables against a brute force that shares no code with the kernel."""

import itertools
import os
import random
from collections import Counter

import brute_force
import numpy as np
import pytest

import rummikub_env as rk
from rummikub_env.engine.live import LiveGame
from rummikub_env.rulebook.melds import tiles_on, without
from rummikub_env.rulebook.referee import judge_play, judge_turn
from rummikub_env.rulebook.tiles import JOKER, TILES

#: Raise it for a longer search: RUMMIKUB_EFFORT=50 pytest tests/kernel/test_brute_force.py
EFFORT = int(os.environ.get("RUMMIKUB_EFFORT", "1"))
HOLDING = [(), ("must_play",), ("hold_limit",), ("must_play", "hold_limit")]
OPTIONS = list(itertools.product(["sabra", "modern", "american"], HOLDING, [False, True]))
WORTHS = {
    "tiles": lambda tiles: (len(tiles), sum(TILES[tile].value for tile in tiles)),
    "points": lambda tiles: (sum(TILES[tile].value for tile in tiles), len(tiles)),
}


def small_rules(rng, name, holding, play_after_opening):
    while True:
        try:
            return rk.Rules.preset(
                name,
                must_play="must_play" in holding,
                hold_limit=rng.randint(1, 8) if "hold_limit" in holding else None,
                play_after_opening=play_after_opening,
                locked_jokers=(name != "modern") ^ (rng.random() < 0.15),
                players=rng.choice([2, 2, 3, 4]),
                numbers=rng.choice([5, 5, 6, 7]),
                colours=rng.choice([3, 4]),
                copies=rng.choice([1, 2, 2]),
                jokers=rng.choice([0, 1, 2, 2, 2]),
                rack_size=rng.randint(3, 6),
                opening_points=rng.choice([0, 8, 12, 16, 22, 29]),
                max_turns=25,
            )
        except ValueError:
            continue


def random_position(rng, rules):
    """Random melds, often with jokers, and a rack that often holds what the jokers stand for."""
    left, table, rack = Counter(rules.tiles), [], []
    melds = brute_force.every_meld(rules)
    favoured = rng.choice([melds, [m for m in melds if not brute_force.is_run(m[1])]])
    for _ in range(rng.randint(0, 5)):
        plain = rng.random() < 0.5
        tiles, faces = rng.choice([m for m in favoured if (JOKER not in m[0]) == plain] or melds)
        if not Counter(tiles) - left and left.total() - len(tiles) > 12:
            left -= Counter(tiles)
            table.append(rk.Meld(tuple(TILES[t] for t in tiles), tuple(TILES[f] for f in faces)))
    tempting = [face for meld in table if meld.has_joker for face in meld.faces] + [JOKER] * 2
    offered = [tile for tile in tempting if rng.random() < 0.4]
    offered += rng.sample(sorted(left.elements()), 8)
    for tile in offered[: rng.randint(1, 8)]:
        if left[tile]:
            left[tile] -= 1
            rack.append(tile)
    spec = {"table": table, "racks": [rack or 1] + [1] * (rules.players - 1)}
    spec |= {"opened": rng.random() < 0.7, "must_take": rules.discards and rng.random() < 0.5}
    return rk.Position.from_spec(spec, rules, rng.randrange(1000))


def checked_step(game, rng):
    """Compare the mask, take a random action, and have the referee judge what was laid."""
    before = game.position()
    legal = np.flatnonzero(game.action_mask(game.player)).tolist()
    assert set(legal) == brute_force.action_mask(before), (before.to_dict(), before.picks)
    eager = [action for action in legal if action <= JOKER or action == rk.Action.TAKE_TRUMP]
    action = rng.choice(eager if eager and rng.random() < 0.6 else legal)
    game.act(action)
    after, opened = game.position(), before.opened[before.player]
    if action == rk.Action.TAKE_TRUMP:
        assert judge_turn(before, after.table, trump=True) is None, before.to_dict()
    elif after.table != before.table:
        assert judge_play(game.rules, before.table, before.rack, opened, after.table) is None
    if action in (rk.Action.GO_OUT, rk.Action.TAKE_TRUMP):
        assert game.ending == rk.Ending.WENT_OUT and not after.racks[before.player]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_masks_in_small_games(options):
    rng = random.Random(str(options))
    for seed in range(5 * EFFORT):
        game = LiveGame(small_rules(rng, *options), seed)
        while not game.over and len(game.position().rack) <= 9:
            checked_step(game, rng)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_masks_in_positions_full_of_jokers(options):
    rng = random.Random(str(options))
    for _ in range(40 * EFFORT):
        rules = small_rules(rng, *options)
        game = LiveGame(rules, position=random_position(rng, rules))
        while not game.over and game.turns == 0:
            checked_step(game, rng)


@pytest.mark.parametrize("name", ["sabra", "modern", "american"])
def test_best_plays(name):
    rng = random.Random(name)
    for _ in range(80 * EFFORT):
        rules = small_rules(rng, name, (), False)
        position = random_position(rng, rules)
        table, rack, opened = position.table, position.rack, position.opened[0]
        picks = rng.sample(rack, rng.randint(0, 1))
        plays = [
            [TILES[tile] for tile in play]
            for play in brute_force.legal_plays(rules, table, rack, opened)
            if len(play) <= len(rack) - rules.discards and set(picks) <= set(play)
        ]
        for objective, worth in WORTHS.items():
            play = rk.solve(table, rack, rules, opened, objective, picks)
            assert worth(play.tiles) == max(map(worth, plays), default=(0, 0)), position.to_dict()
            if plays:
                assert list(play.tiles) in plays
                assert judge_play(rules, table, rack, opened, play.table) is None


def whole_turns(rules, table, rack):
    """The tiles of every opening, alone and with each play after it."""
    for first, melds in brute_force.openings(rules, rack):
        between, rest = (*brute_force.as_pairs(table), *melds), brute_force.minus(rack, first)
        for second in {(), *brute_force.plays_once_opened(rules, between, rest)}:
            yield brute_force.plus(first, second)


@pytest.mark.parametrize("name", ["sabra", "modern", "american"])
def test_best_turns_that_play_on_after_the_opening(name):
    rng, two_plays = random.Random(name), 0
    for _ in range(300 * EFFORT):
        rules = small_rules(rng, name, rng.choice(HOLDING), True)
        position = random_position(rng, rules)
        table, rack = position.table, position.rack
        picks = rng.sample(rack, rng.randint(0, 1))
        turns = [
            turn
            for turn in whole_turns(rules, table, rack)
            if len(turn) <= len(rack) - rules.discards and set(picks) <= set(turn)
        ]
        for objective, worth in WORTHS.items():
            play = rk.solve(table, rack, rules, False, objective, picks, whole_turn=True)
            assert worth(play.tiles) == max(map(worth, turns), default=(0, 0)), position.to_dict()
            assert play.tiles in turns or not turns
            if play.opening:
                two_plays += 1
                between, rest = (*table, *play.opening), without(rack, tiles_on(play.opening))
                assert judge_play(rules, table, rack, False, between) is None
                assert judge_play(rules, between, rest, True, play.table) is None
            elif turns:
                assert judge_play(rules, table, rack, False, play.table) is None
    assert two_plays >= 10

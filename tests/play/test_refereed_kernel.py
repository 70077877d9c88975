"""The referee, which knows no search, accepts every table that the kernel lays."""

import random
from collections import Counter

import brute_force
import numpy as np
import pytest

import rummikub_env as rk
from rummikub_env.rulebook.melds import tiles_on, without
from rummikub_env.rulebook.referee import judge_play, judge_turn
from rummikub_env.rulebook.tiles import TILES

SMALL = {"numbers": 6, "rack_size": 6, "opening_points": 10}
OPTIONS = [
    pytest.param({}, 2, id="full"),
    pytest.param({"players": 4, "must_play": True}, 1, id="four, must play"),
    pytest.param(SMALL | {"players": 3}, 12, id="small"),
    pytest.param(SMALL | {"hold_limit": 6}, 12, id="hold limit"),
    pytest.param(SMALL | {"colours": 3, "play_after_opening": True}, 12, id="play after opening"),
]


def as_melds(pairs):
    return [rk.Meld(*(tuple(TILES[t] for t in part) for part in meld)) for meld in pairs]


def wins_after_an_opening(position, table):
    """Whether any opening at all is this table, or leads to it by a second play."""
    rules, rack = position.rules, without(tiles_on(table), tiles_on(position.table))
    for laid, melds in brute_force.openings(rules, brute_force.plus(rack)):
        between = [*position.table, *as_melds(melds)]
        if Counter(between) == Counter(table):
            return True
        if judge_play(rules, between, without(rack, laid), True, table) is None:
            return True
    return False


def assert_solved(position, objective):
    rules, opened = position.rules, position.opened[position.player]
    play = rk.solve(position.table, position.rack, rules, opened, objective)
    assert without(tiles_on(play.table), tiles_on(position.table)) == sorted(play.tiles)
    assert rk.parse_table(play.table, rules) == play.table
    if play.tiles:
        assert judge_play(rules, position.table, position.rack, opened, play.table) is None
    else:
        assert tuple(play.table) == position.table


@pytest.mark.parametrize(("options", "games"), OPTIONS)
@pytest.mark.parametrize("name", ["sabra", "modern", "american"])
def test_the_referee_accepts_the_kernels_tables(name, options, games):
    rules, rng, plays = rk.Rules.preset(name, **options), random.Random(0), 0
    for seed in range(games):
        game = rk.Game(rules, seed=seed)
        while not game.over:
            before, twin, legal = game.position, game.copy(), np.flatnonzero(game.action_mask())
            picks = [action for action in legal if action <= rk.Action.JOKER]
            action = rng.choice(picks if picks and rng.random() < 0.6 else legal)
            turn, table = game.act(action), game.position.table
            if len(tiles_on(table)) == len(tiles_on(before.table)):
                assert table == before.table
                continue
            plays += 1
            assert_solved(before, rng.choice(["tiles", "points"]))
            assert rk.parse_table(table, rules) == table
            assert judge_turn(before, table, turn.discarded, turn.took_trump) is None
            # The same table, played explicitly, leads to the same game.
            assert twin.play(table, turn.discarded, turn.took_trump) == turn
            assert (twin.position, twin.scores) == (game.position, game.scores)
            np.testing.assert_array_equal(twin.observe(0), game.observe(0))
    assert plays >= 5


def test_a_trump_win_is_judged_as_if_every_opening_were_tried():
    rng, verdicts = random.Random(0), Counter()
    while verdicts.total() < 600:
        small = {"numbers": 5, "rack_size": 6, "opening_points": rng.choice([0, 9, 14, 19])}
        rules = rk.Rules.preset("american", play_after_opening=True, **small)
        melds = as_melds(brute_force.every_meld(rules))
        plain = [meld for meld in melds if not meld.has_joker]
        final = [rng.choice(rng.choice([melds, plain])) for _ in range(3)]
        tiles = tiles_on(final)
        if without(tiles, rules.tiles):
            continue
        old = rng.choice([meld for meld in melds if not without(meld.tiles, tiles)])
        trump, *rack = without(tiles, old.tiles)
        rack.append(without(rules.tiles, tiles)[0])
        spec = {"table": [old], "rack": rack, "trump": trump, "must_take": True}
        position = rk.Position.from_spec(spec, rules)
        legal = judge_turn(position, final, trump=True) is None
        assert legal == wins_after_an_opening(position, final), (position.to_dict(), final)
        verdicts[legal] += 1
    assert min(verdicts[True], verdicts[False]) > 100

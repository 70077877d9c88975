"""`Analyst.facts`, against the exact queries and against positions worked out by hand."""

import hashlib

import numpy as np
import pytest
from playing import VARIANTS

import rummikub_env as rk

ONE, JOKER = 16, rk.Action.JOKER
TILES = {str(rk.Tile(tile)): tile for tile in range(JOKER + 1)}


def facts_of(rules="sabra", picks="", **position):
    game = rk.Game(rules, position={"opened": True} | position)
    for tile in picks.split():
        game.act(TILES[tile])
    return rk.Analyst(rules).facts(game.observe()[None], game.action_mask()[None])[0]


def having(facts, name):
    return {str(rk.Tile(tile)) for tile in np.flatnonzero(facts["tiles"][name])}


def of_tile(facts, tile):
    return facts["tiles"][TILES[tile]]


def random_play(rules, games=8, steps=120):
    env, rng, seen = rk.BatchEnv(games, rules, skip_forced=True), np.random.default_rng(0), []
    step = env.reset()
    for _ in range(steps):
        seen.append((step.observation, step.action_mask))
        step = env.step((rng.random(step.action_mask.shape) * step.action_mask).argmax(axis=1))
    return [np.concatenate(column) for column in zip(*seen, strict=True)]


def test_what_fits_and_what_comes_free():
    facts = facts_of(table="r4-7, k7 b7 o7", rack="k1 b2")
    assert having(facts, "fits") == {"r3", "r8", "r7"}
    assert having(facts, "comes_free") == {"r4", "r7", "k7", "b7", "o7"}


def test_a_locked_meld_grows_but_gives_nothing_up():
    facts = facts_of(table="r4 j r6 r7, k9 b9 j", rack="k1 b2")
    assert having(facts, "fits") == {"r3", "r8", "r9", "o9"}
    assert not having(facts, "comes_free")


def test_a_play_is_told_by_what_it_leaves_the_rival():
    facts = facts_of(table="r4-6, k9 b9 o9", rack="r7 r8 r9 k1")
    longer_run, fuller_group = (of_tile(facts, tile)["aftermath"] for tile in ("r7", "r9"))
    one_tile = ONE // 2
    assert (longer_run["admits"], longer_run["shuts_out"]) == (one_tile, one_tile)  # r8; r7
    assert (fuller_group["admits"], fuller_group["shuts_out"]) == (0, one_tile)  # r9
    assert fuller_group["frees_for"] > longer_run["frees_for"] > 0


def test_each_tile_is_told_by_its_own_shortest_play():
    rules = rk.Rules(hold_limit=1)
    facts = facts_of(rules, "o13", table="k1-3", rack="o10 o11 o12 o13 b1")
    assert (having(facts, "needs_one"), having(facts, "needs_two")) == ({"o11", "o12"}, {"o10"})


def test_outs_are_the_draws_that_meld_a_loose_tile():
    facts = facts_of(table="k3-6", rack="b6 r10 r11 r12")
    assert having(facts, "melds_loose") == {"r6", "o6"}
    outlook, unseen = facts["totals"]["outlook"], 106 - 8
    assert np.flatnonzero(outlook["loose_is"]).tolist() == [1]
    assert outlook["draw_wins"] == round(ONE * 16 * 4 / unseen)


@pytest.mark.parametrize("rules", ["sabra", "hold-limit", "modern", "small"])
def test_the_estimates_keep_close_to_the_exact_answers(rules):
    analyst, (seen, masks) = rk.Analyst(VARIANTS[rules]), random_play(VARIANTS[rules])
    view, facts = analyst.layout.view(seen), analyst.facts(seen, masks)
    plain = (view.opened[:, 0] > 0) & ~view.counts("picks").any(axis=1)
    sizes, safe = analyst.small_plays(seen[plain], masks[plain])
    tiles, single = facts["tiles"][plain, :JOKER], sizes[:, :JOKER] == 1
    fits = (tiles["fits"] > 0) & (tiles["playable"] > 0)
    assert single.sum() > 100
    assert fits[single].all()
    assert single[fits].mean() > (0.9 if rules == "modern" else 0.99)  # free jokers crowd levels
    assert safe[:, :JOKER][single & (tiles["safe"] > 0)].all()

    counted = plain & facts["totals"]["outlook"]["loose_is"].any(axis=1) & (view.pool_size > 10)
    counted &= facts["totals"]["outlook"]["can_swap"] == 0
    loose = view.rack_size[counted, 0] - analyst.best_plays(seen[counted]).sum(axis=1)
    assert facts["totals"]["outlook"]["loose_is"][counted].argmax(axis=1).tolist() == loose.tolist()


def test_amending_a_heap_gives_what_a_fresh_look_gives():
    analyst = rk.Analyst(rk.Rules(jokers=0))
    seen, masks = random_play(analyst.rules, games=24, steps=60)
    view = analyst.layout.view(seen)
    in_full = (view.rack_size[:, 0] <= 20) & (view.pool_size > 10)
    seen, masks = seen[in_full], masks[in_full]
    view, laid = analyst.layout.view(seen), seen.copy()
    after = analyst.layout.view(laid)
    after.counts("table")[...] += view.counts("picks")
    after.counts("rack")[...] -= view.counts("picks")
    after.counts("picks")[...] = 0
    assert view.counts("picks").any(axis=1).sum() > 300
    amended, fresh = (analyst.facts(rows, masks)["tiles"] for rows in (seen, laid))
    for name in "fits", "comes_free":
        np.testing.assert_array_equal(amended[name], fresh[name])


def test_no_row_depends_on_those_before_it():
    analyst, (seen, masks) = rk.Analyst(), random_play(rk.Rules())
    assert (analyst.facts(seen, masks) == analyst.facts(seen[::-1], masks[::-1])[::-1]).all()


def test_the_facts_never_change():
    """Stored weights were trained on them. Other facts are a new version, beside these."""
    digest = hashlib.sha256()
    for rules in VARIANTS.values():
        digest.update(rk.Analyst(rules).facts(*random_play(rules, 4)).tobytes())
    assert digest.hexdigest()[:16] == "a5a87ff0f151a029"

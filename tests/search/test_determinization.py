import numpy as np
import pytest
from playing import VARIANTS, steps_of

import agents
import rummikub_env as rk
from agents.baselines.tactics import ONE_TILE
from agents.search.determinization import determinize

FEW = {"numbers": 5, "colours": 3, "copies": 1, "jokers": 0, "rack_size": 3, "opening_points": 6}
K1, WORLDS = 0, 400


def racks_in(states, rules):
    env = rk.BatchEnv(len(states), rules, auto_reset=False)
    env.set_states(states)
    return np.stack(
        [env.layout.view(env.observe(s)).counts("rack") for s in range(rules.players)], 1
    )


def evenly_and_wisely(game):
    """The last player's racks, with the unseen tiles shared evenly and as search shares them."""
    seen, rows = game.observe()[None], np.zeros(WORLDS, int)
    even = rk.BatchEnv(1, game.rules).sample_states(seen[rows])
    return [racks_in(s, game.rules)[:, -1] for s in (even, determinize(game.rules, seen, rows, 0))]


def test_determinizations_in_which_the_last_player_would_have_won_are_avoided():
    """Three tiles are unseen, and only with k1 in its rack is the rival stuck."""
    position = {"table": ["r1 r2 r3", "b2-4"], "racks": ["k1 r4 b5", "k2-5 b1"], "pool": "r5"}
    game = rk.Game(rk.Rules(**FEW), position=position | {"opened": True})
    game.play_tiles("r4")
    even, wise = evenly_and_wisely(game)
    assert even[:, K1].mean() < 0.8
    assert wise[:, K1].all()


def test_a_rival_that_has_just_opened_may_hold_tiles_that_the_table_takes():
    position = {"table": ["r1-4"], "racks": ["b2-4 r5", "k2-5 b1 b5"], "opened": [False, True]}
    game = rk.Game(rk.Rules(**FEW), position=position)
    game.play_tiles("b2-4")
    _, wise = evenly_and_wisely(game)
    assert 0.4 < wise[:, K1].mean() < 0.6


def test_a_rival_that_has_discarded_could_not_have_gone_out():
    rules, rows = rk.TASKS["american-v0"].rules, np.arange(300).repeat(8)
    env, player = rk.BatchEnv(400, rules, seed=0), agents.load("pretrained", rules)
    step, worlds, analyst = env.reset(), rk.BatchEnv(len(rows), rules), rk.Analyst(rules)
    for _ in range(32):
        step = env.step(player.act(step.observation, step.action_mask))
    games = np.flatnonzero(step.action_mask[:, rk.Action.TAKE_DISCARD])
    seen = step.observation[games]

    def goes_out_with(tiles):
        view = worlds.layout.view(theirs := worlds.observe(1))
        view.counts("rack")[...] += tiles
        view.counts("discard")[...] = view.must_take[...] = 0
        return analyst.action_masks(theirs)[:, rk.Action.GO_OUT] > 0

    worlds.set_states(determinize(rules, seen, rows, 0))
    assert not goes_out_with(env.layout.view(seen).counts("discard")[rows]).any()

    # Once that tile is taken, any could have been the discard, and some must fail to win.
    seen = env.step(np.full(len(games), rk.Action.TAKE_DISCARD), where=games).observation[games]
    worlds.set_states(determinize(rules, seen, rows, 0))
    held = np.argsort(-env.layout.view(seen).counts("rack")[rows], axis=1)[:, :8]
    assert not np.all([goes_out_with(ONE_TILE[tiles]) for tiles in held.T], axis=0).any()


@pytest.mark.parametrize("racks", [["k1", "k2 k4 k5"], ["k1", "k3", "k2 k4 k5"]])
def test_a_rival_that_drew_could_not_have_gone_out(racks):
    """With three players, the second rival drew after it, and so left the table as it was."""
    opened = [seat == 0 for seat in range(len(racks))]
    position = {"table": ["r1-4", "b2-4"], "racks": racks, "opened": opened}
    game = rk.Game(rk.Rules(**FEW, players=len(racks)), position=position)
    for _ in racks[1:]:
        game.draw()
    seen, rows = game.observe()[None], np.zeros(WORLDS, int)
    even = rk.BatchEnv(1, game.rules).sample_states(seen[rows])
    stuck = rk.parse_tiles("k1 k3", game.rules)
    even, wise = (
        racks_in(states, game.rules)[:, 1, stuck].any(axis=1).mean()
        for states in (even, determinize(game.rules, seen, rows, 0))
    )
    assert even < 0.8 and wise > 0.97


def test_a_rival_that_drew_at_the_limit_held_nothing_to_play():
    position = {"table": ["r1 r2 r3", "b2-4"], "racks": ["k1 k4", "k2 k3 r5"], "opened": True}
    game = rk.Game(rk.Rules(**FEW, hold_limit=2), position=position)
    game.act(rk.Action.DRAW)
    fitting = rk.parse_tiles("r4 b1 b5", game.rules)
    even, wise = (racks[:, fitting].sum(axis=1) > 1 for racks in evenly_and_wisely(game))
    assert even.mean() > 0.4
    assert not wise.any()  # it drew only one tile


def test_a_rival_that_opened_and_then_drew_a_penalty_may_have_had_a_play():
    position = {"table": ["r1 r2 r3", "b2-4"], "racks": ["k1 k4 r4", "k2 k3"], "opened": True}
    rules = rk.Rules(**FEW, hold_limit=2, play_after_opening=True)
    seen = rk.Game(rules, position=position).observe(1)[None]
    view = rk.Layout(rules).view(seen)
    view.last_laid[0, 1], view.last_drawn[0, 1] = 3, 1
    racks = racks_in(determinize(rules, seen, np.zeros(WORLDS, int), 0), rules)[:, 1]
    assert (racks[:, rk.parse_tiles("r4 b1 b5", rules)].sum(axis=1) > 1).mean() > 0.05


@pytest.mark.parametrize(("players", "believes"), [(2, False), (2, True), (3, False)])
def test_in_whole_games_a_rival_that_drew_at_the_limit_never_had_a_play(players, believes):
    rules, rng = rk.Rules(players=players, hold_limit=14), np.random.default_rng(0)
    layout, analyst = rk.Layout(rules), rk.Analyst(rules)
    steps = steps_of(agents.load("tactician", rules), games=24)
    seen = np.concatenate([step.observation[~step.done] for step, _ in steps])
    view = layout.view(seen)
    drew = (view.rack_size[:, 1] > 14) & (view.last_drawn[:, 1:players] == 1).all(axis=1)
    seen = seen[drew & (view.opened[:, 1] > 0)]
    assert len(seen) > 10
    chances = rng.dirichlet(np.ones(players), (len(seen), 53)).transpose(0, 2, 1)
    rows = np.arange(len(seen)).repeat(4)
    env = rk.BatchEnv(len(rows), rules)
    env.set_states(determinize(rules, seen, rows, 0, chances if believes else None))
    theirs = env.observe(1)
    world, drawn = np.nonzero(layout.view(theirs).counts("rack"))
    before = theirs[world]
    layout.view(before).counts("rack")[np.arange(len(world)), drawn] -= 1
    had_no_play = ~analyst.action_masks(before)[:, :53].any(axis=1)
    assert set(world[had_no_play]) == set(range(len(rows)))
    assert analyst.action_masks(theirs)[:, :53].any()  # The tile that it drew may be any.


@pytest.mark.parametrize("players", [2, 3])
def test_a_rival_that_has_discarded_gets_a_rack_about_as_tidy_as_its_own(players):
    rules = rk.Rules.preset("american", players=players)
    env, player = rk.BatchEnv(200, rules, seed=0), agents.load("tactician", rules)
    step = env.reset()
    for _ in range(10 * players):
        step = env.step(player.act(step.observation, step.action_mask))
    seen, true = step.observation, env.observe((step.player + 1) % players)

    def loose(theirs):
        return rk.Analyst(rules).loose_tiles(theirs)[0].sum(axis=1).mean()

    def error(states):
        env.set_states(states)
        return loose(env.observe(1)) - loose(true)

    even = error(env.sample_states(seen))
    assert even > 1
    assert abs(error(determinize(rules, seen, np.arange(len(seen)), 0))) < even / 2


def test_determinizations_keep_to_the_chances():
    rules = rk.Rules(players=3)
    seen = rk.BatchEnv(1, rules).reset().observation
    unseen = rk.Layout(rules).view(seen).counts("unseen")[0]
    chances = np.full((1, 3, 53), 14 / unseen.sum())
    likely, unlikely = np.flatnonzero(unseen == 2)[:2]
    chances[0, 1:, likely], chances[0, 1:, unlikely] = (0.5, 0.25), (0.02, 0.1)
    chances[:, 0] = 1 - chances[:, 1:].sum(axis=1)
    racks = racks_in(determinize(rules, seen, np.zeros(4000, int), 0, chances), rules)
    assert racks[:, 1:].mean(axis=0) == pytest.approx(chances[0, 1:] * unseen, abs=0.06)


@pytest.mark.parametrize("variant", ["american-4", "hold-limit", "modern-3"])
def test_believed_determinizations_give_the_observation(variant):
    rules, rng = VARIANTS[variant], np.random.default_rng(0)
    steps = steps_of(agents.load("hoarder", rules), games=2)
    seen = np.concatenate([step.observation[~step.done] for step, _ in steps])
    chances = rng.dirichlet(np.ones(rules.players), (len(seen), 53)).transpose(0, 2, 1)
    states = determinize(rules, seen, np.arange(len(seen)), 0, chances)
    assert np.array_equal(rk.BatchEnv(len(seen), rules).set_states(states).observation, seen)


def test_held_tiles_are_in_the_rack_and_the_others_are_dealt():
    env = rk.BatchEnv(1)
    seen = np.repeat(env.reset().observation, 50, axis=0)
    tile = env.layout.view(seen).counts("unseen")[0].argmax()
    held = np.zeros((50, 1, 53), int)
    held[:, 0, tile] = 2
    racks = racks_in(env.sample_states(seen, held=held), env.rules)[:, 1]
    assert (racks[:, tile] == 2).all() and (racks.sum(axis=1) == 14).all()
    assert len(np.unique(racks, axis=0)) == 50


def test_held_tiles_that_cannot_be_there_are_refused():
    env = rk.BatchEnv(1)
    seen = env.reset().observation
    unseen = env.layout.view(seen).counts("unseen")[:, None]
    one = unseen * (np.arange(53) == unseen.argmax()) // 2
    for held, cause in [
        (unseen[0], "held of shape"),
        (np.zeros((1, 4, 53), int), "held of shape"),
        (-one, "below zero"),
        (2 * (unseen == 1), "more of a tile than is unseen"),
        (unseen, "more tiles than a rival's rack"),
        (np.hstack([one, one]), "more tiles than a rival's rack"),
    ]:
        with pytest.raises(ValueError, match=cause):
            env.sample_states(seen, held=held)

import numpy as np
import pytest
from playing import VARIANTS, steps_of, turn_of

import agents
import rummikub_env as rk
from agents.baselines.prospects import Prospects
from agents.baselines.tactics import KINDS, VALUES, tiles_of


def turn(position, preset="sabra", name="tactician", **rules):
    return turn_of(agents.load(name, rk.Rules.preset(preset, **rules)), position)


def opened(table, rack, **more):
    return {"table": table, "rack": rack, "opened": True, **more}


@pytest.mark.parametrize("preset", ["sabra", "american"])
def test_prospects_look_past_the_opening_and_the_discard(preset):
    rules = rk.Rules.preset(preset)
    position = {"table": ["k4 k5 k6", "r9 b9 o9"], "rack": "k7 r1 r2 r3", "opened": [False, True]}
    seen, prospects = rk.Game(rules, position=position).observe()[None], Prospects(rules)
    assert not prospects.spare(seen).any()
    assert " ".join(map(str, tiles_of(prospects.fitting(seen)[0].astype(int)))) == "k3 k7 k9"


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        # k10 would make room for k11, but nothing follows a fourth 2.
        (opened(["k7 k8 k9", "k2 r2 b2"], "k10 o2 r6 b12"), "o2 END_TURN"),
        # Both end a run, and the other r1 is on the table already.
        (opened(["k10 k11 k12", "r2 r3 r4", "k1 r1 b1"], "k13 r1 o7 b9"), "r1 END_TURN"),
        (opened(["k7 k8 k9"], "j r1 r2 r3 o6 b12"), "r1 r2 r3 END_TURN"),
    ],
)
def test_a_forced_play_gives_little_away(position, expected):
    assert turn(position) == "DRAW"
    assert turn(position, hold_limit=4) == expected
    assert turn(position, must_play=True) == expected


def test_it_opens_only_when_nearly_out_or_late():
    meld, far = "k13 r13 b13 o13", "k1 r4 b7 o10"
    assert turn({"rack": f"{meld} {far}", "opened": False}) == "DRAW"
    assert turn({"rack": f"{meld} k1 r4", "opened": False}) == f"{meld} END_TURN"
    assert turn({"rack": f"{meld} {far}", "opened": False, "pool": 12}) == f"{meld} END_TURN"


@pytest.mark.parametrize(
    ("rivals", "more", "expected"),
    [
        ([9, 9, 9], {}, "DRAW"),
        ([9, 1, 9], {}, "k10 r1 r2 r3 END_TURN"),
        ([1], {}, "DRAW"),
        ([31, 32, 32], {"pool": 3}, "k10 r1 r2 r3 END_TURN"),
    ],
)
def test_it_dumps_points_before_the_game_can_end(rivals, more, expected):
    racks = ["k10 r1 r2 r3 o6", *rivals]
    position = {"table": ["k7 k8 k9"], "racks": racks, "opened": True, **more}
    assert turn(position, players=len(racks)) == expected


def test_it_lays_any_tile_sooner_than_draw_the_last_one_and_lose():
    agent, met = agents.load("tactician", VARIANTS["small"]), 0
    for step, actions in steps_of(agent, games=100):
        view = agent.layout.view(step.observation)
        behind = view.counts("rack") @ VALUES >= view.counts("unseen") @ VALUES
        rows = behind & (view.pool_size == 1) & step.action_mask[:, :KINDS].any(axis=1)
        assert (actions[rows] != rk.Action.DRAW).all()
        met += rows.sum()
    assert met


def test_it_takes_a_discard_for_the_table_before_it_has_opened():
    position = {"table": ["k7 k8 k9"], "rack": "r1 b4 o12", "opened": [False, True]}
    position |= {"must_take": True, "discard": "k10", "trump": "o1"}
    assert turn(position, "american") == "TAKE_DISCARD"
    assert turn(position, "american", "hoarder") == "DRAW"


def test_it_keeps_a_tile_that_a_draw_would_join_to_the_table():
    position = opened(["k8 k9 k10"], "k12 r2 o6", trump="b1")
    assert turn(position, "american") == "DISCARD o6"
    assert turn(position, "american", "hoarder") == "DISCARD k12"


@pytest.mark.parametrize("variant", VARIANTS)
def test_it_finishes_turns_that_another_began(variant):
    rules, rng = VARIANTS[variant], np.random.default_rng(0)
    agent, other = agents.load("tactician", rules), agents.load("random", rules)
    env = rk.BatchEnv(8, rules, skip_forced=True)  # An illegal action raises.
    step = env.reset()
    for _ in range(150):
        mine, theirs = (bot.act(step.observation, step.action_mask) for bot in (agent, other))
        assert step.action_mask[np.arange(8), mine].all()
        step = env.step(np.where(rng.random(8) < 0.3, theirs, mine))


@pytest.mark.parametrize(
    ("task", "deals"), [("duel-v0", 100), ("american-v0", 200), ("table-v0", 10), ("tiny-v0", 100)]
)
def test_it_beats_hoarder(task, deals):
    rules = rk.TASKS[task].rules
    result = agents.evaluate("tactician", "hoarder", rules, deals=deals, tuning=True)
    assert result.win_rate_ci[0] > 1 / rules.players

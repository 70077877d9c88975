import numpy as np
import pytest
from playing import SMALL, VARIANTS, steps_of, turn_of

import agents
import rummikub_env as rk
from agents.search import agent as search_module
from agents.search.rollouts import play_out, sample_worlds

RULES = rk.Rules.preset("sabra", **SMALL)


@pytest.fixture
def plans_tried(monkeypatch):
    """The list of plans of each position that search plays out. A probe's is `[()]`."""
    tried = []

    def noted(policy, observations, plans, *rest):
        tried.extend(plans)
        return play_out(policy, observations, plans, *rest)

    monkeypatch.setattr(search_module, "play_out", noted)
    return tried


def test_search_beats_its_base():
    result = agents.evaluate("search@64", "hoarder", RULES, deals=30, tuning=True)
    assert result.win_rate_ci[0] > 0.55


@pytest.mark.parametrize("variant", ["american-options", "small-american", "must-play"])
def test_search_plays_legally(variant, plans_tried):
    agent = agents.load("search@64:random", VARIANTS[variant])
    for step, actions in steps_of(agent, games=2, skip_forced=True):
        assert step.action_mask[np.arange(2), actions][~step.done].all()
    assert any(len(plans) > 1 for plans in plans_tried)


def test_a_turn_keeps_to_its_budget_and_a_seed_to_its_games(monkeypatch):
    spent = []

    def counted(policy, observations, plans, worlds, *rest):
        spent[-1] += sum(len(own) * count for own, count in zip(plans, worlds, strict=True))
        return play_out(policy, observations, plans, worlds, *rest)

    def played():
        for seed in range(3):
            spent.append(0)
            for _, actions in steps_of(agents.load("search@100", RULES, seed), games=1):
                yield actions[0]
                spent.append(0)

    monkeypatch.setattr(search_module, "play_out", counted)
    assert list(played()) == list(played())
    assert 75 < max(spent) <= 100 + 1  # The probe comes on top.


def test_plans_meet_the_same_worlds():
    step = rk.BatchEnv(1, RULES).reset()
    plans = [[(rk.Action.DRAW,), (rk.Action.DRAW,)]]
    (earned,) = play_out(agents.load("greedy", RULES), step.observation, plans, [20], 0, 1000)
    assert (earned[0] == earned[1]).all()
    assert earned.min() < 0 < earned.max()


def test_far_from_the_end_the_base_decides(plans_tried):
    position = {"table": ["k4 k5 k6"], "rack": "k3 k7 r1 r2 o9 b13 o1", "opened": True}
    assert turn_of(agents.load("search:hoarder"), position) == "DRAW"
    assert turn_of(agents.load("search:greedy"), position) == "k3 k7 END_TURN"
    assert plans_tried == [[()], [()]]


def test_search_finds_the_play_that_wins_on_points():
    rules = rk.Rules.preset("sabra", **SMALL | {"copies": 1, "jokers": 0, "rack_size": 3})
    # The opponent will end with five low tiles worth 8, so at least two sevens must go.
    position = {
        "table": ["k3-6", "r3-6", "b3-6"],
        "racks": ["k7 r7 b7 b1", 4],
        "opened": True,
    }
    assert turn_of(agents.load("hoarder", rules), position) == "DRAW"
    assert turn_of(agents.load("search", rules), position).count("7") >= 2


def test_a_base_with_memory_is_refused():
    base = agents.load("greedy")
    base.needs_context = True
    with pytest.raises(ValueError, match="search cannot use greedy"):
        agents.Search(base=base)


def test_worlds_in_which_the_last_player_would_have_won_are_avoided():
    """Three tiles are unseen, and only with k1 in its rack is the rival stuck."""
    rules = rk.Rules.preset(
        "sabra", numbers=5, colours=3, copies=1, jokers=0, rack_size=3, opening_points=6
    )
    position = {"table": ["r1 r2 r3", "b2-4"], "racks": ["k1 r4 b5", "k2-5 b1"], "pool": "r5"}
    game = rk.Game(rules, position=position | {"opened": True})
    game.play_tiles("r4")
    worlds = rk.BatchEnv(200, rules, auto_reset=False)
    observations = np.tile(game.observe(1), (200, 1))

    def share_with_k1(states):
        worlds.set_states(states)
        return worlds.layout.view(worlds.observe(1)).rack[:, 0, 0].mean()

    assert share_with_k1(worlds.sample_states(observations)) < 0.8
    assert share_with_k1(sample_worlds(rules, observations, 0)) == 1


def test_a_rollout_that_is_stopped_earns_the_value_of_the_policy():
    class Hopeful(agents.Policy):
        def act(self, observations, action_masks):
            return np.full(len(observations), rk.Action.DRAW)

        def explain(self, observations, action_masks):
            return action_masks / 1, np.full(len(observations), 0.25)

    observation = rk.BatchEnv(1).reset().observation
    for turns, estimate, expected in [(2, True, 0.25), (3, True, -0.25), (2, False, np.nan)]:
        (earned,) = play_out(Hopeful("sabra"), observation, [[()]], [2], 0, turns, estimate)
        np.testing.assert_array_equal(earned, [[expected] * 2])

import numpy as np
import pytest
from playing import SMALL, VARIANTS, Knowing, steps_of, turn_of

import agents
import rummikub_env as rk
from agents.search.rollouts import Rollouts

RULES = rk.Rules.preset("sabra", **SMALL)
SIMULATE = Rollouts.__call__


@pytest.fixture
def plans_tried(monkeypatch):
    """The list of plans of each position that search plays out. A probe's is `[()]`."""
    tried = []

    def noted(self, observations, plans, *rest, **more):
        tried.extend(plans)
        return SIMULATE(self, observations, plans, *rest, **more)

    monkeypatch.setattr(Rollouts, "__call__", noted)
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

    def counted(*arguments, **more):
        results = SIMULATE(*arguments, **more)
        spent[-1] += sum(returns.size for returns in results)
        return results

    def played():
        for seed in range(3):
            spent.append(0)
            for _, actions in steps_of(agents.load("search@100", RULES, seed), games=1):
                yield actions[0]
                spent.append(0)

    monkeypatch.setattr(Rollouts, "__call__", counted)
    assert list(played()) == list(played())
    assert 75 < max(spent) <= 100 + 1  # The probe comes on top.


def test_plans_meet_the_same_determinizations():
    step = rk.BatchEnv(1, RULES).reset()
    plans = [[(rk.Action.DRAW,), (rk.Action.DRAW,)]]
    (returns,) = Rollouts(agents.load("greedy", RULES))(step.observation, plans, 40, 1000)
    assert (returns[0] == returns[1]).all()
    assert returns.min() < 0 < returns.max()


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


def test_a_rollout_that_is_stopped_earns_the_value_of_the_policy():
    class Hopeful(agents.Policy):
        def act(self, observations, action_masks):
            return np.full(len(observations), rk.Action.DRAW)

        def explain(self, observations, action_masks):
            return action_masks / 1, np.full(len(observations), 0.25)

    def returns(racks, turns, bootstrap=True):
        game = rk.Game(position={"table": "k4-6", "racks": racks, "opened": True})
        predictor = Knowing("sabra", [racks[1]])
        (result,) = Rollouts(Hopeful("sabra"), predictor)(
            game.observe()[None], [[()]], 2, turns, bootstrap
        )
        return result.tolist()

    both_can_play, rival_must_draw = ["k7 b1 b9", "k3 r1 r9"], ["k7 b1 b9", "o1 r1 r9"]
    assert returns(both_can_play, 2) == [[0.25] * 2]
    assert returns(both_can_play, 1) == [[0.25] * 2]
    assert returns(rival_must_draw, 1) == [[0.25] * 2]
    assert np.isnan(returns(both_can_play, 2, bootstrap=False)).all()

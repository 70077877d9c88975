import numpy as np
import pytest
import torch
from playing import VARIANTS, Knowing, turn_of

import agents
import rummikub_env as rk
from agents.networks import as_agent, make_network, save_policy
from agents.search.rollouts import Rollouts

RULES = rk.Rules(hold_limit=1)
TWO_WAYS = {"table": "k4-6", "racks": ["k3 k7 b1 o9", 1], "opened": True}


def network(rules, **options):
    torch.manual_seed(0)
    return as_agent(make_network("predictor", rules, **options).eval())


def test_it_lays_the_tile_that_the_rival_is_not_believed_to_wait_for():
    for waited_for, turn in ("k8", "k3 END_TURN"), ("k2", "k7 END_TURN"):
        search = agents.Search(RULES, base=Knowing(RULES, [waited_for]), depth=2)
        assert turn_of(search, TWO_WAYS) == turn


def test_it_keeps_the_discard_that_the_rival_is_believed_to_wait_for():
    rules = rk.Rules.preset("american")
    position = {"table": "k4-6", "racks": ["r9 b9", 3], "opened": True, "must_take": False}
    for waited_for, turn in ("r7 r8 o1", "DISCARD b9"), ("b7 b8 o1", "DISCARD r9"):
        search = agents.Search(rules, base=Knowing(rules, [waited_for]), depth=2)
        assert turn_of(search, position | {"trump": "o13"}) == turn


def test_where_nothing_is_to_gain_the_policy_decides():
    search = agents.Search(RULES, base=Knowing(RULES, ["r1"]), depth=2)
    assert turn_of(search, TWO_WAYS) == "k7 END_TURN"


def test_a_network_with_a_critic_gets_a_depth_and_others_a_horizon():
    informed, blind = network("sabra", critic_sees_state=True), network("sabra")
    for base, more, settings in [
        (informed, {}, (None, 2, 512)),
        (informed, {"horizon": 4}, (4, None, 128)),
        (blind, {}, (6, None, 128)),
        (as_agent(informed.network, deterministic=True), {}, (6, None, 128)),
        (as_agent(make_network("mlp", "sabra", critic_sees_state=True)), {}, (6, None, 128)),
        (blind, {"depth": 1, "rollouts": 128}, (None, 1, 128)),
    ]:
        search = agents.Search(base=base, **more)
        assert (search.horizon, search.depth, search.rollouts) == settings


@pytest.mark.parametrize("task", rk.TASKS)
def test_a_champion_is_searched_at_every_decision(task):
    assert agents.load("search:pretrained", rk.TASKS[task].rules).depth == 2


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"depth": 2}, "needs agents with probabilities"),
        ({"depth": 0}, "depth must be at least 1"),
        ({"depth": 2, "horizon": 6}, "not both"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        agents.Search(**settings)


@pytest.mark.parametrize("variant", ["small-american", "small", "american-options"])
def test_it_plays_whole_games_and_a_seed_gives_the_same(variant):
    rules = rk.Rules.of(VARIANTS[variant], max_turns=12)
    search = agents.Search(rules, base=network(rules, critic_sees_state=True), rollouts=64)
    first, second = (agents.evaluate(search, "random", rules, deals=1).arrays() for _ in range(2))
    assert first["by_agent"].any()
    assert np.array_equal(first["action"], second["action"])


def test_a_recurrent_network_can_be_searched_in_depth():
    rules = rk.Rules.of(VARIANTS["small"], max_turns=12)
    base = as_agent(make_network("recurrent", rules, critic_sees_state=True).eval())
    search = agents.Search(rules, base=base, rollouts=64)
    assert search.depth and agents.evaluate(search, "random", rules, deals=1).games == 2


def test_the_critic_reads_the_racks_of_each_world():
    env, agent = rk.BatchEnv(20), network("sabra", critic_sees_state=True)
    seen = np.repeat(env.reset().observation[:1], 20, axis=0)
    step = env.set_states(env.sample_states(seen))
    values = agent.state_values(step.observation, step.action_mask, env.state())
    assert len(set(values.round(5))) > 10


@pytest.mark.parametrize("rivals", [["k7 r1"], ["k7 r1", "b8 o1"]])
def test_a_rollout_is_valued_by_the_mover_itself(rivals):
    class Hopeful(Knowing):
        def explain(self, observations, masks):
            is_mover = self.layout.view(observations).counts("rack")[:, 2] > 0  # it holds k3
            return super().explain(observations, masks)[0], np.where(is_mover, 0.5, 0.1)

    rules = rk.Rules(players=len(rivals) + 1)
    position = {"table": "k4-6, b5-7", "racks": ["k3 o9", *rivals], "opened": True}
    seen, agent = rk.Game(rules, position=position).observe()[None], Hopeful(rules, rivals)
    (returns,) = Rollouts(agent, agent)(seen, [[()]], 4, 1, bootstrap=True)
    assert returns.tolist() == [[0.5] * 4]


def test_a_network_that_learned_points_is_searched_for_points(tmp_path):
    rules = rk.TASKS["table-v0"].rules
    save_policy(file := tmp_path / "points.pt", make_network("tiles", rules), task="table-v0")
    position = {"table": "k4-6", "racks": ["k7", 1, 1, 1], "opened": True}
    seen, agent = rk.Game(rules, position=position).observe()[None], agents.load(file, rules)
    (returns,) = Rollouts(agent)(seen, [[(rk.Action.GO_OUT,)]], 20, 1)
    assert ((returns > 0) & (returns < 0.8)).all()  # three tiles' points, in hundreds

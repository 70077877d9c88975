import numpy as np
import pytest
import torch
from playing import assert_checks_its_input

import agents
import rummikub_env as rk
from agents.networks.agent import NetworkAgent
from agents.networks.outputs import state_features_of
from agents.networks.registry import NETWORKS, make_network

TABLES = [(name, players) for name in ("sabra", "modern", "american") for players in (2, 3, 4)]


def untrained(rules, name="tiles", **options):
    torch.manual_seed(0)
    return NetworkAgent(rules, 0, make_network(name, rules, **options).eval(), name)


@pytest.fixture(scope="module", params=TABLES, ids=str)
def played(request):
    """An agent, and every step of its games: one whole, and two that begin near the end."""
    rules = rk.Rules.of(request.param[0], players=request.param[1], max_turns=40)
    agent, games = untrained(rules), [rk.Game(rules)]
    late = {"table": "k1-13, r1-13, b1-13, o1-13, k1-7, b6-13", "pool": 8, "opened": True}
    games += [rk.Game(rules, seed=seed, position=late) for seed in (1, 2)]
    steps = []
    while live := [game for game in games if not game.over]:
        for game, action in zip(live, agent.act(*seen(live)), strict=True):
            steps.append((game.copy(), action))
            game.act(action)
    return agent, *zip(*steps, strict=True)


def seen(games):
    return np.stack([g.observe() for g in games]), np.stack([g.action_mask() for g in games])


def test_it_plays_legal_actions_and_gives_no_others_a_chance(played):
    agent, games, actions = played
    observations, masks = seen(games)
    assert masks[np.arange(len(masks)), actions].all()
    assert min(actions) <= rk.Action.JOKER
    probabilities, values = agent.explain(observations, masks)
    assert not probabilities[masks == 0].any()
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert np.isfinite(values).all()


def test_a_rows_output_does_not_depend_on_its_batch(played):
    network, (observations, masks) = played[0].network, seen(played[1])
    features = network.features(observations, masks)
    with torch.no_grad():
        together = network(torch.as_tensor(features))
        for row in range(0, len(masks), 5):
            one = slice(row, row + 1)
            own = network.features(observations[one], masks[one])
            assert np.array_equal(own, features[one])
            for alone, batched in zip(network(torch.as_tensor(own)), together, strict=True):
                torch.testing.assert_close(alone, batched[one])


@pytest.mark.parametrize("name", NETWORKS)
def test_the_state_informs_the_value_alone(name):
    env = rk.BatchEnv(8)
    network, step = untrained(env.rules, name, critic_sees_state=True).network, env.reset()
    features = torch.as_tensor(network.features(step.observation, step.action_mask))
    memory = [torch.ones(8, network.memory_size)] if name == "recurrent" else []
    logits, values, *_ = network(features, None, *memory)
    states = torch.as_tensor(state_features_of(network, env.state(), step.action_mask))
    told_logits, told_values, *_ = network(features, states, *memory)
    assert torch.equal(logits, told_logits)
    assert told_values.shape == ((8, 4) if name == "grid" else (8,))
    assert (told_values != values).view(8, -1)[:, 0].all()


@pytest.mark.parametrize("name", ["sabra", "american"])
def test_the_critic_sees_each_rivals_own_facts(name):
    env = rk.BatchEnv(32, name, players=3, skip_forced=True)
    analyst, mover = rk.Analyst(env.rules), agents.load("random", env.rules)
    network, step = untrained(env.rules, critic_sees_state=True).network, env.reset()
    for _ in range(50):
        step = env.step(mover.act(step.observation, step.action_mask))
    unpicked = ~env.layout.view(step.observation).counts("picks").any(axis=1)
    told = network.state_features(env.state(), step.action_mask).view(analyst.FACTS["totals"])
    assert unpicked.sum() > 5 and not told[:, 2:].view(np.int8).any()
    for rival in 1, 2:
        seen = env.observe((step.player + rival) % 3)
        view = env.layout.view(seen)
        view.mover[...] = 0
        if env.rules.discards:
            view.must_take[...], view.counts("discard")[...] = 1, 0
        own = analyst.facts(seen, analyst.action_masks(seen))["totals"]
        assert (told[:, rival - 1] == own)[unpicked].all()


def test_the_critic_sees_at_once_what_a_pick_gives_away():
    env = rk.BatchEnv(1)
    network = untrained(env.rules, critic_sees_state=True).network
    position = {"table": "k4-6", "racks": ["k7 b1", "k8 r1"], "opened": True}

    def rivals_loose_tiles(step):
        told = network.state_features(env.state(), step.action_mask)
        return told.view(rk.Analyst.FACTS["totals"])[0, 0]["outlook"]["loose_is"].argmax()

    assert rivals_loose_tiles(env.reset(positions=[position])) == 2
    assert rivals_loose_tiles(env.step(rk.parse_tiles("k7", env.rules))) == 1


@pytest.mark.parametrize("method", ["act", "explain"])
def test_a_network_refuses_what_is_no_batch_of_its_game(method):
    assert_checks_its_input(getattr(untrained(rk.Rules()), method))

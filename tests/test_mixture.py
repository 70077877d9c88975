import numpy as np
import pytest
from playing import assert_checks_its_input
from training_kit import quick

import agents
import rummikub_env as rk
from agents import ppo
from agents.apps.cli.main import main
from agents.networks import as_agent, make_network

TASK = rk.TASKS["tiny-v0"]
RULES = TASK.rules


class Lowest(agents.Agent):
    def act(self, observations, action_masks):
        return action_masks.argmax(1)


class Highest(agents.Agent):
    def act(self, observations, action_masks):
        return action_masks.shape[1] - 1 - action_masks[:, ::-1].argmax(1)


def games_of(agent, **options):
    return agents.evaluate(agent, "greedy", task=TASK, deals=150, **options).played.actions


def test_each_game_is_wholly_one_members_as_the_seed_decides():
    mixture = agents.Mixture({Lowest: 7, Highest: 3, "random": 0}, RULES)
    mixed, low, high = map(games_of, (mixture, Lowest, Highest))
    assert ((mixed == low) | (mixed == high)).all()
    assert (mixed == low)[low != high].mean() == pytest.approx(0.7, abs=0.08)
    assert (games_of(mixture) == mixed).all()
    other = games_of(mixture, seed=1) == games_of(Lowest, seed=1)
    assert (other == (mixed == low)).mean() < 0.75
    assert [*mixture.members.values()] == [0.7, 0.3]


@pytest.mark.parametrize("with_context", [True, False])
def test_a_slot_keeps_its_member_until_it_is_dealt_again(with_context):
    env, mixture = rk.BatchEnv(16, task=TASK), agents.Mixture({Lowest: 1, Highest: 1}, RULES)
    seating = rk.Seating({0: mixture}, np.zeros((16, 2), int))
    step, deals, played_low = env.reset(), np.zeros(16, int), {}
    for _ in range(300):
        seen = step.observation, step.action_mask
        actions = seating.act(step.player, *seen) if with_context else mixture.act(*seen)
        for slot in np.flatnonzero(step.action_mask.sum(1) > 1):
            game = slot, deals[slot], step.player[slot]
            played_low.setdefault(game, set()).add(actions[slot] == seen[1][slot].argmax())
        step = env.step(actions)
        seating.start(step.ended)
        deals[step.ended] += 1
    assert all(len(members) == 1 for members in played_low.values())
    for slot in range(16):
        assert len({min(low) for game, low in played_low.items() if game[0] == slot}) == 2


def test_a_member_with_a_memory_plays_as_it_does_alone():
    member = as_agent(make_network("recurrent", RULES), deterministic=True)
    mixture = agents.Mixture({member: 1, Lowest: 1}, RULES)
    assert mixture.needs_every_turn
    mixed, alone, low = map(games_of, (mixture, member, Lowest))
    assert ((mixed == alone) | (mixed == low)).all() and (mixed != low).any()


def test_its_name_loads_it_and_serves_as_an_opponent(tmp_path, capsys):
    name = agents.Mixture({"hoarder": 3, "greedy": 1}, RULES).name
    assert name == agents.load(name, RULES).name == "mixture({'hoarder': 0.75, 'greedy': 0.25})"
    assert main(["eval", name, "random", "--task", "tiny-v0", "--deals", "2", "--json"]) == 0
    assert name in capsys.readouterr().out
    config = ppo.load_config(None, [f"opponents.{name}=5"], quick(steps=200).model_dump())
    assert config.opponents[name] == 5
    assert ppo.train(config, tmp_path).steps >= 200


def test_it_is_no_more_standard_than_its_members():
    first, second = (as_agent(make_network("mlp", RULES)) for _ in range(2))
    assert not agents.Mixture({first: 1, "greedy": 1}, RULES).departures
    assert "budget of their own" in agents.Mixture({first: 1, second: 1}, RULES).departures[0]
    assert "shipped" in agents.Mixture({"pretrained": 1}, RULES).departures[0]


@pytest.mark.parametrize(
    "weights",
    [{}, ["greedy"], {"greedy": 0}, {"greedy": 2, "random": -1}, {"greedy": "1"}]
    + [{"greedy": value} for value in (np.nan, np.inf)],
    ids=str,
)
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="a mixture takes weights such as"):
        agents.Mixture(weights)


def test_bad_input_and_a_members_slip_are_named():
    class Halves(agents.Agent):
        def act(self, observations, action_masks):
            return action_masks.argmax(1) + 0.5

    with pytest.raises(agents.AgentError, match="Halves must return one whole number"):
        games_of(agents.Mixture({Halves: 1}, RULES))
    with pytest.raises(ValueError, match="a mixture takes weights"):
        agents.load("mixture(greedy=1)")
    with pytest.raises(ValueError, match="was made for"):
        agents.Mixture({agents.load("greedy", "american"): 1})
    assert_checks_its_input(agents.Mixture({"greedy": 1}).act)

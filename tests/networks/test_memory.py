import copy
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch
from training_kit import LEAGUE, TINY_RULES, assert_resumes_exactly, quick

import agents
import rummikub_env as rk
from agents import ppo
from agents.methods import PPO
from agents.networks import as_agent, make_network, outputs_of, save_policy
from agents.search import rollouts
from agents.training import Collector

RULES = rk.Rules(**TINY_RULES)
SMALL = {"width": 16, "channels": 4}


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = make_network("recurrent", RULES, memory=6, **SMALL)
    network.recollect.weight.data *= 20  # so that a wrong memory shows
    return network.eval()


def values_by_hand(network, record):
    """The value at each step, from a plain loop over the steps of each seat that hold no picks."""
    memories, values = torch.zeros(2, 1, network.memory_size), []
    for game, _ in list(map(copy.deepcopy, record.walk()))[:-1]:
        seen, mask = game.observe()[None], game.action_mask()[None]
        with torch.no_grad():
            if not game.position.picks:
                memories[game.player] = network.remember(torch.tensor(seen), memories[game.player])
            features = torch.tensor(network.features(seen, mask))
            value = network(features, None, memories[game.player])[1].item()
        values.append(1 if mask[0, rk.Action.GO_OUT] else value)
    return values


@pytest.mark.parametrize("prefix", ["", "argmax:"])
def test_in_the_arena_it_remembers_every_turn_of_its_own_seat(network, tmp_path, prefix):
    save_policy(path := tmp_path / "memory.pt", network)
    result = agents.evaluate(f"{prefix}{path}", path, RULES, deals=3)
    for record in map(result.record, range(6)):
        assert [move.value for move in record.moves] == pytest.approx(
            values_by_hand(network, record), abs=1e-4
        )


def test_a_batch_plays_each_game_as_it_would_alone(network):
    agent = as_agent(network, deterministic=True)
    result = agents.evaluate(agent, agent, deals=20)
    for record in map(result.record, range(0, 40, 3)):  # whose probabilities are worked out alone
        assert all(move.probabilities == {move.action: 1} for move in record.moves)


@pytest.mark.parametrize("window", [1, 3, 8])
def test_training_sees_what_playing_sees_whatever_the_window(network, window):
    network.memory_window = window
    gatherer = Collector(rk.BatchEnv(1, RULES, seed=4), network, batch_size=60, whole_games=True)
    seed, actions, step = int(gatherer.env.seeds[0]), [], gatherer.env.step

    def noting(chosen):
        actions.append(int(chosen[0]))
        return step(chosen)

    gatherer.env.step = noting
    got, game, real = gatherer.collect(), rk.Game(RULES, seed=seed), []
    while not game.over:
        mask = game.action_mask()
        real.append(mask.sum() > 1 and not mask[rk.Action.GO_OUT])
        game.act(actions[len(real) - 1])
    expected = np.array(values_by_hand(network, game.record()))[real]
    assert not all(real[:-1])
    assert got.values[: len(expected)] == pytest.approx(expected, abs=1e-4)
    again = outputs_of(network, got.tensors(got.closed)).values
    assert again.tolist() == pytest.approx(got.values[got.closed], abs=1e-4)


def test_rows_that_look_alike_keep_their_own_pasts(network):
    agent, env = as_agent(network), rk.BatchEnv(2, RULES)
    games, seats, step = np.arange(2), np.zeros(2, np.int64), env.reset(seeds=[1, 2])
    agent.act(step.observation, step.action_mask, rk.Context(games, seats, np.ones(2, bool)))
    step = env.reset(seeds=[3, 3])
    agent.act(step.observation, step.action_mask, rk.Context(games, seats, np.zeros(2, bool)))
    first, second = agent.explain(step.observation, step.action_mask)[1]
    assert abs(first - second) > 1e-4


class Diarist(agents.BASELINES["random"]):
    """Fails if a turn of its seat went by unseen."""

    needs_context = needs_every_turn = True

    def __init__(self, rules, seed=0):
        super().__init__(rules, seed)
        self.left = {}

    def act(self, observations, action_masks, context):
        for game, _, new, left in zip(
            *context, self.layout.view(observations).turns_left, strict=True
        ):
            assert left >= 99 if new else self.left[game] - left in (0, 2)
            self.left[game] = left
        return super().act(observations, action_masks)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_as_an_opponent_it_is_shown_the_forced_turns_that_the_learner_is_spared(make):
    env = make(
        "rummikub_env:Rummikub-v0",
        opponent=Diarist(replace(RULES, max_turns=100)),
        skip_forced=True,
    )
    for seed in range(5):
        masks, over = env.reset(seed=seed)[0]["action_mask"], False
        while not over:
            assert masks.sum() > 1
            observation, _, over, _, _ = env.step(masks.argmax(axis=-1))
            masks = observation["action_mask"]


def test_so_it_is_in_training(network, monkeypatch):
    monkeypatch.setitem(agents.BASELINES, "diarist", Diarist)
    config = quick(opponents="diarist", rule_options=TINY_RULES | {"max_turns": 100}, late_starts=0)
    learner = PPO(config)
    learner.collect()
    assert len(learner.collector.league.named[1].left) == 16
    with pytest.raises(ValueError, match="turn skip_forced off"):
        Collector(rk.BatchEnv(2, RULES, skip_forced=True), network)


def test_under_search_every_rollout_goes_on_from_the_movers_memory(network, monkeypatch):
    agent, run, begun = as_agent(network), rollouts.roll_out, []

    def noting(policy, rules, states, *rest):
        seen = rk.BatchEnv(len(states), rules).set_states(states).observation
        begun.append(policy.branch(seen)._memories.past.memory_start[:, 0].any(axis=1))
        return run(policy, rules, states, *rest)

    monkeypatch.setattr(rollouts, "roll_out", noting)
    search = agents.Search(RULES, base=agent, rollouts=64)
    assert agents.evaluate(search, "greedy", deals=3).games == 6
    assert begun[-1].all()  # late in a game, a memory that was lost would be zero


def test_a_run_resumes_exactly(tmp_path):
    recurrent = {"network": "recurrent", "network_options": SMALL | {"memory": 4}}
    ppo.train(ppo.Config.of(LEAGUE | recurrent | {"steps": 700, "keep_checkpoints": 3}), tmp_path)
    assert_resumes_exactly(tmp_path)


class CueGames:
    """A forced turn shows a cue, two more show nothing, and the fourth wins by recalling it."""

    rules, num_games, players = RULES, 64, np.full(64, 2)

    def __init__(self):
        self._blank = rk.BatchEnv(64, RULES).reset(positions=[{"rack": "k3 k4 k5 r1"}] * 64)
        self._blank.observation[:] = self._blank.observation[0]
        self._rng, self._turn = np.random.default_rng(0), -1

    def reset(self):
        return self.step(None)

    def current(self):
        return self._step

    def step(self, actions):
        self._turn = (self._turn + 1) % 4
        step = copy.deepcopy(self._blank)
        if self._turn < 3:
            step.action_mask[:, : rk.Action.DRAW] = 0
        if self._turn == 0:
            if actions is not None:
                step.rewards[:, 0] = np.where((actions == rk.Action.DRAW) == self._cues, 1, -1)
                step = replace(step, ended=np.arange(64))
            self._cues = self._rng.integers(2, size=64)
            rk.Layout(RULES).view(step.observation).last_laid[:, 1] = 3 * self._cues
        self._step = step
        return step


class OnCues(PPO):
    def make_env(self, skip_forced):
        return CueGames()


@pytest.mark.parametrize(("name", "low", "high"), [("recurrent", 0.9, 1), ("tiles", -0.2, 0.2)])
def test_only_a_memory_solves_a_task_that_needs_one(name, low, high):
    settings = {"num_games": 64, "rollout_steps": 4, "update_epochs": 2, "late_starts": 0}
    config = quick(network=name, network_options=SMALL, opponents="self", **settings)
    learner = OnCues(config)
    returns = [learner.run_iteration(0.0)["charts/episodic_return"] for _ in range(60)]
    assert low <= np.mean(returns[-5:]) <= high

"""The methods of game theory, on games behind the interface of `BatchEnv` that can be solved."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import rummikub_env as rk
from agents.methods import NFSP, PSRO

RULES = rk.Rules()


class Table(torch.nn.Module):
    """A logit for each action, and a value, in each information state."""

    def __init__(self, rules):
        super().__init__()
        self.rows = torch.nn.Parameter(torch.zeros(12, rules.num_actions + 1))

    def features(self, observations, action_masks):
        return observations

    def forward(self, features, state=None):
        rows = self.rows[features[:, 0].long()]
        return rows[:, 1:], rows[:, 0]


class Kuhn:
    """Poker with three cards. Action 1 bets or calls. A pot of 2 pays 1."""

    deals, actions = [*itertools.permutations(range(3), 2)], 2
    histories = ((), (0,), (1,), (0, 1))

    def seen(self, deal, history):
        return 4 * deal[len(history) % 2] + self.histories.index(history)

    def payoff(self, deal, history):
        """The first player's, or None while the game goes on."""
        showdown = 1 if deal[0] > deal[1] else -1
        folds = {(1, 0): 0.5, (0, 1, 0): -0.5}
        return (folds | {(0, 0): showdown / 2, (1, 1): showdown, (0, 1, 1): showdown}).get(history)


class BiasedRockPaperScissors:
    """Rock's win over scissors pays double, so the equilibrium is 1/4, 1/2, 1/4."""

    deals, actions = [()], 3
    table = np.array([[0, -1, 2], [1, 0, -1], [-2, 1, 0]]) / 2

    def seen(self, deal, history):
        return 0

    def payoff(self, deal, history):
        return self.table[history] if len(history) == 2 else None


class Games:
    """As much of `BatchEnv` as a collector uses. The deal picks who starts."""

    rules = RULES

    def __init__(self, game, num_games):
        self.game, self.num_games, self.players = game, num_games, np.full(num_games, 2)
        self.rng = np.random.default_rng(0)
        self.states = [self._deal() for _ in range(num_games)]

    def _deal(self):
        starter, deal = divmod(self.rng.integers(2 * len(self.game.deals)), len(self.game.deals))
        return starter, self.game.deals[deal], ()

    def current(self):
        masks = np.zeros((self.num_games, RULES.num_actions), np.int8)
        masks[:, : self.game.actions] = 1
        no = np.zeros(self.num_games, bool)
        return SimpleNamespace(
            observation=np.int8([[self.game.seen(*state[1:])] for state in self.states]),
            player=np.array([(starter + len(history)) % 2 for starter, _, history in self.states]),
            action_mask=masks,
            **{"done": no, "truncated": no, "ending": no, "turns": no.astype(int)},
        )

    reset = current

    def step(self, actions):
        rewards, ended = np.zeros((self.num_games, 2), np.float32), []
        for slot, action in enumerate(actions.tolist()):
            starter, deal, history = self.states[slot]
            self.states[slot] = starter, deal, (history := (*history, action))
            if (payoff := self.game.payoff(deal, history)) is not None:
                rewards[slot, [starter, 1 - starter]] = payoff, -payoff
                self.states[slot] = self._deal()
                ended.append(slot)
        paid = {"rewards": rewards, "scores": rewards, "ended": np.array(ended, int)}
        return SimpleNamespace(**vars(self.current()), **paid)


def policy_of(game, network):
    return network.rows[:, 1 : 1 + game.actions].detach().softmax(1).numpy()


def exploitability(game, policy):
    """What the best pure strategy wins, as a mean over the two seats."""

    def value(seat, reply, deal, history=()):
        if (payoff := game.payoff(deal, history)) is not None:
            return payoff * (1 - 2 * seat)
        state = game.seen(deal, history)
        if len(history) % 2 == seat:
            return value(seat, reply, deal, (*history, reply[state % 4]))
        later = [value(seat, reply, deal, (*history, action)) for action in range(game.actions)]
        return policy[state] @ later

    best, replies = 0, [*itertools.product(range(game.actions), repeat=4)]
    for seat, card in itertools.product(range(2), range(3)):  # Each card has a plan of its own.
        deals = [deal for deal in game.deals if deal[seat] == card]
        best += max(sum(value(seat, reply, deal) for deal in deals) for reply in replies)
    return best / len(game.deals) / 2


def trained(method_class, game, **settings):
    class OnTheGame(method_class):
        def make_env(self, skip_forced):
            return Games(game, self.config.num_games)

    untuned = dict(method_class.config_class.model_construct())
    plain = untuned | {"opponents": "self", "reward": "score"}
    plain |= {"network": f"{__file__}:Table", "num_games": 128, "num_minibatches": 2}
    method = OnTheGame(config := method_class.config_class.of(plain | settings))
    while (progress := config.progress(method.steps, 0)) < 1:
        method.run_iteration(progress)
    return method


def test_the_measure_knows_kuhns_equilibrium():
    bets = np.array([[0, 1 / 3, 0, 0], [0, 0, 1 / 3, 1 / 3], [0, 1, 1, 1]]).ravel()
    assert exploitability(Kuhn(), np.stack([1 - bets, bets], 1)) == pytest.approx(0)
    assert exploitability(Kuhn(), np.full((12, 2), 0.5)) == pytest.approx(11 / 24 / 2)


def test_nfsps_average_nears_the_equilibrium_of_kuhn_poker_and_its_reply_does_not():
    rates = {"learning_rate": 0.1, "reply_learning_rate": 0.1, "final_learning_rate": 0.01}
    sizes = {"steps": 80_000, "rollout_steps": 4, "replay_size": 1000, "advantage_scale": 1}
    method = trained(NFSP, game := Kuhn(), **rates, **sizes, epsilon=0.03)
    greedy = np.eye(2)[policy_of(game, method.reply).argmax(1)]
    average = policy_of(game, method.network)
    assert exploitability(game, average) < 0.07 < exploitability(game, greedy)  # It began at 0.23.


def test_psro_mixes_pure_replies_into_the_equilibrium_of_biased_rock_paper_scissors():
    rates = {"learning_rate": 1, "final_learning_rate": 0.5, "warm_start": False}
    sizes = {"steps": 40_000, "rollout_steps": 2, "iterations": 5, "payoff_share": 0.4}
    method = trained(PSRO, game := BiasedRockPaperScissors(), **rates, **sizes)
    policies = np.array([policy_of(game, network)[0] for network in method.members()])
    mixed = np.array([*method.members().values()]) @ policies
    assert mixed == pytest.approx([0.25, 0.5, 0.25], abs=0.05)
    assert policies[1:4].argmax(1).tolist() == [0, 1, 2] and policies[1:4].max(1).min() > 0.9
    assert method.steps == method.collector.steps  # The table's games are paid for too.

import copy

import numpy as np
import pytest
import torch
from training_kit import learner_of

from agents.methods.ppo import PPO, gae, stop_loss
from agents.networks import outputs_of
from agents.training.decisions import Rollout

GAME = np.array([0])


def decide(rollout, seat, turn, value):
    rollout.add(GAME, np.array([seat]), values=np.array([value], "f4"), turns=np.array([turn]))


def taken(rollout):
    """Its decisions, without the columns that advantages do not read."""
    unread = dict.fromkeys(("features", "masks", "actions", "log_probs"), rollout.columns["values"])
    whole = copy.copy(rollout)
    whole.columns = rollout.columns | unread
    return whole.decisions({})


def end(rollout, rewards, cut_off=False):
    rollout.pay(np.array([rewards]))
    rollout.end_games(GAME, np.array([cut_off]))


@pytest.fixture
def three_seats():
    rollout = Rollout(games=1, seats=3)
    decide(rollout, seat=0, turn=0, value=0.1)
    decide(rollout, seat=0, turn=0, value=0.3)
    decide(rollout, seat=1, turn=1, value=-0.2)
    decide(rollout, seat=2, turn=2, value=0.0)
    decide(rollout, seat=0, turn=3, value=0.6)
    decide(rollout, seat=1, turn=4, value=-0.4)
    return rollout


def test_advantages_follow_each_seat_to_its_own_reward(three_seats):
    end(three_seats, [1.0, -0.5, -0.5])
    # Seat 0, backwards: 1 - 0.6 = 0.4; (0.6 - 0.3) + 0.5 * 0.4 = 0.5; and in the same turn,
    # (0.3 - 0.1) + 0.5 = 0.7. Seat 1: -0.5 + 0.4 = -0.1; (-0.4 + 0.2) + 0.5 * -0.1 = -0.25.
    assert gae(taken(three_seats), 0.5, 1.0) == pytest.approx([0.7, 0.5, -0.25, -0.5, 0.4, -0.1])
    assert gae(taken(three_seats), 0.5, 0.0)[0] == pytest.approx(0.2)
    assert three_seats.closed == 6


def test_a_cut_off_game_bootstraps_and_a_level_one_does_not(three_seats):
    end(three_seats, [0.0, 0.0, 0.0], cut_off=True)
    assert gae(taken(three_seats), 0.5, 1.0) == pytest.approx([0.5, 0.3, -0.2, 0, 0, 0])

    decide(three_seats, seat=0, turn=0, value=0.6)
    end(three_seats, [0.0, 0.0, 0.0])
    assert gae(taken(three_seats), 0.5, 1.0)[4:] == pytest.approx([0, 0, -0.6])


def test_open_decisions_bootstrap_and_are_trained_on_in_the_next_rollout(three_seats):
    assert taken(three_seats).closed.tolist() == [0, 1, 2]
    assert gae(taken(three_seats), 0.5, 1.0)[:3] == pytest.approx([0.5, 0.3, -0.2])

    three_seats.carry_over()
    assert (three_seats.size, three_seats.closed) == (3, 0)
    decide(three_seats, seat=2, turn=5, value=0.5)
    end(three_seats, [-0.5, -0.5, 1.0])
    assert taken(three_seats).closed.tolist() == [0, 1, 2, 3]
    assert gae(taken(three_seats), 0.5, 1.0) == pytest.approx([-1.1, -0.1, 0.75, 0.5])


def test_games_do_not_share_chains():
    rollout = Rollout(games=2, seats=2)
    both, seats, turns = np.array([0, 1]), np.array([0, 0]), np.array([0, 0])
    rollout.add(both, seats, values=np.array([0.1, 0.2], "f4"), turns=turns)
    rollout.pay(np.array([[0, 0], [-1.0, 1.0]]))
    rollout.end_games(np.array([1]), np.array([False]))
    rollout.add(both, seats, values=np.array([0.5, 0.9], "f4"), turns=turns)
    assert taken(rollout).closed.tolist() == [0, 1]
    assert gae(taken(rollout), 1.0, 1.0)[:2] == pytest.approx([0.4, -1.2])


def test_the_loss_on_a_worked_example():
    # Two legal actions at even odds, and an illegal one that would otherwise take everything.
    def network(features, state):
        return torch.tensor([[0.0, 0.0, 9.0]] * 2), torch.tensor([0.5, 0.0])

    batch = {
        "features": None,
        "masks": torch.tensor([[1, 1, 0]] * 2),
        "actions": torch.tensor([0, 1]),
        "log_probs": torch.tensor([0.25, 0.25]).log(),
        "advantages": torch.tensor([1.0, -1.0]),
        "returns": torch.tensor([1.0, 1.0]),
    }
    learner, terms = learner_of(clip_coef=0.2, vf_coef=0.5, norm_adv=False, ent_coef=0.1), {}
    learner.log = terms.update
    loss = learner.loss(outputs_of(network, batch), batch, progress=0)
    # Both ratios are 2: the gain is clipped to 1.2, and the loss of 2 is not.
    assert terms["policy_loss"].item() == pytest.approx((2 - 1.2) / 2)
    assert terms["value_loss"].item() == pytest.approx((0.25 + 1) / 4)
    assert loss.item() == pytest.approx(0.4 + 0.5 * 0.3125 - 0.1 * np.log(2))


def test_both_schedules_anneal():
    learner = learner_of(learning_rate=0.4, final_learning_rate=0, ent_coef=0.1, final_ent_coef=0.5)
    scalars = learner.run_iteration(0.75)
    assert learner.optimiser.param_groups[0]["lr"] == pytest.approx(0.1)
    assert scalars["charts/ent_coef"] == pytest.approx(0.4)


def test_the_values_targets_may_have_a_lambda_of_their_own(monkeypatch):
    batches, loss = [], PPO.loss

    def noted(learner, outputs, batch, progress):
        batches.append(batch)
        return loss(learner, outputs, batch, progress)

    monkeypatch.setattr(PPO, "loss", noted)
    for more in {}, {"value_lambda": 0.2}, {"value_lambda": 1}:
        lambdas = {"gae_lambda": 0.2, "gae_lambda_within_turn": 0.2}
        learner_of(num_minibatches=1, update_epochs=1, **lambdas, **more).run_iteration(0)
    plain, same, longer = batches
    assert torch.equal(plain["returns"], same["returns"])
    assert torch.equal(plain["advantages"], longer["advantages"])
    assert not torch.equal(plain["returns"], longer["returns"])


def test_along_all_seats_a_decision_is_credited_with_the_rivals_next_position():
    rollout = Rollout(games=1, seats=2, all_seats=True)
    for turn, values in enumerate([[0.1, -0.1], [0.4, -0.4], [0.2, -0.2]]):
        decide(rollout, seat=turn % 2, turn=turn, value=values)
    assert taken(rollout).closed.tolist() == [0, 1]
    assert gae(taken(rollout), 0.5, 1.0)[:2, 0] == pytest.approx([0.3 - 0.5 * 0.2, -0.2])
    end(rollout, [-1.0, 1.0])
    assert gae(taken(rollout), 0.5, 1.0)[:, 1] == pytest.approx([0.1, 0.8, 1.2])
    assert taken(rollout).returns.tolist() == [[-1, 1]] * 3


@pytest.mark.parametrize("network", ["mlp", "grid"])
def test_along_all_seats_the_targets_are_in_the_networks_order(network):
    lambdas = {"gae_lambda": 1, "gae_lambda_within_turn": 1, "rollout_steps": 100}
    game = {"players": [2, 3, 4], "network": network, "network_options": {}, "opponents": "self"}
    learner = learner_of(all_seats=True, **lambdas, **game)
    decisions = learner.collect()
    rows = decisions.closed[np.isfinite(decisions.returns[decisions.closed, 0])]
    assert len(rows) > 500
    outputs = outputs_of(learner.network, decisions.tensors(rows))
    targets = {name: column[rows] for name, column in learner.targets(decisions).items()}
    players, seats = learner.collector.env.players[decisions.games[rows]], decisions.seats[rows]
    for place in range(4):
        earned = decisions.returns[rows, (seats + place) % players] * (place < players)
        assert targets["returns"][:, place] == pytest.approx(earned, abs=1e-5)
    own = targets["returns"][:, 0] - outputs.values.detach().numpy()
    assert targets["advantages"] == pytest.approx(own, abs=1e-5)


def test_the_stop_loss_counts_only_where_the_turn_may_end():
    masks = torch.zeros(2, 56, dtype=torch.int8)
    masks[0, [3, 4, 5, 54]] = masks[1, [3, 4]] = 1
    log_probs = torch.zeros(2, 56).masked_fill(masks == 0, -1e30).log_softmax(1)
    assert stop_loss(log_probs, masks).item() == pytest.approx(np.log(4) / 2)

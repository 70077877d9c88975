import numpy as np
import pytest
import torch
from training_kit import learner_of

import agents
import rummikub_env as rk
from agents.baselines.tactics import UNDECIDED, automatic_actions
from agents.networks.agent import sample
from agents.training.league import LEARNER, League

NO_GAMES = np.zeros((0, 2), int)


def test_going_out_and_forced_steps_are_automatic():
    masks = np.zeros((4, 111), np.int8)
    masks[0, [7]] = masks[1, [7, 9]] = masks[2, [7, 55]] = masks[3, [54, 56, 57]] = 1
    assert automatic_actions(masks).tolist() == [7, UNDECIDED, 55, 57]


def test_sampling_follows_the_probabilities():
    probabilities = np.tile(np.array([0, 0.25, 0, 0.75, 0], "f4"), (20_000, 1))
    shares = np.bincount(sample(probabilities, np.random.default_rng(0)), minlength=5) / 20_000
    assert shares == pytest.approx(probabilities[0], abs=0.01)
    assert not shares[[0, 2, 4]].any()


@pytest.mark.parametrize("rules", ["sabra", "modern", "american"])
def test_the_rollout_holds_real_choices_only(rules):
    learner = learner_of(rules=rules, players=[2, 3, 4], critic_sees_state=True)
    for _ in range(3):
        scalars = learner.run_iteration(0.0)
    played = learner.collect()
    assert (automatic_actions(played.inputs["masks"]) == UNDECIDED).all()
    assert played.inputs["masks"][np.arange(len(played.inputs["masks"])), played.actions].all()
    size = rk.Layout(learner.rules).size
    assert np.array_equal(played.inputs["states"][:, :size], played.inputs["features"][:, :size])
    assert np.isfinite(list(scalars.values())).all()


def test_chains_tell_turns_apart():
    learner = learner_of(rollout_steps=64)
    played = learner.collect()
    linked = np.flatnonzero((played.successors >= 0) & (played.turns >= 0))
    later = played.turns[played.successors[linked]] - played.turns[linked]
    drew = played.actions[linked] == rk.Action.DRAW
    assert (later[drew] >= 2).all()
    assert (later[~drew] == 0).any()
    assert (later % 2 == 0).all()


def test_rewards_are_wins_or_scores_and_cut_off_games_bootstrap():
    def last_rewards(**settings):
        learner = learner_of(rollout_steps=64, **settings)
        played = learner.collect()
        rows = played.closed[played.successors[played.closed] < 0]
        return played.rewards[rows], played.values[rows]

    assert {-1, 1} <= set(last_rewards(reward="win")[0]) <= {-1, 0, 1}
    assert len(set(last_rewards(reward="score")[0])) > 10
    # Whole games, so that none can end by the rules within six turns.
    rewards, values = last_rewards(
        rule_options={"max_turns": 6, "opening_points": 0}, late_starts=0
    )
    assert np.array_equal(rewards, values)
    assert rewards.any()


def test_rules_with_nothing_to_decide_are_refused(monkeypatch):
    monkeypatch.setattr("agents.training.collector._MAX_IDLE_STEPS", 20)
    learner = learner_of()
    monkeypatch.setattr(
        "agents.training.collector.automatic_actions", lambda masks: masks.argmax(1)
    )
    with pytest.raises(ValueError, match="nothing to decide"):
        learner.run_iteration(0.0)


class Diarist(agents.BASELINES["random"]):
    needs_context = True

    def __init__(self, rules, seed):
        super().__init__(rules, seed)
        self.pools, self.games_begun = {}, 0

    def act(self, observations, action_masks, context):
        pools = self.layout.view(observations).pool_size
        for game, seat, new_game, pool in zip(*context, pools, strict=True):
            assert new_game or pool <= self.pools[game, seat]
            self.pools[game, seat] = pool
            self.games_begun += new_game
        return super().act(observations, action_masks)


def test_an_opponent_with_memory_is_told_when_games_begin(monkeypatch):
    monkeypatch.setitem(agents.BASELINES, "diarist", Diarist)
    learner = learner_of(opponents="diarist", rollout_steps=64)
    learner.run_iteration(0.0)
    assert 16 < learner.collector.league.named[1].games_begun < learner.steps / 2


def test_opponents_are_drawn_by_weight():
    rng, players = np.random.default_rng(0), np.tile([2, 3], 5000)
    mix = {"self": 1, "greedy": 3, "hoarder": 0}
    seated = League(mix, rk.Rules(players=3)).seat(players, rng)
    assert (seated[:, 0] == LEARNER).all()
    assert np.mean(seated[:, 1] != LEARNER) == pytest.approx(0.75, abs=0.02)
    assert (seated[::2, 2] == LEARNER).all()
    assert np.array_equal(seated[1::2, 1], seated[1::2, 2])

    seated = League(mix, rk.Rules(players=3), mixed_tables=True).seat(players, rng)
    assert np.mean(seated[1::2, 1] != seated[1::2, 2]) == pytest.approx(0.375, abs=0.03)


def test_the_pool_keeps_the_latest_snapshots_and_favours_those_that_win():
    league = League({"pool": 1}, rk.Rules(), pool_size=2, snapshot_every=10)
    network, rng = torch.nn.Linear(1, 1), np.random.default_rng(0)
    for updates in range(25):
        network.bias.data.fill_(updates)
        league.begin_rollout(network, updates, NO_GAMES, rng)
    assert [snapshot.bias.item() for snapshot in league.snapshots] == [20, 10]

    weak, strong = league.first_snapshot, league.first_snapshot + 1
    league.record(
        np.tile([[0, weak], [0, strong]], (200, 1)), np.tile([[5, -5], [-5, 5]], (200, 1))
    )
    met = []
    for _ in range(300):
        league.begin_rollout(network, 25, NO_GAMES, rng)
        met.append(league.seat(np.array([2]), rng)[0, 1])
    assert 0 < met.count(weak) < 20


def test_a_game_keeps_its_snapshot_and_no_newcomer_is_credited_with_it():
    learner = learner_of(opponents="pool", pool_size=1, snapshot_every=1, rollout_steps=2)
    collector, league, begun_with = learner.collector, learner.collector.league, {}
    choose, record, outlived = collector._choose, league.record, set()

    def watched(rng):
        rivals = map(league.snapshot, collector._seating.occupants[:, 1])
        for deal, rival in zip(collector.env.seeds.tolist(), rivals, strict=True):
            assert begun_with.setdefault(deal, rival) is rival
            outlived.update([deal] * (rival is not league.snapshots[0]))
        return choose(rng)

    def recorded(occupants, scores):
        before = league.beaten.copy()
        record(occupants, scores)
        if all(league.snapshot(rival) is not league.snapshots[0] for rival in occupants[:, 1]):
            assert league.beaten == before

    collector._choose, league.record = watched, recorded
    for _ in range(40):
        learner.run_iteration(0.0)
    assert len(outlived) > 32
    assert len(league.retired) <= 16  # Those whose games have ended are forgotten.

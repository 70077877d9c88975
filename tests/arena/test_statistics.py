import numpy as np
import pytest

from agents.arena.intervals import rate_interval, score_interval
from agents.arena.protocol import MAX_DEALS, MAX_SEED, deal_seeds, win_shares
from agents.arena.ratings import rating_bounds, ratings_with_intervals

TRIALS = 1500


def wins_by_deal(rng, rate, deals, shared_luck):
    """Two games a deal. With the given chance, the second just repeats the first."""
    first, second = rng.random((2, TRIALS, deals)) < rate
    return np.where(rng.random(first.shape) < shared_luck, first, (1.0 * first + second) / 2)


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize("shared_luck", [0, 0.9])
@pytest.mark.parametrize("rate", [0.25, 0.5, 0.88])
def test_win_intervals_cover_a_known_rate(rate, shared_luck):
    samples = wins_by_deal(np.random.default_rng(0), rate, 300, shared_luck)
    assert 0.935 < coverage(map(rate_interval, samples), rate) < 0.975


@pytest.mark.parametrize("rate", [0, 0.002, 0.01, 0.99, 0.998, 1])
def test_win_intervals_stay_honest_at_the_ends(rate):
    samples = wins_by_deal(np.random.default_rng(0), rate, 100, shared_luck=1)
    assert coverage(map(rate_interval, samples), rate) > 0.94


def test_winning_every_deal_is_not_certainty():
    assert rate_interval(np.ones(500)) == (pytest.approx(0.991, abs=5e-4), 1)
    assert rate_interval(np.zeros(500)) == (0, pytest.approx(0.009, abs=5e-4))


def test_difference_intervals_cover():
    rng = np.random.default_rng(0)
    samples = wins_by_deal(rng, 0.6, 300, 0.5) - wins_by_deal(rng, 0.5, 300, 0.5)
    assert 0.935 < coverage((rate_interval(s, low=-1) for s in samples), 0.1) < 0.975


def test_score_intervals_cover_a_skewed_mean():
    samples = np.random.default_rng(0).exponential(40, (TRIALS, 300)) - 30
    assert 0.93 < coverage((score_interval(sample, 788) for sample in samples), 10) < 0.97
    assert score_interval(np.array([5.0]), 788) == (-788, 788)


def test_ties_share_the_win():
    scores = np.array([[9, -4, -5], [3, 3, -6], [0, 0, 0]], float)
    assert win_shares(scores).tolist() == [[1, 0, 0], [0.5, 0.5, 0], [1 / 3] * 3]


def test_the_deals_are_fixed_and_kept_apart():
    assert deal_seeds(2).tolist() == [2**62, 2**62 + 1]
    assert deal_seeds(1, seed=3, tuning=True).tolist() == [2**62 + 2**61 + 3 * 2**20]
    assert deal_seeds(MAX_DEALS)[-1] < deal_seeds(1, seed=1)[0]
    assert deal_seeds(MAX_DEALS, MAX_SEED)[-1] < deal_seeds(1, tuning=True)[0]


PAIRS = np.array([[0, 1], [0, 2], [1, 2]])


@pytest.mark.parametrize("players", [2, 4])
def test_rating_intervals_cover_known_ratings(players):
    rng, truth = np.random.default_rng(0), np.array([200, -50, -150])
    own, other = (10 ** (truth / 400))[PAIRS.T]
    rates = own / (own + (players - 1) * other)
    covered = []
    for _ in range(60):
        wins = 1.0 * (rng.random((3, 300)) < rates[:, None])
        _, low, high = ratings_with_intervals(PAIRS, wins, players).T
        covered.append((low <= truth) & (truth <= high))
        assert (high - low < 100).all()
    assert np.mean(covered) > 0.9


def test_one_sided_matchups_get_finite_ratings_and_wide_intervals():
    rating, low, high = ratings_with_intervals(PAIRS, np.ones((3, 100)), 2).T
    assert rating[0] > rating[1] > rating[2]
    assert rating.sum() == pytest.approx(0, abs=1e-6)
    assert np.isfinite(high).all()
    assert (high - low > 200).all()


@pytest.mark.parametrize(
    ("rates", "deals", "bounds"),
    [
        ((0.7, 0.8, 0.6), 100, ["", "", ""]),
        ((0.7, 1.0, 0.6), 100, ["", "", ""]),  # the agent in between ties the other two together
        ((0.5, 0.5, 0.5), 4, ["", "", ""]),
        ((0.98, 0.99, 0.6), 100, ["at least", "at most", "at most"]),
        ((0.98, 0.99, 0.6), 1000, ["", "", ""]),
        ((1.0, 1.0, 1.0), 500, ["at least", "unsettled", "at most"]),
    ],
)
def test_a_rating_is_a_bound_where_only_one_sided_matchups_place_it(rates, deals, bounds):
    assert rating_bounds(PAIRS, np.repeat(np.array(rates)[:, None], deals, axis=1)) == bounds

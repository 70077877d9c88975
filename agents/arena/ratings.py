"""Summing up a table of results: Bradley-Terry ratings for any number of seats, and Nash."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.arena.intervals import LEVEL

ELO_PER_NAT = 400 / np.log(10)
RESAMPLES = 1000
PRIOR_DEALS = 0.5
"""Pseudo-deals won, and as many lost, in each matchup. They keep every rating finite."""
ONE_SIDED_DEALS, ONE_SIDED_SHARE = 5, 0.1
"""A matchup is one-sided if one agent wins less than both. The prior then sets the gap."""


def ratings_with_intervals(
    pairs: NDArray[np.int64], wins: NDArray[np.float64], players: int
) -> NDArray[np.float64]:
    """Each agent's rating, and the two ends of its interval.

    `wins[m, d]` is what agent `pairs[m, 0]` won on deal d, against a table of `pairs[m, 1]`.
    The intervals come from a Bayesian bootstrap, in which a deal has one weight in all matchups.
    """
    rng = np.random.default_rng(0)
    won, played = np.empty((2, RESAMPLES + 1, len(pairs)))
    for sample in range(RESAMPLES + 1):
        # The first sample is the data as they are.
        weights = rng.exponential(size=wins.shape[1]) if sample else np.ones(wins.shape[1])
        shape = (2, len(pairs))
        prior = rng.gamma(PRIOR_DEALS, size=shape) if sample else np.full(shape, PRIOR_DEALS)
        won[sample] = wins @ weights + prior[0]
        played[sample] = np.sum(weights) + prior.sum(axis=0)
    ratings = ELO_PER_NAT * _fit(pairs, won / played, players)
    low, high = np.quantile(ratings[1:], [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    return np.stack([ratings[0], low, high], axis=1)


def rating_bounds(pairs: NDArray[np.int64], wins: NDArray[np.float64]) -> list[str]:
    """For each agent, what kind of bound its rating is, or "" if the games determine it.

    They do if any agent reaches any other through a chain of matchups, none of which it loses
    one-sidedly. Otherwise more deals can widen the gap without limit.
    """
    reaches = np.eye(pairs.max() + 1, dtype=bool)
    enough = min(ONE_SIDED_DEALS, ONE_SIDED_SHARE * wins.shape[1])
    for (first, second), won in zip(pairs, wins.sum(axis=1), strict=True):
        reaches[first, second] |= won >= enough
        reaches[second, first] |= wins.shape[1] - won >= enough
    chained: Any = np.linalg.matrix_power(reaches, len(reaches))
    kinds = {(True, True): "", (True, False): "at least", (False, True): "at most"}
    ends = zip(chained.all(axis=1).tolist(), chained.all(axis=0).tolist(), strict=True)
    return [kinds.get(end, "unsettled") for end in ends]


def nash_mixture(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """Shares of the agents that no one of them beats, if a gains `table[a, b] - table[b, a]` on b.

    Where there are several such mixtures, this is one of them.
    """
    from scipy.optimize import linprog  # Late, because it is slow to import.

    zeros = np.zeros(len(table))  # The game is symmetric, so its value is known to be 0.
    found = linprog(zeros, A_ub=table - table.T, b_ub=zeros, A_eq=[zeros + 1], b_eq=[1])
    shares = np.where(np.asarray(found.x) > 1e-9, np.asarray(found.x), 0.0)
    return np.asarray(shares / shares.sum())


def _fit(pairs: NDArray[np.int64], rates: NDArray[np.float64], players: int) -> NDArray[np.float64]:
    """Maximum-likelihood log-strengths for each row of rates. A seat wins its share of strength.

    This is a logistic regression, solved by Newton's method for all rows at once.
    """
    agents = np.eye(pairs.max() + 1)
    design = agents[pairs[:, 0]] - agents[pairs[:, 1]]
    strengths = np.zeros((len(rates), len(agents)))
    for _ in range(100):
        expected = 1 / (1 + (players - 1) * np.exp(-strengths @ design.T))
        slope = (rates - expected) @ design
        curvature = (design.T * (expected * (1 - expected))[:, None]) @ design
        # Only differences are known. Adding a constant to the matrix keeps the mean at zero.
        step = np.linalg.solve(curvature + 1, slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(longest, 1)
        if longest.max() < 1e-6:
            break
    return strengths

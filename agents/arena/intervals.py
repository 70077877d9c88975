"""95% intervals for a mean over deals. Games on one deal are not independent, but deals are."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]

LEVEL = 0.95
_Z = NormalDist().inv_cdf((1 + LEVEL) / 2)


def rate_interval(values: NDArray[np.float64], low: float = 0.0, high: float = 1.0) -> Interval:
    """The Agresti-Coull interval, extended to values anywhere from `low` to `high`.

    It adds about two pseudo-observations at each bound. Without them, the interval would have zero
    width whenever every deal had the same result.
    """
    padded = np.append(values, [low, high])
    weights = np.append(np.ones(len(values)), [_Z**2 / 2] * 2)
    centre = np.average(padded, weights=weights)
    variance = np.average((padded - centre) ** 2, weights=weights)
    margin = _Z * np.sqrt(variance / weights.sum())
    return max(low, float(centre - margin)), min(high, float(centre + margin))


def score_interval(values: NDArray[np.float64], limit: float) -> Interval:
    """Student's t interval, cut to the values from `-limit` to `limit` that are possible."""
    from scipy.special import stdtrit  # Slow to import, and players do not need it.

    if len(values) < 2:
        return -limit, limit
    margin = stdtrit(len(values) - 1, (1 + LEVEL) / 2) * values.std(ddof=1) / np.sqrt(len(values))
    return max(-limit, float(values.mean() - margin)), min(limit, float(values.mean() + margin))

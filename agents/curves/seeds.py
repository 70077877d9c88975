"""Means across seeds, with 95% intervals: Student's t over the seeds' figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from agents.arena.intervals import LEVEL

MEASURES = ("win_rate", "mean_score")
_TABLE = ["players", "opponent"]


def mean_table(
    seeds: Sequence[pd.DataFrame], measures: Sequence[str] = MEASURES, keys: Sequence[str] = _TABLE
) -> pd.DataFrame:
    """A row for each value of `keys`. With one seed, the interval is NaN."""
    groups = pd.concat(seeds).groupby(list(keys), sort=False)
    table = groups.size().to_frame("seeds")
    quantile = stdtrit(table["seeds"] - 1, (1 + LEVEL) / 2)
    for name in measures:
        mean, margin = groups[name].mean(), quantile * groups[name].sem()
        least, most = (0, 1) if name == "win_rate" else (None, None)
        table[name] = mean
        table[f"{name}_low"] = (mean - margin).clip(least, most)
        table[f"{name}_high"] = (mean + margin).clip(least, most)
    return table.reset_index()


def mean_curve(
    seeds: Sequence[pd.DataFrame], x: str, measures: Sequence[str] = MEASURES
) -> pd.DataFrame:
    """The same at common values of `x`, each over the seeds that have come so far.

    Where the seeds' own points differ, as times do, figures are read off the lines between them.
    """
    rows = pd.concat(dict(enumerate(seeds)), names=["run"]).sort_values(x, kind="stable")
    aligned = []
    for table, at_table in rows.groupby(_TABLE, sort=False):
        curves = [curve for _, curve in at_table.groupby(level=0)]
        common = _common_points([curve[x].to_numpy() for curve in curves])
        for curve in curves:
            reached = common[(curve[x].min() <= common) & (common <= curve[x].max())]
            figures = {name: np.interp(reached, curve[x], curve[name]) for name in measures}
            names = dict(zip(_TABLE, table, strict=True))
            aligned.append(pd.DataFrame({x: reached, **names, **figures}))
    return mean_table(aligned, measures, [x, *_TABLE]).sort_values(x, kind="stable")


def _common_points(seeds: list[NDArray[Any]]) -> NDArray[Any]:
    # Each nth point is taken where the first seed has it, so that none has ended before.
    nth = pd.DataFrame([pd.Series(own) for own in seeds])
    common: NDArray[Any] = np.unique(nth.min().clip(lower=nth[0].max())).astype(seeds[0].dtype)
    for own in sorted(seeds, key=max):  # One with wider gaps than the rest would lose its end.
        if not ((own[-2:].mean() <= common) & (common <= own[-1])).any():
            common = np.union1d(common, own[-1:])
    return common

"""Means across seeds and their differences, with 95% intervals from the seeds' figures."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from agents.arena.figures import STYLES
from agents.arena.intervals import LEVEL
from agents.support.yaml_files import parse_mapping, read_text

MEASURES = tuple(STYLES)
BOOKKEEPING = frozenset(
    {"eval_opponents", "evaluations", "eval_deals", "final_deals"}
    | {"device", "processes", "threads", "checkpoint_seconds", "keep_checkpoints"}
)
"""The keys of a config that do not affect what is learned."""
PANEL = ["players", "opponent"]
_ROUNDING = 1e-20  # what is left of the variance of equal numbers


def require_comparable(runs: Sequence[Path]) -> None:
    """Refuse to average runs that trained with different settings or budgets.

    A key is compared among the runs that have it, since older releases wrote fewer.
    """
    first_seen: dict[str, tuple[Path, Any]] = {}
    for run in runs:
        for key, value in _learning_settings(run).items():
            other, expected = first_seen.setdefault(key, (run, value))
            if value != expected:
                raise ValueError(
                    f"{other} and {run} cannot be averaged, since they differ in {key}: "
                    f"{expected!s:.200} and {value!s:.200}"
                )


def settings_of(run: Path) -> dict[str, Any]:
    """A run's config as it is written, or nothing if it has none."""
    config = run / "config.yaml"
    return parse_mapping(read_text(config, "a config"), config) if config.is_file() else {}


def _learning_settings(run: Path) -> dict[str, Any]:
    if not (settings := settings_of(run)):
        return {}
    settings = {key: settings[key] for key in settings if key not in {"seed", *BOOKKEEPING}}
    return settings | {"the settings changed on resuming": _changes(run / "changes.json")}


def _changes(path: Path) -> list[dict[str, Any]]:
    """What each resume changed. The budget is left out, so that a longer sweep can gain a seed."""
    ignored = {"steps", "minutes", *BOOKKEEPING}
    try:
        changes = [
            {
                key: {"from": change["before"].get(key), "to": value}
                for key, value in change["settings"].items()
                if key not in ignored
            }
            for change in (json.loads(path.read_bytes()) if path.exists() else [])
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ValueError(f"{path} is not a list of a run's changes") from None
    return [change for change in changes if change]


def mean_table(
    seeds: Sequence[pd.DataFrame], measures: Sequence[str] = MEASURES, keys: Sequence[str] = PANEL
) -> pd.DataFrame:
    """A row for each value of `keys`, with Student's t interval.

    The interval is NaN if there is one seed, or if it would have no width. Where the seeds have a
    column NAME_luck, the margin of their own games, it is at least what that leaves to their mean.
    """
    groups = (rows := pd.concat(seeds, ignore_index=True)).groupby(list(keys), sort=False)
    table = groups.size().to_frame("seeds")
    quantile = stdtrit(table["seeds"] - 1, (1 + LEVEL) / 2)
    for name in measures:
        mean, margin = groups[name].mean(), groups[name].sem().mul(quantile)
        if (luck := f"{name}_luck") in rows:
            squares = rows.assign(square=rows[luck] ** 2).groupby(list(keys), sort=False)["square"]
            margin = margin.clip(lower=squares.sum() ** 0.5 / table["seeds"])
        margin = margin.where(margin > 0)
        least, most = (0, 1) if name == "win_rate" else (None, None)
        table[name] = mean
        table[f"{name}_low"] = (mean - margin).clip(least, most)
        table[f"{name}_high"] = (mean + margin).clip(least, most)
    return table.reset_index()


def difference(first: Sequence[float], second: Sequence[float]) -> tuple[float, float, float]:
    """The first seeds' mean less the second's, and Welch's interval, which may be NaN as above."""
    sides = pd.Series(first), pd.Series(second)
    mean = float(sides[0].mean() - sides[1].mean())
    variances, freedoms = np.array([(side.var() / len(side), len(side) - 1) for side in sides]).T
    if not variances.sum() > _ROUNDING:
        return mean, np.nan, np.nan
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    margin = float(stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(variances.sum()))
    return mean, mean - margin, mean + margin


def mean_curve(
    seeds: Sequence[pd.DataFrame], x: str, measures: Sequence[str] = MEASURES
) -> pd.DataFrame:
    """`mean_table` at common values of `x`, each over the seeds that have reached it.

    Where the seeds' own points differ, as their times do, they are interpolated linearly.
    A few seeds often agree by chance, so their own intervals set the least width of a band.
    """
    rows = pd.concat(dict(enumerate(seeds)), names=["run"]).sort_values(x, kind="stable")
    lucks = {
        f"{name}_luck": (rows[f"{name}_high"] - rows[f"{name}_low"]) / 2
        for name in measures
        if f"{name}_low" in rows
    }
    rows, columns = rows.assign(**lucks), [*measures, *lucks]
    aligned = []
    for panel, in_panel in rows.groupby(PANEL, sort=False):
        curves = [curve for _, curve in in_panel.groupby(level=0)]
        common = _common_points([curve[x].to_numpy() for curve in curves])
        for curve in curves:
            reached = common[(curve[x].min() <= common) & (common <= curve[x].max())]
            figures = {name: np.interp(reached, curve[x], curve[name]) for name in columns}
            names = dict(zip(PANEL, panel, strict=True))
            aligned.append(pd.DataFrame({x: reached, **names, **figures}))
    return mean_table(aligned, measures, [x, *PANEL]).sort_values(x, kind="stable")


def _common_points(seeds: list[NDArray[Any]]) -> NDArray[Any]:
    """Every seed's points, except those that already have a close neighbour in its range."""
    common = np.array([max(own[0] for own in seeds)])
    for own in sorted(seeds, key=max):
        slack = np.gradient(own) / 10 if len(own) > 1 else np.zeros(1)
        slack[[0, -1]] *= 5  # or the mean would jump as the seeds start and stop one by one
        low, high = (np.clip(own + side * slack, own[0], own[-1]) for side in (-1, 1))
        is_new = common.searchsorted(low) == common.searchsorted(high, "right")
        common = np.union1d(common, own[is_new])
    return common

"""Means across seeds, with 95% intervals: Student's t over the seeds' figures."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from agents.arena.intervals import LEVEL
from agents.support.yaml_files import parse_mapping, read_text

MEASURES = ("win_rate", "mean_score")
BOOKKEEPING = frozenset(
    {"eval_opponents", "evaluations", "eval_deals", "final_deals"}
    | {"device", "processes", "threads", "checkpoint_seconds", "keep_checkpoints"}
)
"""The keys of a config that do not affect what is learned."""
_TABLE = ["players", "opponent"]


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


def _learning_settings(run: Path) -> dict[str, Any]:
    if not (config := run / "config.yaml").is_file():
        return {}
    settings = parse_mapping(read_text(config, "a config"), config)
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

"""From a run, a sweep, a CSV file or a frame to the rows of a curve."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from agents.curves.seeds import require_comparable

Source = str | os.PathLike[str] | pd.DataFrame

CURVE_FILE = "evaluations.csv"  # in a run's folder
SEED_PREFIX = "seed-"  # of the runs in a sweep's folder


def read_table(path: Path) -> pd.DataFrame:
    """A CSV file, in which an opponent called NA or 007 keeps its name."""
    try:
        return pd.read_csv(
            path,
            dtype={"opponent": str},
            index_col=False,  # or a comma at the end of each row would shift the columns
            keep_default_na=False,
            na_values=["", "nan"],
            skipinitialspace=True,
        )
    except ValueError as error:
        raise ValueError(f"{path} is not a CSV table: {error!s:.100}") from None


def read_run(path: Path) -> pd.DataFrame:
    """A run's curve. One that is resumed with a budget in minutes may measure a network twice."""
    rows = read_table(path / CURVE_FILE)
    keys = ["steps", "players", "opponent"]
    return rows.drop_duplicates(keys) if "seed" not in rows and {*keys} <= {*rows} else rows


def read_seeds(source: Source) -> list[pd.DataFrame]:
    """The rows of each seed: a sweep has several, and so may a table with a `seed` column."""
    if isinstance(source, pd.DataFrame):
        rows = source
    elif not isinstance(source, str | os.PathLike):
        raise ValueError(f"expected a run, a sweep, a CSV file or a frame, not {source!r:.60}")
    elif (path := Path(source).expanduser()).is_dir():
        found = sorted(file.parent for file in path.glob(f"{SEED_PREFIX}*/{CURVE_FILE}"))
        if runs := [run for run in found if run.name.removeprefix(SEED_PREFIX).isdigit()]:
            require_comparable(runs)
            return [read_run(run) for run in runs]
        if not (path / CURVE_FILE).is_file():
            raise ValueError(f"{path} has no {CURVE_FILE}: it is no run, or had evaluations=0")
        rows = read_run(path)
    elif path.exists():
        rows = read_table(path)
    else:
        raise ValueError(f"there is no run, sweep or CSV file at {path}")
    if "seed" not in rows or rows.empty:
        return [rows]
    return [own for _, own in rows.groupby(rows["seed"].to_numpy(), dropna=False)]


def points(rows: pd.DataFrame, x: str, measure: str) -> pd.DataFrame:
    """One seed's rows that have both figures, as numbers and in the order of `x`."""
    for column in x, measure:
        if column not in rows:
            raise ValueError(f"no column is called {column}, among {[*rows.columns]!s:.300}")
    rows = rows.reset_index(drop=True)
    for column in x, measure, f"{measure}_low", f"{measure}_high", "players", "seeds":
        try:
            numbers = pd.to_numeric(rows[column]).astype(float) if column in rows else np.nan
        except (ValueError, TypeError) as error:
            raise ValueError(f"{column} should hold numbers: {error!s:.100}") from None
        rows[column] = numbers
    rows["opponent"] = rows["opponent"].astype("string").fillna("") if "opponent" in rows else ""
    rows["players"] = rows["players"].fillna(0)
    rows = rows.replace([np.inf, -np.inf], np.nan).dropna(subset=[x, measure])
    if rows.empty:
        raise ValueError(f"no row has both {x} and {measure}")
    if rows.duplicated([x, "players", "opponent"]).any():
        raise ValueError(f"several rows have the same {x}: tell them apart by seed or opponent")
    return rows.sort_values(x, kind="stable")

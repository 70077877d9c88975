"""Reading learning curves from a run, a sweep, a CSV file or a DataFrame."""

import csv
import io
import itertools
import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from agents.curves.seeds import PANEL, require_comparable

Source = str | os.PathLike[str] | pd.DataFrame

CURVE_FILE, RESULTS_FILE = "evaluations.csv", "results.csv"  # in a run's folder
EXPLOITABILITY_FILE = "exploitability.json"  # in that of a reply
SEED_PREFIX = "seed-"  # of the runs in a sweep's folder
_STEPS = {"step", "global_step", "timesteps", "total_timesteps", "time/total_timesteps"}
_MISSING = ["", "nan", "na", "n/a", "#n/a", "null", "none"]


def read_table(path: Path, as_text: bool = False) -> pd.DataFrame:
    """A CSV file with any separator. An opponent called NA, 007 or bot#2 keeps its name."""
    try:
        # pandas only warns when it drops the cells that have no column.
        with (
            path.open(encoding="utf-8-sig") as file,
            warnings.catch_warnings(action="error", category=pd.errors.ParserWarning),
        ):
            lines = itertools.dropwhile(lambda line: line.isspace() or line[0] == "#", file)
            return pd.read_csv(
                io.StringIO("".join(lines)),
                sep=None,
                engine="python",
                dtype=str if as_text else {"opponent": str},
                index_col=False,  # or a comma at the end of each row would shift the columns
                keep_default_na=False,
                na_values=["", "nan"],
                skipinitialspace=True,
            )
    except (pd.errors.ParserWarning, pd.errors.ParserError) as error:
        advice = "check its header, its quotes, and that no number holds the separator, as in 0,45"
        raise ValueError(f"{path} has a row that does not fit: {advice} ({error!s:.60})") from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path} is not a CSV table in UTF-8: {error!s:.100}") from None


def read_run(path: Path) -> pd.DataFrame:
    """A run's curve. One that is resumed with a budget in minutes may evaluate a network twice."""
    return read_table(path / CURVE_FILE).drop_duplicates(["steps", *PANEL])


def read_source(source: Source) -> list[pd.DataFrame]:
    """The source's table, or one table for each run of a sweep."""
    if isinstance(source, pd.DataFrame):
        return [source.reset_index(drop=True)]
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"expected a run, a sweep, a CSV file or a frame, not {source!r:.60}")
    if not (path := Path(source).expanduser()).exists():
        raise ValueError(f"there is no run, sweep or CSV file at {path}")
    if not path.is_dir():
        return [read_table(path, as_text=True)]
    if not (runs := [run for run in runs_in(path) if (run / CURVE_FILE).is_file()]):
        raise ValueError(f"{path} has no {CURVE_FILE}: it is not a run, or it had evaluations=0")
    return [read_table(run / CURVE_FILE, as_text=True) for run in runs]


def runs_in(folder: Path) -> list[Path]:
    """The runs of a sweep, if they may be averaged. Any other folder is its own only run."""
    found = sorted(folder.glob(f"{SEED_PREFIX}*/"))
    runs = [run for run in found if run.name.removeprefix(SEED_PREFIX).isdigit()]
    require_comparable(runs)
    return runs or [folder]


def snake_case(name: object) -> str:
    return "_".join(str(name).lower().split())


def find_column(table: pd.DataFrame, name: str) -> str | None:
    """The table's own spelling of a column's name."""
    # pandas renames the second column of a name to `name.1`.
    spellings = {snake_case(name), f"{snake_case(name)}.1"}
    found = [column for column in table.columns if snake_case(column) in spellings]
    if not found and name == "steps":
        found = [column for column in table.columns if snake_case(column) in _STEPS]
    if len(found) > 1:
        raise ValueError(f"any of the columns {found!s:.200} could be {name}: keep one")
    return found[0] if found else None


def text_column(table: pd.DataFrame, name: str) -> "pd.Series[str]":
    """Blank where a cell or the whole column is missing."""
    if (column := find_column(table, name)) is None:
        return pd.Series("", table.index)
    return table[column].astype("string").fillna("").str.strip().str.normalize("NFC")


def seed_curves(table: pd.DataFrame, x: str, measure: str) -> list[pd.DataFrame]:
    """For each seed, the rows that have both `x` and `measure`, as numbers and sorted by `x`."""
    for name in x, measure:
        if find_column(table, name) is None:
            raise ValueError(f"no column is called {name}, among {[*table.columns]!s:.300}")
    names = x, measure, f"{measure}_low", f"{measure}_high", "players", "seeds"
    rows = pd.DataFrame({name: _number_column(table, name) for name in names})
    rows = rows.fillna({"players": 0}).assign(opponent=text_column(table, "opponent"))
    rows = rows.replace([np.inf, -np.inf], np.nan).dropna(subset=[x, measure])
    if rows.empty:
        raise ValueError(f"no row has both {x} and {measure}")
    opponents = rows["opponent"].drop_duplicates()
    alike = opponents.str.normalize("NFKC").str.lower().str.rstrip(".").duplicated(keep=False)
    if alike.any():
        raise ValueError(f"{[*opponents[alike]]!s:.200} may be one opponent: spell it one way")
    return [_latest_rows(own, x, measure) for _, own in rows.groupby(text_column(table, "seed"))]


def _number_column(table: pd.DataFrame, name: str) -> "pd.Series[float]":
    """A comma is read as a decimal mark. A mark that may separate thousands is refused."""
    if (column := find_column(table, name)) is not None and table[column].dtype.kind in "biuf":
        return table[column].astype(float)
    text = text_column(table, name)
    grouped = text.str.fullmatch(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
    has_decimal_commas = (text.str.contains(",") & ~grouped).any()
    separator = "[.,]" if name == "steps" else "[.]" if has_decimal_commas else ","
    for cell in text[grouped & text.str.contains(separator)]:
        raise ValueError(f"{name} {cell:.60} is ambiguous: write no separator between thousands")
    numbers = pd.to_numeric(text.str.replace(",", ".").astype(object), errors="coerce")
    for cell in text[numbers.isna() & ~text.str.lower().isin(_MISSING)]:
        raise ValueError(f"{name} should hold numbers, not {cell!r:.60}")
    return numbers.astype(float)


def _latest_rows(rows: pd.DataFrame, x: str, measure: str) -> pd.DataFrame:
    """Where a log went back to a checkpoint, drop what it had logged from that point on."""
    rows = rows.drop_duplicates([x, measure, *PANEL], keep="last")
    repeated = rows[x].where(rows.duplicated([x, *PANEL]), np.inf)
    if (repeated == rows.groupby(PANEL)[x].transform("min")).any():
        raise ValueError(
            f"several rows have the first value of {x}, as separate curves would: "
            "tell them apart by seed or opponent, or delete the outdated rows"
        )
    goes_back_to = rows.assign(to=repeated)[::-1].groupby(PANEL)["to"].cummin()[::-1]
    rows = rows[rows[x] <= goes_back_to].drop_duplicates([x, *PANEL], keep="last")
    return rows.sort_values(x, kind="stable")

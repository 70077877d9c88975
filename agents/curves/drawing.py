"""Drawing a plot with Matplotlib, and saving it."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from agents.arena.scorecards import OVERALL
from rummikub_env.support.checks import printable
from rummikub_env.support.files import write_whole

CREATOR = "rummikub plot"  # in each file's metadata
_SUFFIXES = (".png", ".svg", ".pdf")
# Okabe and Ito's colours suit colour-blind readers, and the markers tell lines apart in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osD^vPX"
_DASHES = ("-", "--", ":", "-.")  # for when the colours are used up
_MARKED_POINTS = 30


class _Plot(Figure):
    """Shows itself in a notebook without pyplot, which would keep every figure alive."""

    def _repr_png_(self) -> bytes:
        return _rendered(self, "png", dpi=100)


def draw(
    lines: Mapping[str, pd.DataFrame],
    panels: Sequence[tuple[str, int]],
    x: str,
    measure: str,
    title: str,
) -> Figure:
    """One line for each table, in a panel for each opponent and number of players."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows, width = -(-len(panels) // columns), max(3.6 * columns, 6)
    labels = [_wrapped(label + _seed_count(line), 60) for label, line in lines.items()]
    longest = max(len(part) for label in labels for part in label.split("\n"))
    legend_columns = max(1, min(len(labels), int(width / (0.7 + 0.085 * longest))))
    legend_rows = -(-sum(label.count("\n") + 1 for label in labels) // legend_columns)
    with matplotlib.rc_context(  # A name may hold $, and must stay text.
        {"text.parse_math": False, "text.usetex": False, "axes.formatter.use_mathtext": False}
    ):
        figure = _Plot((width, 2.7 * rows + 0.22 * legend_rows + 0.9), layout="constrained")
        first = None
        for number, (opponent, players) in enumerate(panels):
            axes = figure.add_subplot(rows, columns, number + 1, sharex=first, sharey=first)
            first = first or axes
            handles = [
                _draw_line(axes, _against(line, opponent, players), x, measure, index)
                for index, line in enumerate(lines.values())
            ]
            _style_axes(axes, x, measure, players)
            size = f", {players} players" if players and len({n for _, n in panels}) > 1 else ""
            heading = opponent if opponent in ("", OVERALL) else f"against {opponent}"
            axes.set_title(_wrapped((heading + size).removeprefix(", "), 38), fontsize=10)
            axes.set_ylabel("" if number % columns else measure.replace("_", " "))
        figure.suptitle(printable(title))
        figure.legend(
            handles,
            labels,
            loc="outside lower center",
            ncols=legend_columns,
            frameon=False,
            title=_band_caption(lines, measure),
            title_fontsize="small",
        )
    return figure


def save(figure: Figure, path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise ValueError(f"cannot write {path}: its name should end in {', '.join(_SUFFIXES)}")
    write_whole(path, _rendered(figure, path.suffix[1:].lower(), dpi=200))


def _rendered(figure: Figure, kind: str, dpi: int) -> bytes:
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # Publishers refuse the default, Type 3.
        figure.savefig(picture := io.BytesIO(), format=kind, dpi=dpi, metadata={"Creator": CREATOR})
    return picture.getvalue()


def _against(line: pd.DataFrame, opponent: str, players: int) -> pd.DataFrame:
    return line[(line["opponent"] == opponent) & line["players"].isin([0, players])]


def _draw_line(axes: Axes, rows: pd.DataFrame, x: str, measure: str, index: int) -> Line2D:
    rounds, place = divmod(index, len(_COLOURS))
    colour, dashes = _COLOURS[place], _DASHES[rounds % len(_DASHES)]
    low, high = rows[f"{measure}_low"], rows[f"{measure}_high"]
    axes.fill_between(rows[x], low, high, color=colour, alpha=0.15, linewidth=0)
    every = 1 if len(rows) <= _MARKED_POINTS else len(rows) // 10
    (line,) = axes.plot(rows[x], rows[measure], color=colour, linestyle=dashes)
    line.set(marker=_MARKERS[place], markersize=3.5, markevery=every)
    return line


def _style_axes(axes: Axes, x: str, measure: str, players: int) -> None:
    chance_level = {"win_rate": 1 / players if players else None, "mean_score": 0}.get(measure)
    if chance_level is not None:
        axes.axhline(chance_level, color="grey", linewidth=0.8, linestyle=":")
    if measure == "win_rate":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if x == "steps":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=x == "steps"))
    axes.yaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
    axes.set_xlabel(x)
    axes.grid(alpha=0.2)
    axes.spines[["top", "right"]].set_visible(False)


def _seed_count(line: pd.DataFrame) -> str:
    least, most = line["seeds"].min(), line["seeds"].max()
    if not most > 1:  # NaN for a single run
        return ""
    return f" ({most:.0f} seeds)" if least == most else f" ({least:.0f} to {most:.0f} seeds)"


def _band_caption(lines: Mapping[str, pd.DataFrame], measure: str) -> str:
    banded = [line for line in lines.values() if line[f"{measure}_low"].notna().any()]
    across, own = "Student's t across seeds", "a single run's own"
    kinds = sorted({across if _seed_count(line) else own for line in banded})
    return f"Bands are 95% intervals: {', or '.join(kinds)}" if kinds else ""


def _wrapped(name: str, width: int) -> str:
    return textwrap.fill(printable(name), width, max_lines=4)

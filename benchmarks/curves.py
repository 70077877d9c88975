"""`python -m benchmarks.curves OUT.png RUN...`: learning curves, one line for each run."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import typer
from matplotlib.ticker import PercentFormatter


def main(out: Path, runs: list[Path], opponents: str = "greedy,hoarder,counter") -> None:
    """Plot the runs' periodic evaluations with their 95% intervals."""
    names = opponents.split(",")
    figure, axes = plt.subplots(1, len(names), figsize=(10, 3), sharey=True, squeeze=False)
    for axis, name in zip(axes[0], names, strict=True):
        for run in runs:
            rows = pd.read_csv(run / "evaluations.csv")
            rows = rows[rows.opponent == name]
            axis.plot(rows.seconds / 60, rows.win_rate, marker=".", label=run.name)
            axis.fill_between(rows.seconds / 60, rows.win_rate_low, rows.win_rate_high, alpha=0.12)
        axis.axhline(0.5, color="grey", linewidth=0.8, linestyle=":")
        axis.set(title=f"against {name}", xlabel="minutes", xlim=(0, None), ylim=(0, 1.02))
        axis.yaxis.set_major_formatter(PercentFormatter(1))
    axes[0, 0].set_ylabel("win rate")
    axes[0, 0].legend(loc="lower right")
    figure.savefig(out, dpi=90, bbox_inches="tight")


if __name__ == "__main__":
    typer.run(main)

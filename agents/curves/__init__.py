"""Plots and tables of runs and sweeps, beside the references. Importing this loads no torch."""

from agents.curves.plotting import plot
from agents.curves.reporting import report

__all__ = ["plot", "report"]

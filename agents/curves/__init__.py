"""Learning curves of runs, of sweeps and of your own loop. Importing this loads no torch."""

from agents.curves.plotting import plot

__all__ = ["plot"]

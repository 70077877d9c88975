"""Importing this registers the tasks with OpenSpiel, as the game `python_rummikub`."""

from rummikub_env.envs.spiel.recall import Recall

__all__ = ["Recall"]

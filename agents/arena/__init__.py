"""Measures agents against each other, by the protocol in docs/evaluation.md."""

from agents.arena.evaluation import Comparison, compare, evaluate
from agents.arena.scorecards import scorecard
from agents.arena.tournament import round_robin

__all__ = ["Comparison", "compare", "evaluate", "round_robin", "scorecard"]

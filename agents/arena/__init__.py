"""Measures agents against each other, by the protocol in docs/evaluation.md."""

from agents.arena.evaluation import Comparison, Evaluation, compare, evaluate
from agents.arena.protocol import deal_seeds
from agents.arena.report import results_table
from agents.arena.scorecards import Scorecard, scorecard
from agents.arena.tournament import RoundRobin, round_robin

__all__ = [
    "Comparison",
    "Evaluation",
    "RoundRobin",
    "Scorecard",
    "compare",
    "deal_seeds",
    "evaluate",
    "results_table",
    "round_robin",
    "scorecard",
]

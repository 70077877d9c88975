"""What every method needs. docs/methods.md shows the public part, and docs/architecture.md all."""

from agents.training.collector import Collector
from agents.training.decisions import Decisions
from agents.training.league import League

__all__ = ["Collector", "Decisions", "League"]

"""Determinized Monte Carlo search on top of any agent."""

from agents.search.agent import Search

__all__ = ["Search"]

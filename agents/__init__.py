"""Players of Rummikub, and the arena that measures them."""

from agents.arena import compare, evaluate, round_robin, scorecard
from agents.arena.reviews import review
from agents.base import Agent, Policy
from agents.baselines import BASELINES
from agents.bots import Bot, Turn, TurnBot
from agents.loading import Mixture, load
from agents.search import Search
from rummikub_env import AgentError

__all__ = [
    "BASELINES",
    "Agent",
    "AgentError",
    "Bot",
    "Mixture",
    "Policy",
    "Search",
    "Turn",
    "TurnBot",
    "compare",
    "evaluate",
    "load",
    "review",
    "round_robin",
    "scorecard",
]

"""Masked PPO self-play, and the agents that it makes. Importing this package loads torch."""

from agents.ppo.best_response import exploit
from agents.ppo.config import Config
from agents.ppo.config_file import load_config
from agents.ppo.loop import Outcome
from agents.ppo.policy import load_agent
from agents.ppo.registry import trust_network
from agents.ppo.training import resume, train

__all__ = [
    "Config",
    "Outcome",
    "exploit",
    "load_agent",
    "load_config",
    "resume",
    "train",
    "trust_network",
]

"""Masked PPO self-play, and the agents that it makes. Importing this package loads torch."""

from agents.networks.agent import load_agent
from agents.networks.registry import trust_network
from agents.training.best_response import exploit
from agents.training.config import Config
from agents.training.config_file import load_config
from agents.training.launch import resume, train
from agents.training.loop import Outcome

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

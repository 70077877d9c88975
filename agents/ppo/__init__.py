"""Masked PPO self-play. Importing this package loads torch."""

from agents.networks.agent import load_agent
from agents.networks.registry import trust_network
from agents.ppo.config import Config
from agents.ppo.runs import exploit, load_config, resume, sweep, train
from agents.training.report import Outcome

__all__ = [
    "Config",
    "Outcome",
    "exploit",
    "load_agent",
    "load_config",
    "resume",
    "sweep",
    "train",
    "trust_network",
]

"""Masked PPO self-play. Importing this package loads torch."""

from agents.networks.agent import load_agent
from agents.networks.registry import trust_network
from agents.ppo.config import Config
from agents.ppo.runs import exploit, load_config, resume, sweep, train
from agents.training.report import Outcome
from rummikub_env.support.moved import keep_old_paths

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


keep_old_paths(
    __name__,
    {
        **dict.fromkeys(("best_response", "config_file", "loop", "training"), "agents.ppo.runs"),
        **{old: f"agents.networks.{old}" for old in ("mlp", "registry", "state_critic")},
        **{old: f"agents.networks.tiles_v1.{old}" for old in ("features", "network")},
        "policy": "agents.networks.agent",
    },
)

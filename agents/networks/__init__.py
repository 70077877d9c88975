"""Networks, their files and the agent that plays one, with nothing of training. Loads torch."""

from agents.networks.agent import as_agent, load_agent
from agents.networks.outputs import outputs_of
from agents.networks.policy_file import save_policy
from agents.networks.registry import make_network, trust_network

__all__ = [
    "as_agent",
    "load_agent",
    "make_network",
    "outputs_of",
    "save_policy",
    "trust_network",
]

"""Methods of learning, one in each file. docs/methods.md shows how to write another."""

from agents.methods.dmc import DMC
from agents.methods.mmd import MMD
from agents.methods.nfsp import NFSP
from agents.methods.ppo import PPO, PPOConfig
from agents.methods.psro import PSRO
from agents.support.importing import import_class
from agents.training.config import RunConfig
from agents.training.method import Method

__all__ = ["DMC", "MMD", "NFSP", "PPO", "PSRO", "Method", "PPOConfig", "RunConfig"]

METHODS: dict[str, type[Method]] = {"ppo": PPO, "mmd": MMD, "dmc": DMC, "nfsp": NFSP, "psro": PSRO}


def find_method(name: str) -> type[Method]:
    """One of `METHODS`, or a user's class: `mine.py:Mine` or `mine:Mine`."""
    if name in METHODS:
        return METHODS[name]
    if ":" not in name:
        raise ValueError(f"method: {name!r:.60} is not {', '.join(METHODS)} or file.py:Class")
    found = import_class(name)
    if not (isinstance(found, type) and issubclass(found, Method)):
        raise ValueError(f"method: {name} is not a subclass of agents.methods.Method")
    if found.iterate is Method.iterate:
        raise ValueError(f"method: {name} must define iterate(self, progress)")
    if not issubclass(found.config_class, RunConfig):
        raise ValueError(f"method: the config_class of {name} is not a subclass of RunConfig")
    return found

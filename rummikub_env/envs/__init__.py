"""PettingZoo and Gymnasium adapters. Importing them registers them with both libraries."""

import gymnasium
import pettingzoo

from rummikub_env.envs.aec import RummikubAECEnv

env = RummikubAECEnv

pettingzoo.register("aec", "rummikub/Rummikub-v0", "rummikub_env:env")
gymnasium.register(
    "Rummikub-v0",
    entry_point="rummikub_env.envs.single:RummikubEnv",
    vector_entry_point="rummikub_env.envs.vector:RummikubVectorEnv",
)

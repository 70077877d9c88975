"""Collect one game of random legal play from the PettingZoo environment with TorchRL.

pip install ".[examples]"
python examples/torchrl_rollout.py
"""

import torch
from torchrl.envs import PettingZooWrapper, check_env_specs

import rummikub_env as rk

torch.manual_seed(0)
env = PettingZooWrapper(rk.env("sabra", players=3, illegal="raise"), use_mask=True)
check_env_specs(env)
env.set_seed(0)  # the deal; torch's seed only decides the actions

# With no policy, TorchRL samples from the action mask. A policy reads, for each agent,
# (agent, "observation", "observation") and (agent, "action_mask"), and writes (agent, "action").
rollout = env.rollout(max_steps=10_000)
last = rollout[-1]["next"]
print(f"{len(rollout)} steps; the game is over: {last['done'].item()}")
for agent in env.possible_agents:
    acted = rollout[agent, "mask"].sum().item()
    reward, score = last[agent, "reward"].item(), last[agent, "info", "score"].item()
    print(f"{agent}: {acted} steps, reward {reward:+.1f}, score {score:+.0f}")

"""What a worker process runs: it cannot import a test module."""

import gymnasium
import numpy as np

import rummikub_env as rk


def advance(env, steps):
    """Take the lowest legal action again and again, across games, and return each state."""
    states = []
    for _ in range(steps):
        if isinstance(env, rk.env):
            env.step(env.last()[0]["action_mask"].argmax())
            over = any(env.last()[2:4])
        else:
            over = np.any(env.step(env.unwrapped.action_masks().argmax(axis=-1))[2:4])
        if over and not isinstance(env, gymnasium.vector.VectorEnv):
            env.reset()
        states.append(env.unwrapped.state())
    return np.array(states)

"""Train sb3-contrib's MaskablePPO against `greedy`, then measure it in the arena.

pip install ".[examples]"
python examples/sb3_maskable_ppo.py
"""

import copy
from typing import Annotated

import gymnasium
import torch
import typer
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import agents
import rummikub_env as rk


class ScaledObservation(gymnasium.ObservationWrapper):
    """The observation alone, from 0 to 1. MaskablePPO gets the mask from `action_masks()`."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gymnasium.spaces.Box(0, 1, (env.unwrapped.layout.size,))

    def observation(self, observation):
        return scale(observation["observation"], self.unwrapped.layout)


class MaskablePPOAgent(agents.Agent):
    """Lets a trained model play in the arena, or as another environment's opponent."""

    def __init__(self, rules, policy):
        super().__init__(rules)
        self.policy = policy

    def act(self, observations, action_masks):
        inputs = scale(observations, self.layout)
        return self.policy.predict(inputs, action_masks=action_masks, deterministic=True)[0]

    def __deepcopy__(self, memo):
        # Games are played by copies. They share the network: a trained one refuses to be copied.
        return copy.copy(self)


def scale(observations, layout):
    return observations.astype("float32") / layout.high


def make_model(rules, opponent, seed):
    torch.set_num_threads(1)
    opponent = agents.load(opponent, rules)

    def make_env():
        env = gymnasium.make(
            "rummikub_env:Rummikub-v0", rules=rules, opponent=opponent, skip_forced=True
        )
        return ScaledObservation(env)

    return MaskablePPO(
        "MlpPolicy",
        make_vec_env(make_env, n_envs=32, seed=seed),
        n_steps=128,
        batch_size=1024,
        n_epochs=4,
        learning_rate=1e-3,
        gamma=1.0,
        ent_coef=0.01,
        seed=seed,
    )


def main(
    steps: Annotated[int, typer.Option(min=1, help="Decisions to train on.")] = 300_000,
    deals: Annotated[int, typer.Option(min=2, help="Deals to test on, from each seat.")] = 500,
    seed: int = 0,
):
    rules = rk.Rules.preset("sabra")
    model = make_model(rules, "greedy", seed)

    def report(when):
        player = MaskablePPOAgent(rules, model.policy)
        result = agents.evaluate(player, "greedy", deals=deals)
        low, high = result.win_rate_ci
        print(
            f"{when}: won {result.win_rate:.1%} of {result.games} games against greedy "
            f"(95% interval {low:.1%} to {high:.1%})"
        )

    report("Untrained")
    model.learn(steps)
    report(f"After {model.num_timesteps} steps")


if __name__ == "__main__":
    typer.run(main)

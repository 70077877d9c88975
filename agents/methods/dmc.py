"""Deep Monte Carlo, the method of DouZero (Zha et al. 2021).

It plays whole games epsilon-greedily, and moves the value of each action taken towards the return
of its game. The network's logits serve as those action values, so the trained agent plays its
highest logit.
"""

import numpy as np

from agents.base import Masks
from agents.networks.agent import Floats
from agents.networks.outputs import outputs_of
from agents.training.config import Count, Positive, RunConfig, Share
from agents.training.method import Method


class DMCConfig(RunConfig):
    method: str = "dmc"
    epsilon: Share = 0.02  # the share of actions that are taken at random in training
    learning_rate: Positive = 2e-3
    update_epochs: Count = 1
    num_minibatches: Count = 16
    critic_sees_state: bool = False  # the action values are the policy, so they may not


class DMC(Method):
    config_class = DMCConfig
    config: DMCConfig
    whole_games = True
    deterministic = True

    def explore(self, probabilities: Floats, masks: Masks) -> Floats:
        return epsilon_greedy(probabilities, masks, self.config.epsilon)

    def iterate(self, progress: float) -> None:
        decisions = self.collect()
        for batch in self.minibatches(decisions, returns=decisions.returns):
            outputs = outputs_of(self.network, batch)
            action_values = outputs.logits.gather(1, batch["actions"][:, None])[:, 0]
            q_loss = (action_values - batch["returns"]).square().mean()
            # Playing needs no value head, but advice, replays and cut-off games read it.
            value_loss = (outputs.values - batch["returns"]).square().mean()
            self.gradient_step(q_loss + value_loss + outputs.extra_loss)
            self.log(q_loss=q_loss, value_loss=value_loss)


def epsilon_greedy(probabilities: Floats, masks: Masks, epsilon: float) -> Floats:
    greedy = np.eye(masks.shape[1], dtype=np.float32)[probabilities.argmax(axis=1)]
    uniform = masks / masks.sum(axis=1, keepdims=True, dtype=np.float32)
    return np.asarray(greedy + epsilon * (uniform - greedy))

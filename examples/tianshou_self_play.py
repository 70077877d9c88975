"""Train Tianshou's PPO against itself on the PettingZoo environment, then measure it in the arena.

pip install -c constraints.txt ".[examples]"
pip install -c constraints.txt --no-deps tianshou
python examples/tianshou_self_play.py
"""

import logging
from typing import Annotated, Any

import gymnasium
import numpy as np
import torch
import typer
from numpy.typing import NDArray
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, ReplayBuffer, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import MLP
from tianshou.utils.torch_utils import policy_within_training_step

import agents
import rummikub_env as rk

TABLES = 128
GAMES_PER_UPDATE = 256

Array = NDArray[Any]


class Table(gymnasium.Env[Array, int]):
    """Every seat of a game as one stream of steps, each with its seat and all seats' rewards.

    Tianshou's own `PettingZooEnv` hands out dicts, which its collector is slow to batch.
    """

    def __init__(self, task: rk.Task) -> None:
        self.game = rk.env(task=task, illegal="raise", flat=True)
        self.action_space = self.game.action_space("player_0")
        size = self.game.layout.size + task.rules.num_actions
        self.observation_space = gymnasium.spaces.Box(0, 127, (size,), np.int8)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Array, Any]:
        self.game.reset(seed, options)
        observation, *_, info = self.game.last()
        return np.hstack([observation, info["action_mask"]]), {}

    def step(self, action: int) -> tuple[Array, Any, bool, bool, dict[str, int]]:
        seat = self.game.possible_agents.index(self.game.agent_selection)
        legal = [action]
        while len(legal) == 1:  # A forced step teaches nothing, so play on to the next choice.
            self.game.step(legal[0])
            observation, _, terminated, truncated, info = self.game.last()
            (legal,) = info["action_mask"].nonzero()
        seen = np.hstack([observation, info["action_mask"]])
        return seen, list(self.game.rewards.values()), terminated, truncated, {"seat": seat}


def by_seat(games: ReplayBuffer) -> ReplayBuffer:
    """Make an episode of each seat's steps in each whole game, ending in that seat's reward.

    All the rewards come with a game's last step, and Tianshou's multi-agent algorithms pay only
    the seat that took it. The others would never learn that they lost.
    """
    steps, _ = games.sample(0)  # all of them, game after game
    rewards = steps.rew[steps.done]  # [games, seats]
    game = np.cumsum(steps.done) - steps.done
    episode = np.ravel_multi_index((game, steps.info.seat), rewards.shape)
    order = np.argsort(episode, kind="stable")
    last = np.diff(episode[order], append=-1) != 0
    return ReplayBuffer.from_data(
        obs=steps.obs[order],
        act=steps.act[order],
        rew=np.where(last, rewards.flat[episode[order]], 0),
        terminated=last,  # A cut-off too: it is worth 0, and a seat sees it coming.
        truncated=np.zeros_like(last),
        done=last,
        obs_next=steps.obs[np.roll(order, -1)],  # the seat's own next step; unused after its last
    )


class Network(torch.nn.Module):
    """Reads observations with their masks appended. With one output, it is the critic."""

    def __init__(self, rules: rk.Rules, outputs: int = 1, gain: float = 1.0) -> None:
        super().__init__()
        high = np.hstack([rk.Layout(rules).high, np.ones(rules.num_actions)])
        # Dividing by the bound itself would all but erase a small rack's size.
        self.scale = torch.tensor(high**-0.5, dtype=torch.float32)
        self.layers = MLP(input_dim=len(high), output_dim=outputs, hidden_sizes=[64, 64])
        for layer, size in zip(self.layers.model[::2], [2**0.5, 2**0.5, gain], strict=True):
            torch.nn.init.orthogonal_(layer.weight, size)
            torch.nn.init.zeros_(layer.bias)

    def forward(self, seen: Array) -> torch.Tensor:
        return self.layers(torch.as_tensor(seen) * self.scale)


class Actor(torch.nn.Module):
    """Applies the mask, which Tianshou's PPO leaves to the network."""

    def __init__(self, rules: rk.Rules) -> None:
        super().__init__()
        self.network = Network(rules, rules.num_actions, gain=0.01)  # near uniform at first

    def forward(self, seen: Array, **_: Any) -> tuple[torch.Tensor, None]:
        logits = self.network(seen)
        illegal = torch.as_tensor(seen[:, -logits.shape[1] :] == 0)
        return logits.masked_fill(illegal, -1e9), None


class ActorAgent(agents.Agent):
    """Samples the actor's actions, in the arena or as an environment's opponent."""

    def __init__(self, rules: rk.Rules, actor: Actor) -> None:
        super().__init__(rules)
        self.actor = actor

    @torch.no_grad()
    def act(self, observations: Array, action_masks: Array) -> Array:
        logits, _ = self.actor(np.hstack([observations, action_masks]))
        # Gumbel noise makes this a sample. The likeliest action would too often be to draw,
        # since the chance of laying is spread over many picks.
        return (logits.numpy() + self.rng.gumbel(size=logits.shape)).argmax(axis=1)


def self_play(task: rk.Task, actor: Actor, seed: int) -> Collector:
    """A collector in which `actor` plays every seat."""
    envs = DummyVectorEnv([lambda: Table(task)] * TABLES)
    envs.seed(seed * TABLES)  # Each table takes the next number, so runs share none.
    policy = DiscreteActorPolicy(actor=actor, action_space=envs.action_space[0])
    collector = Collector(policy, envs, VectorReplayBuffer(1024 * TABLES, TABLES))
    collector.reset()
    return collector


def main(
    steps: Annotated[int, typer.Option(min=1, help="Decisions to train on, at least.")] = 300_000,
    deals: Annotated[int, typer.Option(min=2, help="Deals to test on, from each seat.")] = 2500,
    task: Annotated[str, typer.Option(help="One of `rummikub tasks`.")] = "tiny-v0",
    seed: Annotated[int, typer.Option(min=0)] = 0,
    tuning: Annotated[bool, typer.Option(help="Test on the deals for tuning.")] = False,
) -> None:
    try:
        game = rk.Task.of(task)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    # It would warn at every update that its statistics flatten the seats' rewards.
    logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    np.random.seed(seed)  # Tianshou shuffles minibatches with NumPy's global generator.
    actor = Actor(game.rules)
    collector = self_play(game, actor, seed)
    ppo = PPO(
        policy=collector.policy,
        critic=Network(game.rules),
        optim=AdamOptimizerFactory(lr=2e-3),
        gamma=1.0,  # A turn of many picks must cost no more than a turn of one.
        gae_lambda=0.9,
        ent_coef=0.005,
        max_grad_norm=0.5,
        max_batchsize=4096,
    )

    def report(when: str) -> None:
        player = ActorAgent(game.rules, actor)
        result = agents.evaluate(player, "random", task=game, deals=deals, tuning=tuning)
        low, high = result.win_rate_ci
        print(
            f"{when}: won {result.win_rate:.1%} of {result.games} games against random "
            f"(95% interval {low:.1%} to {high:.1%})"
        )

    report("Untrained")
    with policy_within_training_step(ppo.policy):
        while collector.collect_step < steps:
            collector.reset_buffer()
            collector.collect(n_episode=GAMES_PER_UPDATE)
            ppo.update(by_seat(collector.buffer), batch_size=1024, repeat=2)
    report(f"After {collector.collect_step} steps")


if __name__ == "__main__":
    typer.run(main)

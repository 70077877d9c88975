"""What the learner's tests share. A module of its own, so that other processes can import it."""

import os
import sys
import time
from pathlib import Path

import torch

import agents
from agents import ppo
from agents.apps.cli.main import main
from agents.methods import PPO
from agents.networks.mlp import MLP
from agents.networks.policy_file import read_checkpoint

TINY_RULES = {"numbers": 5, "colours": 3, "jokers": 1, "rack_size": 5, "opening_points": 9}
QUICK = {
    "rule_options": TINY_RULES,
    "steps": 1500,
    "network": "mlp",
    "network_options": {"width": 8, "layers": 1},
    "critic_sees_state": False,
    "opponents": {"self": 1, "greedy": 1},
    "num_games": 16,
    "rollout_steps": 8,
    "optimiser": "adam",
    "learning_rate": 3e-3,
    "hurried_games": 0,
    "update_epochs": 1,
    "num_minibatches": 2,
    "eval_opponents": ["greedy"],
    "evaluations": 0,
    "eval_deals": 4,
    "final_deals": 0,
    "device": "cpu",
    "processes": 1,
    "checkpoint_seconds": 0,
}
# Every kind of state that a resumed run has to get back
LEAGUE = QUICK | {
    "players": [2, 3],
    "opponents": {"self": 1, "pool": 1, "greedy": 1, "training_kit:Saboteur": 1},
    "mixed_tables": True,
    "late_starts": 0.5,
    "pool_size": 2,
    "snapshot_every": 2,
    "critic_sees_state": True,
    "evaluations": 3,
}


def quick(**settings):
    plain = {"all_seats": False, "stop_coef": 0, "value_lambda": None}
    return ppo.Config.of(QUICK | ({} if "method" in settings else plain) | settings)


def learner_of(**settings):
    return PPO(quick(**settings))


def weights(path):
    """Of a file, or of a run's policy, as one vector."""
    stored = read_checkpoint(path / "policy.pt" if path.is_dir() else path)["weights"]
    return torch.cat([tensor.flatten() for tensor in stored.values()])


def checkpoints(folder):
    return sorted((folder / "checkpoints").iterdir())


def assert_resumes_exactly(folder):
    """From the first of a finished run's checkpoints."""
    unbroken = weights(folder)
    first, *later = checkpoints(folder)
    assert not torch.equal(weights(first), unbroken)
    for path in [*later, folder / "policy.pt"]:
        path.unlink()
    ppo.resume(folder)
    assert torch.equal(weights(folder), unbroken)


class Saboteur(agents.BASELINES["random"]):
    """Plays at random. With SABOTAGE="RANK SIGNAL", signals that rank in the sixth rollout."""

    rollouts = 0

    def seed(self, seed):
        super().seed(seed)
        self.rollouts += 1
        if self.rollouts == 6 and "SABOTAGE" in os.environ:
            rank, number = map(int, os.environ["SABOTAGE"].split())
            if rank == (torch.distributed.get_rank() if torch.distributed.is_initialized() else 0):
                os.kill(os.getpid(), number)


class Sleeper(agents.BASELINES["random"]):
    """With SLEEP="RANK SECONDS", that rank says so and sleeps, once."""

    def act(self, observations, action_masks):
        rank, seconds = map(int, os.environ["SLEEP"].split())
        if rank == (torch.distributed.get_rank() if torch.distributed.is_initialized() else 0):
            os.environ["SLEEP"] = "-1 0"
            print("asleep", flush=True)
            time.sleep(seconds)
        return super().act(observations, action_masks)


class Tuned(agents.BASELINES["greedy"]):
    """Stands for a user's agent with arguments, and refuses any but these."""

    def __init__(self, rules, seed, path, k):
        super().__init__(rules, seed)
        assert (path, k) == ("a=b/x.pt", 3)


class OwnNetwork(MLP):
    """Stands for a user's class."""


class Plain(MLP):
    """Stands for a user's class that takes no options."""

    def __init__(self, rules):
        super().__init__(rules)


if __name__ == "__main__":
    # `rummikub train`, with each of torchrun's ranks leaving its weights, deals and threads behind.
    iterate = PPO.iterate

    def iterate_and_tell(learner, progress):
        scalars = iterate(learner, progress)
        own = {
            "weights": learner.network.state_dict(),
            "deals": learner.collector.env.seeds.tolist(),
        }
        torch.save(own, f"rank-{learner.ranks.rank}.pt")
        return scalars

    PPO.iterate = iterate_and_tell
    status = main(["train", *sys.argv[1:]])
    threads = "".join(path.read_text() for path in Path("/proc/self/task").glob("*/comm"))
    Path(f"threads-{os.environ['RANK']}.txt").write_text(threads)
    sys.exit(status)

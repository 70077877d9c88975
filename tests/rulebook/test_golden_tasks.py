"""Each task's definition, and one game of it with everything that a learner sees.

A released task never changes, so neither does its file. For a new task, write the file with
`python tests/rulebook/test_golden_tasks.py`.
"""

import hashlib
import random
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import rummikub_env as rk

GOLDEN = Path(__file__).parent / "golden"


def choose(mask, rng):
    """Mostly a pick, so that games are short. Only `random()` is the same in every Python."""
    legal = np.flatnonzero(mask).tolist()
    picks = [action for action in legal if action < rk.Action.END_TURN]
    if rk.Action.GO_OUT in legal:
        return int(rk.Action.GO_OUT)
    among = picks if picks and rng.random() < 0.8 else legal
    return among[int(rng.random() * len(among))]


def playthrough(name):
    definition = asdict(rk.TASKS[name])
    del definition["purpose"]
    # Only the rules that differ from the defaults, so that a new option leaves the files alone.
    plain = rk.Rules().to_dict()
    definition["rules"] = {k: v for k, v in definition["rules"].items() if v != plain[k]}
    lines = [f"{key}: {value}" for key, value in definition.items()]
    lines.append("turns: the seat, digests of all seats' observations and masks, the actions")

    env, rng = rk.env(task=name, illegal="raise"), random.Random(0)
    env.reset(seed=1)
    while not (env.terminations[mover := env.agent_selection] or env.truncations[mover]):
        digests, actions = {key: hashlib.sha256() for key in env.observe(mover)}, []
        while env.agent_selection == mover and not env.infos[mover]["ending"]:
            assert not any(env.rewards.values())
            for agent in env.agents:
                for key, array in env.observe(agent).items():
                    digests[key].update(array.tobytes())
            actions.append(choose(env.observe(mover)["action_mask"], rng))
            env.step(actions[-1])
        seen = " ".join(digest.hexdigest()[:6] for digest in digests.values())
        lines.append(f"{mover[-1]} {seen} {', '.join(map(rk.action_name, actions))}")
    for agent, info in env.infos.items():
        ending = rk.Ending(info["ending"]).name
        lines.append(f"{agent}: {ending}, reward {env.rewards[agent]:g}, score {info['score']:g}")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("name", rk.TASKS)
def test_a_task_is_as_it_was_released(name):
    assert playthrough(name) == (GOLDEN / f"{name}.txt").read_text()


if __name__ == "__main__":
    for name in rk.TASKS:
        if not (path := GOLDEN / f"{name}.txt").exists():
            path.write_text(playthrough(name))

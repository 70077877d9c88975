"""Every field of what every seat sees, under each kind of rules, is what it was when released.

`PYTHONPATH=tests python tests/engine/test_golden_observations.py` pins a variant that is new.
"""

import hashlib
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from playing import VARIANTS, steps_of

import agents
import rummikub_env as rk

GOLDEN = Path(__file__).with_name("golden.json")


def digests(rules):
    """One for each field, over whole games, so that a failure names what changed."""
    hashes, layout = defaultdict(hashlib.sha256), rk.Layout(rules)
    for player in ("random", "hoarder"):
        env = rk.BatchEnv(6, rules, auto_reset=False)
        env.reset(seeds=range(6))
        for step, actions in steps_of(agents.load(player, rules), 6):
            views = np.stack([env.observe(seat) for seat in range(rules.players)])
            for field, span in layout.slices.items():
                hashes[f"{field} {span.start}:{span.stop}"].update(views[..., span].tobytes())
            hashes["mover's"].update(step.observation.tobytes())
            hashes["mask"].update(step.action_mask.tobytes())
            hashes["state"].update(env.state().tobytes())
            hashes["rewards"].update(env.step(actions).rewards.tobytes())
    return {field: digest.hexdigest()[:8] for field, digest in hashes.items()}


@pytest.mark.parametrize("variant", sorted({*VARIANTS, *json.loads(GOLDEN.read_text())}))
def test_observations_are_as_they_were(variant):
    assert digests(VARIANTS[variant]) == json.loads(GOLDEN.read_text())[variant]


if __name__ == "__main__":
    pinned = json.loads(GOLDEN.read_text()) if GOLDEN.exists() else {}
    pinned |= {name: digests(rules) for name, rules in VARIANTS.items() if name not in pinned}
    GOLDEN.write_text(json.dumps(pinned, indent=2) + "\n")

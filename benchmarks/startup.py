"""From starting Python to the end of the first step, with and without the compiled kernel."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.measure import Figure, Settings
from benchmarks.trainers import CHECKOUT

FIRST_STEPS = {
    "BatchEnv": "batch = rk.BatchEnv(1024); batch.step(batch.reset().action_mask.argmax(axis=1))",
    "PettingZoo": "env = rk.env(); env.reset(); env.step(env.last()[0]['action_mask'].argmax())",
}
#: From nothing to the end of one update.
TRAINING_STEP = (
    "import tempfile; from agents import ppo; folder = tempfile.TemporaryDirectory(); "
    "ppo.train(ppo.Config(steps=1, processes=1, evaluations=0, final_deals=0), folder.name)"
)
#: What a later command might ask first.
LATER_USES = (
    "rk.solve('r1 r2 r3', 'r4 k5'); rk.Game().position; batch = rk.BatchEnv(2); "
    "seen = batch.reset().observation; batch.set_states(batch.sample_states(seen)); "
    "rk.Analyst().action_masks(seen)"
)


def startup(settings: Settings) -> Iterator[Figure]:
    if settings.compile:
        yield from _first_start()
    for name, code in FIRST_STEPS.items():
        _start(code)
        elapsed = statistics.median(_start(code)[0] for _ in range(settings.repeats))
        yield Figure(f"Later starts, {name}", elapsed, "s", at_most=2)


def _first_start() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as empty:
        elapsed, said = _start(TRAINING_STEP, NUMBA_CACHE_DIR=empty)
        yield Figure(
            "First start, to a training step", elapsed, "s", at_most=60, details={"says": said}
        )
        for code in (*FIRST_STEPS.values(), LATER_USES):
            said += _start(code, NUMBA_CACHE_DIR=empty)[1]
    yield Figure(
        "Compiles, in that and three more commands", said.count("compiling"), "", at_most=1
    )


def _start(code: str, **environment: str) -> tuple[float, str]:
    """The wall time of a new Python that runs `code`, and what it wrote to standard error."""
    command = [sys.executable, "-c", f"import rummikub_env as rk; {code}"]
    start = time.perf_counter()
    done = subprocess.run(
        command,
        cwd=CHECKOUT,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise ValueError(f"a start failed: {done.stderr[-500:]}")
    return time.perf_counter() - start, done.stderr.strip()

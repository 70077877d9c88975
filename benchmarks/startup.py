"""From starting Python to the end of the first step, with and without the compiled kernel."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.measure import Figure, Settings

FIRST_STEPS = {
    "BatchEnv": "batch = rk.BatchEnv(1024); batch.step(batch.reset().action_mask.argmax(axis=1))",
    "PettingZoo": "env = rk.env(); env.reset(); env.step(env.last()[0]['action_mask'].argmax())",
}


def startup(settings: Settings) -> Iterator[Figure]:
    for name, code in FIRST_STEPS.items():
        if settings.compile:
            with tempfile.TemporaryDirectory() as empty:
                elapsed, said = _start(code, NUMBA_CACHE_DIR=empty)
            yield Figure(f"First use, {name}", elapsed, "s", at_most=60, details={"says": said})
        _start(code)
        elapsed = statistics.median(_start(code)[0] for _ in range(settings.repeats))
        yield Figure(f"Later starts, {name}", elapsed, "s", at_most=2)


def _start(code: str, **environment: str) -> tuple[float, str]:
    """The wall time of a new Python that runs `code`, and what it wrote to standard error."""
    command = [sys.executable, "-c", f"import rummikub_env as rk; {code}"]
    start = time.perf_counter()
    done = subprocess.run(
        command, env=os.environ | environment, check=True, capture_output=True, text=True
    )
    return time.perf_counter() - start, done.stderr.strip()

import json
import os
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import time
from benchmarks.watchdog import Watchdog

watchdog = Watchdog(0.5)
with watchdog.watching({"rack": "r1"}):
    pass
time.sleep(1)
with watchdog.watching({"rack": "r2"}):
    time.sleep(60)
"""


def test_the_position_of_a_query_that_hangs_is_saved(tmp_path):
    environment, root = os.environ | {"TMPDIR": str(tmp_path)}, Path(__file__).parents[2]
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=root, env=environment, capture_output=True, text=True
    )
    (saved,) = tmp_path.iterdir()
    assert json.loads(saved.read_text()) == {"rack": "r2"}
    assert run.returncode == 1 and str(saved) in run.stderr

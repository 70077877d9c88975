"""`python -m agents.training.worker RANK`: a further rank of a run, started by rank 0."""

import json
import os
import shutil
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from agents.support.importing import import_class
from agents.training.folder import RunFolder
from agents.training.loop import run_rank
from agents.training.ranks import FAILURE_KEY, RankLost, Ranks, joined, open_store


def main() -> None:
    rank, job = int(sys.argv[1]), json.load(sys.stdin)
    threading.Thread(target=_die_with_parent, args=[job], daemon=True).start()
    method = import_class(*job["method"])
    config = method.config_class.of(job["config"])
    store = open_store(job["store"])
    store.set(str(rank), "ready")
    with joined(Ranks(rank, config.processes), store) as ranks:
        try:
            run_rank(method, config, RunFolder(job["folder"]), job["resuming"], ranks)
        except RankLost:
            _die_with_parent(job)
        except (ValueError, OSError) as error:
            store.set(FAILURE_KEY, str(error))  # for rank 0 to report


def _die_with_parent(job: dict[str, Any]) -> None:
    """Looks again and again: on Windows, a thread that waits on a pipe can hang later imports."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(job["parent"])
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    shutil.rmtree(job["store"], ignore_errors=True)
    os._exit(1)


if __name__ == "__main__":
    main()

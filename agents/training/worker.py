"""`python -m agents.training.worker RANK`: a further rank of a run, started by rank 0."""

import json
import os
import shutil
import sys
import threading

from agents.importing import import_class
from agents.training.folder import RunFolder
from agents.training.loop import run_rank
from agents.training.machine import uses_gpu
from agents.training.ranks import FAILURE_KEY, RankLost, Ranks, device_for, joined, open_store


def main() -> None:
    rank, job = int(sys.argv[1]), json.loads(sys.stdin.readline())
    threading.Thread(target=_die_with_parent, args=[job["store"]], daemon=True).start()
    method = import_class(*job["method"])
    config = method.config_class.of(job["config"])
    store = open_store(job["store"])
    store.set(str(rank), "ready")
    with joined(Ranks(rank, config.processes, device_for(uses_gpu(config), rank)), store) as ranks:
        try:
            run_rank(method, config, RunFolder(job["folder"]), job["resuming"], ranks)
        except RankLost:
            _die_with_parent(job["store"])
        except (ValueError, OSError) as error:
            store.set(FAILURE_KEY, str(error))  # for rank 0 to report


def _die_with_parent(store_folder: str) -> None:
    os.read(sys.stdin.fileno(), 1)
    shutil.rmtree(store_folder, ignore_errors=True)
    os._exit(1)


if __name__ == "__main__":
    main()

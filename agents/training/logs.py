"""What a run shows as it goes: TensorBoard scalars and a progress bar."""

import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter
from tqdm import tqdm


class Log:
    """Writes events itself: SummaryWriter's thread would meet a full disk with a traceback."""

    def __init__(self, folder: Path | None, steps: int) -> None:
        """With no folder, the log is silent."""
        self._path = folder and folder / f"events.out.tfevents.{time.time_ns()}"
        self._write(file_version="brain.Event:2")
        # Has TensorBoard drop what a killed run logged after its last checkpoint.
        self._write(step=steps + 1, session_log=SessionLog(status=SessionLog.START))
        self._bar = tqdm(
            total=1.0,
            disable=folder is None,
            bar_format="{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=1 if sys.stderr.isatty() else 30,
            maxinterval=60,
            miniters=0,
            dynamic_ncols=True,
        )

    def scalars(self, steps: int, values: Mapping[str, float]) -> None:
        entries = [Summary.Value(tag=tag, simple_value=value) for tag, value in values.items()]
        self._write(step=steps, summary=Summary(value=entries))

    def show(self, progress: float, status: str) -> None:
        self._bar.set_postfix_str(status, refresh=False)
        self._bar.update(progress - self._bar.n)

    def say(self, line: str) -> None:
        self._bar.write(line)
        sys.stdout.flush()

    def close(self) -> None:
        self._bar.close()

    def _write(self, **fields: Any) -> None:
        if self._path is None:
            return
        try:
            with self._path.open("ab") as file:
                RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._path)) from None

"""What a run shows as it goes: TensorBoard scalars, a progress bar, and where the time goes."""

import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

PARTS = ("environment", "opponents", "features", "inference", "update", "waiting", "evaluation")


class Log(ExitStack):
    """With no folder it is silent, as on every rank but the first."""

    def __init__(self, folder: Path | None, steps: int) -> None:
        super().__init__()
        # On a full disk the writer raises in our thread, so its own need not print a traceback.
        self.callback(setattr, threading, "excepthook", hook := threading.excepthook)
        threading.excepthook = lambda fault: issubclass(fault.exc_type, OSError) or hook(fault)
        # TensorBoard drops what a killed run logged after its last checkpoint.
        self._writer = None
        if folder:
            self._writer = SummaryWriter(str(folder), purge_step=steps + 1, flush_secs=10)
            self.callback(self._writer.close)
        self._bar = tqdm(
            total=1.0,
            disable=folder is None,
            bar_format="{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=1 if sys.stderr.isatty() else 30,
            maxinterval=60,
            miniters=0,
            dynamic_ncols=True,
        )
        self.callback(self._bar.close)

    def scalars(self, steps: int, values: Mapping[str, float]) -> None:
        if self._writer:
            for tag, value in values.items():
                self._writer.add_scalar(tag, value, steps)

    def show(self, progress: float, status: str) -> None:
        self._bar.set_postfix_str(status, refresh=False)
        self._bar.update(progress - self._bar.n)

    def say(self, line: str) -> None:
        self._bar.write(line)
        sys.stdout.flush()


class Stopwatch:
    """Wall time since the run began, and the seconds of it spent in each of `PARTS`."""

    def __init__(self) -> None:
        self.start(0.0, {})

    def start(self, seconds: float, spent: Mapping[str, float]) -> None:
        self._origin = time.perf_counter() - seconds
        self.spent = dict.fromkeys(PARTS, 0.0) | dict(spent)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._origin

    @contextmanager
    def timing(self, part: str) -> Iterator[None]:
        """Parts that are timed within the block do not count towards this one."""
        untimed = self.seconds - sum(self.spent.values())
        yield
        self.spent[part] += self.seconds - sum(self.spent.values()) - untimed

    def shares(self) -> dict[str, float]:
        """Each part's share of the time so far. `other` is logging and saving."""
        seconds = self.seconds
        shares = {part: spent / seconds for part, spent in self.spent.items()}
        return shares | {"other": 1 - sum(shares.values())}

"""Ends a benchmark whose query does not return, and keeps the position that it hung on."""

import json
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Watchdog:
    """Compiled code cannot be interrupted, but it releases the GIL, so a thread can watch it."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._watched: tuple[float, dict[str, Any]] | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def watching(self, position: dict[str, Any]) -> Iterator[None]:
        self._watched = time.monotonic() + self._seconds, position
        try:
            yield
        finally:
            self._watched = None

    def _watch(self) -> None:
        while (watched := self._watched) is None or time.monotonic() < watched[0]:
            time.sleep(self._seconds / 10)
        with tempfile.NamedTemporaryFile("w", prefix="hung-", suffix=".json", delete=False) as file:
            json.dump(watched[1], file)
        print(f"No answer in {self._seconds} s. The position is in {file.name}", file=sys.stderr)
        os._exit(1)

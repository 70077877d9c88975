"""Reading a line from the keyboard, with editing and a time limit where the system has them."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def read_line(prompt: str, seconds: float | None = None, draft: str = "") -> str:
    """One line, with `draft` already typed in. Raises TimeoutError after `seconds`."""
    with suppress(ImportError):
        import readline  # importing it is also what gives `input` its history and arrow keys

        readline.set_startup_hook(lambda: readline.insert_text(draft))
    with _time_limit(seconds):
        return input(prompt).strip()


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    """Without alarms the prompt waits, and the game penalises the late move when it comes."""
    has_alarms = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
    if seconds is None or not has_alarms:
        yield
        return

    def ring(*_: object) -> None:
        raise TimeoutError

    handler = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, min(seconds + 0.01, 1e8))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)

"""Reading a line from the keyboard, with editing and a time limit where the system has them."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def read_line(prompt: str, seconds: float | None = None, draft: str = "") -> str:
    """One line, begun with `draft`. Raises TimeoutError after `seconds`."""
    with _time_limit(seconds), _drafted(draft):
        return input(prompt).strip()


@contextmanager
def _drafted(text: str) -> Iterator[None]:
    try:
        import readline  # importing it is also what gives `input` its history and arrow keys
    except ImportError:
        yield
        return
    readline.set_startup_hook(lambda: readline.insert_text(text))
    try:
        yield
    finally:
        readline.set_startup_hook()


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

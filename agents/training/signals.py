"""Ctrl-C and SIGTERM: the first asks a run to save and stop, and a later one insists."""

import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_STOPS = (signal.SIGINT, signal.SIGTERM)
_INSISTING_SECONDS = 2  # wrappers may pass one signal on twice; a later one is the user's own
_GRACE_SECONDS = 3  # for a KeyboardInterrupt to arrive, which spares a notebook's kernel


@contextmanager
def catching_signals() -> Iterator[list[int]]:
    """Note the signals in a list, for the loop to act on between two updates."""
    caught, first_at = [0], float("inf")

    def note(number: int, frame: object) -> None:
        nonlocal first_at
        if number == signal.SIGINT and time.monotonic() - first_at > _INSISTING_SECONDS:
            raise KeyboardInterrupt
        first_at = min(first_at, time.monotonic())
        caught.append(number)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in _STOPS:
                stack.callback(signal.signal, number, signal.signal(number, note))
            stack.enter_context(_leaving_on_insistence())
        yield caught


@contextmanager
def _leaving_on_insistence() -> Iterator[None]:
    """Python runs no handler while it waits in compiled code, as for a process that hangs.

    It does write each signal to a socket at once, so a thread can keep watch there.
    """
    reader, writer = socket.socketpair()
    over = threading.Event()

    def watch() -> None:
        first_at = float("inf")
        with reader:
            while heard := reader.recv(1):
                if (number := ord(heard)) not in _STOPS:
                    continue
                first_at = min(first_at, time.monotonic())
                insists = time.monotonic() - first_at > _INSISTING_SECONDS
                if insists and not over.wait(_GRACE_SECONDS * (number == signal.SIGINT)):
                    os._exit(128 + number)  # files are whole, and workers follow their parent

    with writer:
        writer.setblocking(False)
        before = signal.set_wakeup_fd(writer.fileno())
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            over.set()
            signal.set_wakeup_fd(before)

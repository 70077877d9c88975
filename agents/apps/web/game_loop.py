"""The only thread that touches the game. Requests queue their work for it."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, TypeVar

from agents.apps.web.commands import Command
from agents.apps.web.state import Json, state_of
from agents.apps.web.visit import WebVisit

_T = TypeVar("_T")


class GameLoop:
    """Runs a `WebVisit` and publishes its state, so the page loads even while an agent thinks.

    It waits `pause` seconds before each rival's turn, so that the person can follow.
    """

    def __init__(self, visit: WebVisit, pause: float = 0.6) -> None:
        self._visit = visit
        self._longest_pause = pause
        self._jobs: SimpleQueue[tuple[Callable[[WebVisit], Any], Future[Any]] | None] = (
            SimpleQueue()
        )
        self._published = state_of(visit) | {"version": visit.moment}

    @property
    def _pause(self) -> float:
        seconds = self._visit.setup.rules.turn_seconds
        return min(self._longest_pause, seconds / 10)  # it is on the rival's clock

    def run(self) -> None:
        """Until `stop` is called."""
        due = monotonic() + self._pause
        while True:
            if monotonic() >= due:
                if self._visit.tick():
                    self._publish()
                due = monotonic() + self._pause
            try:
                job = self._jobs.get(timeout=max(due - monotonic(), 0))
            except Empty:
                continue
            if job is None:
                return
            (work, future), moment = job, self._visit.moment
            try:
                future.set_result(work(self._visit))
            except Exception as error:
                future.set_exception(error)
            if self._visit.moment != moment:  # only the person's move restarts the pause
                due = monotonic() + self._pause

    def stop(self) -> None:
        self._jobs.put(None)

    def call(self, work: Callable[[WebVisit], _T]) -> _T:
        """Called from another thread: run `work` in this loop, and wait for the result."""
        future: Future[_T] = Future()
        self._jobs.put((work, future))
        return future.result()

    def state(self) -> Json:
        """The latest state. Its `version` rises with each change."""
        return self._published | {"seconds": self._visit.seconds_left}

    def execute(self, command: Command) -> Json:
        """The state after a command, with the `refusal` if it was not carried out."""

        def work(visit: WebVisit) -> Json:
            try:
                visit.execute(command)
            except ValueError as refusal:
                return self.state() | {"refusal": str(refusal)}
            self._publish()
            return self.state()

        return self.call(work)

    def _publish(self) -> None:
        self._published = state_of(self._visit) | {"version": self._published["version"] + 1}

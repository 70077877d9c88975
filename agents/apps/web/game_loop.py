"""The only thread that touches the game. Requests queue their work for it."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, TypeVar

from agents.apps.web.state import Json, state_of
from agents.apps.web.web_game import Command, WebGame

_T = TypeVar("_T")


class GameLoop:
    """Runs a `WebGame` and publishes its state, so the page loads even while an agent thinks.

    It waits `pause` seconds before each rival's turn, so that the person can follow.
    """

    def __init__(self, web: WebGame, pause: float = 0.6) -> None:
        self._web = web
        self._pause = min(pause, web.runner.match.rules.turn_seconds / 10)  # it is on the clock
        self._jobs: SimpleQueue[tuple[Callable[[WebGame], Any], Future[Any]] | None] = SimpleQueue()
        self._published = state_of(web) | {"version": web.moment}

    def run(self) -> None:
        """Until `stop` is called."""
        due = monotonic() + self._pause
        while True:
            if monotonic() >= due:
                if self._web.tick():
                    self._publish()
                due = monotonic() + self._pause
            try:
                job = self._jobs.get(timeout=max(due - monotonic(), 0))
            except Empty:
                continue
            if job is None:
                return
            (work, future), moment = job, self._web.moment
            try:
                future.set_result(work(self._web))
            except Exception as error:
                future.set_exception(error)
            if self._web.moment != moment:  # only the person's move restarts the pause
                due = monotonic() + self._pause

    def stop(self) -> None:
        self._jobs.put(None)

    def call(self, work: Callable[[WebGame], _T]) -> _T:
        """Called from another thread: run `work` in this loop, and wait for the result."""
        future: Future[_T] = Future()
        self._jobs.put((work, future))
        return future.result()

    def state(self) -> Json:
        """The latest state. Its `version` rises with each change."""
        seconds = self._web.runner.game.seconds_left if self._published["game"] else None
        return self._published | {"seconds": seconds}

    def execute(self, command: Command) -> Json:
        """The state after a command, with the `refusal` if it was not carried out."""

        def work(web: WebGame) -> Json:
            try:
                web.execute(command)
            except ValueError as refusal:
                return self.state() | {"refusal": str(refusal)}
            self._publish()
            return self.state()

        return self.call(work)

    def _publish(self) -> None:
        self._published = state_of(self._web) | {"version": self._published["version"] + 1}

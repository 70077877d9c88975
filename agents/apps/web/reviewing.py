"""A review that is made a little at a time, so that its page can show how far it has come."""

import time
from functools import cached_property

import rummikub_env as rk
from agents.apps.person.human import SEAT
from agents.arena.reviews import GameReview
from agents.loading import load
from agents.pretrained import PRETRAINED
from agents.search.review import Reviewer, Verdict, decisions_in

_SECONDS_AT_ONCE = 1.0  # The next game waits meanwhile.


class Reviewing:
    def __init__(self, record: rk.Record) -> None:
        self._record = record
        self.decisions = [*decisions_in(record)]
        self.verdicts: list[Verdict] = []

    @cached_property
    def _reviewer(self) -> Reviewer:
        return Reviewer(load(PRETRAINED, self._record.rules), self._record.rules)

    def advance(self) -> rk.Replay | None:
        """Judge some more decisions. Returns the marked replay once none is left."""
        until = time.monotonic() + _SECONDS_AT_ONCE
        for decision in self.decisions[len(self.verdicts) :]:
            self.verdicts.append(self._reviewer(decision))
            if time.monotonic() > until:
                return None
        return GameReview(self._record, self._reviewer, self.verdicts).replay(SEAT)

"""Small agents, and a person's game at a given position, served on a free port."""

import socket
import threading
from contextlib import ExitStack, contextmanager

import numpy as np

import agents
import rummikub_env as rk
from agents.apps.person.runner import MatchRunner
from agents.apps.person.setup import Setup
from agents.apps.web.game_loop import GameLoop
from agents.apps.web.server import serving
from agents.apps.web.visit import WebVisit
from agents.apps.web.web_game import WebGame

SMALL = {"numbers": 7, "rack_size": 6, "opening_points": 9}


class Even(agents.Policy):
    """Gives each legal action the same probability, and takes the first."""

    def act(self, observations, masks):
        return masks.argmax(axis=1)

    def explain(self, observations, masks):
        return masks / masks.sum(axis=1, keepdims=True), np.full(len(masks), 0.25)


class Drawer(agents.Agent):
    """Never plays, under rules without discards."""

    def __init__(self, rules, seed, name="drawer"):
        super().__init__(rules, seed)
        self.name = name

    def act(self, observations, masks):
        return np.full(len(masks), rk.Action.DRAW)


class Broken(agents.Agent):
    def act(self, observations, masks):
        raise RuntimeError("out of ideas")


DRAWER, EVEN, BROKEN = "web_kit:Drawer", "web_kit:Even", "web_kit:Broken"


class Staged(rk.Match):
    """A match whose games begin at `position`."""

    position = None

    def _deal(self, index):
        return rk.Game(self.rules, seed=self.seed, position=self.position, clock=self._clock)


def web_game(rules="sabra", position=None, rivals=(DRAWER,), seed=0, games=1, clock=None, **more):
    match = (Staged if position else rk.Match)(rules, games=games, seed=seed, clock=clock)
    match.position = position and {"opened": True, **position}
    return WebGame(MatchRunner(match, rivals, **more), has_clock=clock is not None)


def visit_of(web):
    """A visit that has this match under way. A visit is returned as it is."""
    if isinstance(web, WebVisit):
        return web
    if not hasattr(web, "visit"):
        web.visit = WebVisit(Setup(web.runner.match.rules), ExitStack())
        web.visit.matches.append(web)
    return web.visit


@contextmanager
def running(web):
    loop = GameLoop(visit_of(web), pause=0.02)
    thread = threading.Thread(target=loop.run, daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.stop()
        thread.join()


@contextmanager
def served(web):
    with (
        running(web) as loop,
        socket.create_server(("127.0.0.1", 0)) as listener,
        serving(loop, listener) as address,
    ):
        yield address


def id_of(web, name):
    """Of the first such tile: the rack's before the table's."""
    return [*map(str, web.draft.tiles)].index(name)


def rows_of(web):
    return [str(row.meld or web.draft.tiles_of(row.ids)) for row in web.draft.rows]

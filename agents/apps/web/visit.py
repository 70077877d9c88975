"""A person's visit to the page: the start page, and one match after another."""

import time
from contextlib import ExitStack
from dataclasses import replace

import rummikub_env as rk
from agents.apps.person.runner import hashed_seed
from agents.apps.person.setup import Setup
from agents.apps.web.commands import Command
from agents.apps.web.menu import StartMenu
from agents.apps.web.web_game import WebGame


class WebVisit:
    """Starts matches, and hands every other command to the latest. Closing `saving` ends them.

    Attributes:
        setup: That of the latest match, or until there is one, the command line's.
        moment: Counts the person's moves. Commands carry it, so one sent twice moves only once.
    """

    def __init__(self, setup: Setup, saving: ExitStack) -> None:
        self.setup, self.menu = setup, StartMenu(setup)
        self.matches: list[WebGame] = []
        self._saving = saving
        self._first_moment = time.time_ns() // 1_000_000  # above any value of an earlier run
        self._first_seed = setup.seed
        if setup.opponents:
            self._start(setup)

    @property
    def web(self) -> WebGame | None:
        """The latest match."""
        return self.matches[-1] if self.matches else None

    @property
    def moment(self) -> int:
        return self._first_moment + sum(1 + web.moves for web in self.matches)

    @property
    def games(self) -> list[tuple[WebGame, rk.Game]]:
        """Every game dealt so far, with its match."""
        return [(web, game) for web in self.matches for game in web.runner.match.games]

    @property
    def seconds_left(self) -> float | None:
        web = self.web
        return web.runner.game.seconds_left if web and web.in_progress else None

    def execute(self, command: Command) -> None:
        """Raises a ValueError with a message for the person if the command is refused."""
        web = self.web
        if command.moment != self.moment:
            raise ValueError((web and web.penalty) or "the game has moved on, so nothing was done")
        if command.do == "start" and command.choices:
            self._start(self.menu.setup(command.choices))
        elif not web:
            raise ValueError("no match has been started")
        elif command.do == "rematch" and web.is_over:
            self._start(self.setup)
        else:
            web.execute(command)

    def tick(self) -> bool:
        """Let the match go on without the person. Returns whether it did."""
        if not (self.web and self.web.tick()):
            return False
        for earlier in self.matches[:-1]:
            if earlier.runner.unsaved:
                earlier.runner.save()
        return True

    def record(self, number: int) -> rk.Record | None:
        """The record of a game, counting from 1. None while it is played: it shows every tile."""
        games = self.games
        if not 1 <= number <= len(games) - bool(self.web and self.web.in_progress):
            return None
        web, game = games[number - 1]
        return game.record(web.runner.match.names)

    def _start(self, setup: Setup) -> None:
        if self.matches:  # the command line's --seed and --deal would repeat the same deals
            seed = hashed_seed(self._first_seed, "match", len(self.matches))
            setup = replace(setup, seed=None if self._first_seed is None else seed, deal=None)
        try:
            runner = self._saving.enter_context(setup.started(earlier=len(self.games)))
        except OSError as error:
            raise ValueError(f"the match could not start: {error}") from error
        self.matches.append(WebGame(runner, setup.clock))
        self.setup = setup

"""A person's match: the deals, the rivals' turns, and saving."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

import rummikub_env as rk
from agents.apps.person.hand import SEAT
from agents.arena.failures import save_failure
from agents.base import act_explained
from agents.loading import load


class Sitting:
    """A match in which a person has seat 0.

    Args:
        opponents: One agent for all the other seats, or one for each.
        files: Where to save each game, if anywhere.
    """

    game: rk.Game
    """The game that was dealt last."""

    def __init__(
        self,
        match: rk.Match,
        opponents: Sequence[str],
        penalties: bool = False,
        files: Sequence[Path] = (),
    ) -> None:
        rules = match.rules
        if len(opponents) not in (1, rules.players - 1):
            raise ValueError(
                f"{len(opponents)} opponents make {len(opponents) + 1} players, not {rules.players}"
            )
        self.match, self.opponents, self.penalties, self._files = match, opponents, penalties, files
        rivals = {
            seat: load(opponents[(seat - 1) % len(opponents)], rules, match.seed + seat)
            for seat in range(1, rules.players)
        }
        match.names = ("human", *_numbered([rival.name for rival in rivals.values()]))
        self._seating = rk.Seating(rivals, [range(rules.players)])

    def deal(self) -> rk.Game:
        """Begin the match's next game."""
        self.game = next(iter(self.match))
        self._seating.start([0])
        return self.game

    def rival_turn(self) -> rk.Turn:
        """Let the rival who is to move play a whole turn. If it fails, the game so far is kept."""
        game, turns = self.game, len(self.game.history)
        assert game.player != SEAT
        try:
            while len(game.history) == turns:
                agent_move(game, self._seating)
        except rk.AgentError as error:
            error.record = game.record(self.match.names)
            raise rk.AgentError(f"{error}{save_failure(error)}") from error
        return game.history[-1]

    def save(self) -> Path | None:
        """Write the game so far to its file, if it has one."""
        if not self._files:
            return None
        file = self._files[len(self.match.games) - 1]
        self.game.record(self.match.names).save(file)
        return file


def ask(game: rk.Game, seating: rk.Seating) -> int:
    """The action that the agent in the mover's seat chooses."""
    seen = game.observe()[None], game.action_mask()[None]
    return int(seating.act(np.array([game.player]), *seen)[0])


def agent_move(game: rk.Game, seating: rk.Seating) -> None:
    act_explained(game, seating.agents[game.player], ask(game, seating))


def _numbered(names: Sequence[str]) -> list[str]:
    """Tells like-named opponents apart by their seats."""
    return [
        f"{name} {seat}" if names.count(name) > 1 else name for seat, name in enumerate(names, 1)
    ]

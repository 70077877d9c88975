"""Runs a person's match: it deals, plays the rivals' turns and saves the games."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import rummikub_env as rk
from agents.arena.export import save_failure
from agents.base import act_explained
from agents.loading import load


class MatchRunner:
    """A match in which a person has seat 0. Each game is saved in one of the new `files`."""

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
        self.unsaved: dict[int, str] = {}  # by a game's index, why it could not be written
        self._created: set[Path] = set()
        rivals = {
            seat: load(opponents[(seat - 1) % len(opponents)], rules, hashed_seed(match.seed, seat))
            for seat in range(1, rules.players)
        }
        names = [rival.name for rival in rivals.values()]
        labels = [f"{n} {seat}" if names.count(n) > 1 else n for seat, n in enumerate(names, 1)]
        match.names = ("human", *labels)
        self._seating = rk.Seating(rivals, [range(rules.players)])

    @property
    def game(self) -> rk.Game:
        """The game that was dealt last."""
        return self.match.games[-1]

    def deal(self) -> rk.Game:
        self._seating.start([0])
        game = next(iter(self.match))
        self.save()
        return game

    def rival_turn(self) -> rk.Turn:
        """Let the rival who is to move play a whole turn. If it fails, the game so far is kept."""
        game, turns = self.game, len(self.game.history)
        try:
            while len(game.history) == turns:
                rival = self._seating.agents[game.player]
                act_explained(game, rival, self._seating.action_in(game))
        except rk.AgentError as error:
            error.record = game.record(self.match.names)
            raise save_failure(error) from error
        return game.history[-1]

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Reserve the first file now, so that no other match takes it, and save on the way out."""
        for file in self._files[:1]:
            self._create(file)
        try:
            yield
        finally:
            self.save()
            if self._created and not self.match.games:
                self._files[0].unlink(missing_ok=True)
            for index, (file, game) in enumerate(zip(self._files, self.match.games, strict=False)):
                if index in self.unsaved:
                    file = Path(tempfile.mkdtemp(prefix="rummikub-"), file.name)
                    game.record(self.match.names).save(file)
                    print(f"{self.unsaved[index]} A copy is in {file}")
                else:
                    print(f"Saved. To watch it: rummikub replay {file}")
        if self.unsaved:
            raise ValueError("--save could not write every game")

    def save(self) -> None:
        """Write the game so far, and try again with each earlier one that could not be written."""
        games = self.match.games
        for index in {*self.unsaved, len(games) - 1} if self._files and games else ():
            try:
                self._create(self._files[index])
                games[index].record(self.match.names).save(self._files[index])
                self.unsaved.pop(index, None)
            except OSError as error:
                self.unsaved[index] = f"Game {index + 1} is not saved: {error}."

    def _create(self, file: Path) -> None:
        if file not in self._created:
            file.resolve().touch(exist_ok=False)  # fails if another match has written it
            self._created.add(file)


def hashed_seed(*parts: object) -> int:
    """A seed that these values decide, and from which an agent cannot work them out."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:4])

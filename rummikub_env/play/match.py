"""A match: several games, won by the highest total."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from rummikub_env.play.clock import Clock
from rummikub_env.play.game import Game
from rummikub_env.rulebook.rules import Rules
from rummikub_env.support.checks import printable, seat_names, whole_number
from rummikub_env.support.seeds import DRAWN_BITS, SEED_BITS, checked_seed, seed_or_fresh


class Match:
    """Deals one `Game` after another, and keeps the score. `print(match)` is the score sheet.

    There are `games` games, by default one for each player. `seed` decides every deal, except that
    `first_deal` can give the first game's own seed.
    """

    def __init__(
        self,
        rules: Rules | str = "sabra",
        players: int | None = None,
        games: int | None = None,
        seed: int | None = 0,
        names: Sequence[str] = (),
        clock: Clock | None = None,
        *,
        first_deal: int | None = None,
    ) -> None:
        self.rules = Rules.of(rules, players=players)
        seats = self.rules.players
        self.length = seats if games is None else whole_number("games", games, 1, 1_000_000)
        self.seed = seed_or_fresh(seed)
        self.names = seat_names(names, seats) or tuple(f"player_{seat}" for seat in range(seats))
        self._clock = clock
        self._first_deal = None if first_deal is None else checked_seed(first_deal)
        self._games: list[Game] = []

    def __iter__(self) -> Iterator[Game]:
        """The games still to play, beginning with one that was left unfinished."""
        while not self.over:
            if not self._games or self._games[-1].over:
                self._games.append(self._deal(len(self._games)))
            yield self._games[-1]
            if not self._games[-1].over:
                raise ValueError(f"game {len(self._games)} must be over before the next is dealt")

    def _deal(self, index: int) -> Game:
        if index == 0 and self._first_deal is not None:
            return Game(self.rules, seed=self._first_deal, clock=self._clock)
        (bits,) = np.random.SeedSequence(self.seed, spawn_key=[index]).generate_state(1, np.uint64)
        return Game(self.rules, seed=int(bits) >> SEED_BITS - DRAWN_BITS, clock=self._clock)

    @property
    def games(self) -> tuple[Game, ...]:
        """The games dealt so far."""
        return tuple(self._games)

    @property
    def scores(self) -> tuple[tuple[float, ...], ...]:
        """A row for each finished game, by seat."""
        return tuple(game.scores for game in self._games if game.over)

    @property
    def totals(self) -> tuple[float, ...]:
        rows = self.scores
        return tuple(math.fsum(row[seat] for row in rows) for seat in range(self.rules.players))

    @property
    def over(self) -> bool:
        return len(self._games) == self.length and self._games[-1].over

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats with the highest total, once the match is over."""
        if not self.over:
            return ()
        # Shared wins make halves and thirds, so totals are compared in whole sixths.
        sixths = [round(6 * total) for total in self.totals]
        return tuple(seat for seat, total in enumerate(sixths) if total == max(sixths))

    def __repr__(self) -> str:
        totals = printable(", ".join(map("{} {}".format, self.names, map(_signed, self.totals))))
        return f"<Match {self.rules.name}, {len(self.scores)} of {self.length} games: {totals}>"

    def __str__(self) -> str:
        rows = [["Game", *map(printable, self.names)]]
        rows += [[str(n), *map(_signed, row)] for n, row in enumerate(self.scores, start=1)]
        rows.append(["Total", *map(_signed, self.totals)])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
        rule = "-" * len(lines[0])
        return "\n".join([lines[0], rule, *lines[1:-1], rule, lines[-1]])


def _signed(score: float) -> str:
    return f"{score:+.2f}".rstrip("0").rstrip(".") if round(score, 2) else "0"

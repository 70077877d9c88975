"""A recorded game as a page to step through."""

import os
from collections.abc import Sequence
from html import escape

from rummikub_env.play.game import Game, Record
from rummikub_env.play.history import Move
from rummikub_env.render.page import Frame, to_page
from rummikub_env.render.scene import seat_labels
from rummikub_env.support.checks import whole_number
from rummikub_env.support.files import write_whole

MAX_MOVES = 10_000


class Replay:
    """One self-contained HTML page of a game. In a notebook it shows itself.

    Args:
        record: A `Record`, or a `Game` as far as it has gone.
        seat: The view that the page opens on; None for all racks. The page holds every view.
    """

    def __init__(self, record: Record | Game, seat: int | None = None) -> None:
        if isinstance(record, Game):
            record = record.record()
        if not isinstance(record, Record):
            raise ValueError(
                f"a replay needs a Record or a Game, not a {type(record).__name__}; "
                "Record.load reads a file"
            )
        if len(record.moves) > MAX_MOVES:
            raise ValueError(f"a page holds {MAX_MOVES:,} moves at most, not {len(record.moves):,}")
        if seat is not None:
            seat = whole_number("seat", seat, 0, record.rules.players - 1)
        names = seat_labels(record.names, record.rules.players)
        frames = [_frame(game, move, names) for game, move in record.walk()]
        start = f"deal {record.seed}" if record.position is None else "from a given position"
        self.html = to_page(frames, names, seat, start)
        self._summary = f"{record.rules.name}, {' v '.join(names)}, moves: {len(record.moves)}"

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(path, self.html)

    def __repr__(self) -> str:
        return f"<Replay {self._summary}; .save(path) writes the page>"

    def _repr_html_(self) -> str:
        # An iframe keeps the page's keys, styles and script apart from the notebook's.
        return (
            f'<iframe srcdoc="{escape(self.html)}" sandbox="allow-scripts" title="Rummikub replay" '
            'style="width: 100%; height: 660px; border: 0"></iframe>'
        )


def _frame(game: Game, move: Move | None, names: Sequence[str]) -> Frame:
    news = game.history[-1].describe(names) if game.history else ""
    if move is None:
        scores = zip(names, game.scores, strict=True)
        sheet = "\n".join(f"{name} {round(score, 2):+g}" for name, score in scores)
        status = game.outcome(names) or "the record ends here"
        return Frame(game.position, news, sheet if game.over else "", status=status)
    return Frame(game.position, news, **move.describe(game.position))

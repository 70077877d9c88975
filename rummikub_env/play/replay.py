"""A recorded game as a page to step through."""

import math
import os
from collections.abc import Sequence
from html import escape

from rummikub_env.engine.actions import Action, action_name
from rummikub_env.play.game import Game, Record
from rummikub_env.play.history import Move
from rummikub_env.render.page import Frame, to_page
from rummikub_env.render.scene import seat_labels
from rummikub_env.support.checks import whole_number
from rummikub_env.support.files import write_whole

MAX_MOVES = 10_000
_OPTIONS_SHOWN = 12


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
        self.html = to_page(frames, names, seat)
        self._summary = f"{record.rules.name}, {' v '.join(names)}, moves: {len(record.moves)}"

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(path, self.html)

    def __repr__(self) -> str:
        return f"<Replay {self._summary}; .save(path) writes the page>"

    def _repr_html_(self) -> str:
        # A frame of its own keeps the page's keys, styles and script apart from the notebook's.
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
    # A network that has diverged is worth watching too, so its NaNs are left out, not refused.
    known = {action: p for action, p in (move.probabilities or {}).items() if math.isfinite(p)}
    ranked = sorted(known, key=known.__getitem__, reverse=True)
    options = [
        (_action_in_words(action, game), known[action])
        for rank, action in enumerate(ranked)
        if rank < _OPTIONS_SHOWN or action == move.action
    ]
    value = move.value if move.value is not None and math.isfinite(move.value) else None
    return Frame(game.position, news, _move_in_words(move, game), options, value)


def _move_in_words(move: Move, game: Game) -> str:
    if move.action is not None:
        return _action_in_words(move.action, game)
    return str(move.penalty) if move.penalty else "lay out the table"


def _action_in_words(action: int, game: Game) -> str:
    return "pass" if action == Action.DRAW and not game.position.pool else action_name(action)

"""A recorded game as one HTML page to step through, which needs nothing from outside."""

import gzip
import json
import os
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from string import Template
from typing import Any, Literal

from rummikub_env.play.game import Game, Record
from rummikub_env.render.browser import asset, pieces_data, shelf_data
from rummikub_env.render.places import grid_area
from rummikub_env.render.scene import Shelf, ShownMeld, seat_labels, shortened
from rummikub_env.render.viewer import Viewer
from rummikub_env.support.checks import whole_number
from rummikub_env.support.files import write_whole

MAX_MOVES = 10_000
_MODULES = ("board.js", "curve.js", "review.js", "page.js")


class Replay:
    """A game's page, which opens on `seat`'s view or on all racks. A notebook shows it.

    A review adds `mistakes`, which are lines of text by the index of a move, and `summaries`, a
    sentence for each seat. It gives the record's values in another `unit`.
    """

    def __init__(
        self,
        record: Record | Game,
        seat: int | None = None,
        *,
        mistakes: Mapping[int, Sequence[str]] | None = None,
        summaries: Sequence[str] = (),
        unit: Literal["value", "chance", "points"] = "value",
    ) -> None:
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
        labels = shortened(names)
        marked = sorted((mistakes or {}).items())
        review = {"mistakes": marked, "summaries": summaries, "unit": unit}
        game = json.dumps({"names": labels, **review, **_frames(record, labels)}, allow_nan=False)
        start = f"deal {record.seed}" if record.position is None else "from a given position"
        self._summary = f"{record.rules.name}, {' v '.join(names)}, moves: {len(record.moves)}"
        self.html = Template(asset("page.html")).substitute(
            title=escape(" v ".join(labels)),
            full_title=escape(" v ".join(names)),
            setting=f"{record.rules.describe(', ').lower()}; {start}",
            views="".join(
                f"<option{' selected' * (view == seat)}>{escape(name)}</option>"
                for view, name in [(None, "All racks"), *enumerate(labels)]
            ),
            last=len(record.moves),
            # Gzip keeps a notebook that stores the page small. Base64 cannot close a script tag.
            game=b64encode(gzip.compress(game.encode(), mtime=0)).decode(),
            style=asset("board.css") + asset("page.css"),
            # The modules are joined, since a single file has nothing to import from.
            script=re.sub(r"(?m)^import .*\n", "", "\n".join(map(asset, _MODULES))),
        )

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


def _frames(record: Record, names: Sequence[str]) -> dict[str, Any]:
    """What page.js draws: each position in every view, with the move that was made from it."""
    viewers = [Viewer(view, names) for view in (None, *range(len(names)))]
    # Most melds and shelves stay as they are from frame to frame, so each is stored once.
    melds: dict[tuple[ShownMeld, int], int] = {}
    shelves: dict[Shelf, int] = {}
    frames = []
    for game, move in record.walk():
        position = game.position
        status = "" if move else game.outcome(names) or "the record ends here"
        scenes = [viewer.scene(position, status) for viewer in viewers]
        table = sorted(zip(scenes[0].melds, viewers[0].places, strict=True), key=_reading_order)
        frames.append(
            {
                **(move.describe(position) if move else _scores(game, names)),
                "status": status,
                "news": game.history[-1].describe(names) if game.history else "",
                "turn": position.turns,
                "player": position.player,
                "picking": bool(position.picks and move),
                "title": scenes[0].title,
                "melds": [melds.setdefault(placed, len(melds)) for placed in table],
                "offers": [shelves.setdefault(offer, len(shelves)) for offer in scenes[0].offers],
                "views": [[shelves.setdefault(s, len(shelves)) for s in v.shelves] for v in scenes],
            }
        )
    return {
        "frames": frames,
        "melds": [{"pieces": pieces_data(m.pieces), "area": grid_area(m, n)} for m, n in melds],
        "shelves": [*map(shelf_data, shelves)],
        "tiles": asset("tiles.svg"),
    }


def _scores(game: Game, names: Sequence[str]) -> dict[str, Any]:
    """The last frame has these in place of a move."""
    lines = (f"{name} {round(score, 2):+g}" for name, score in zip(names, game.scores, strict=True))
    return {"move": "\n".join(lines) if game.over else "", "options": [], "value": None}


def _reading_order(placed: tuple[ShownMeld, int]) -> tuple[bool, int, int]:
    shown, place = placed
    return not shown.meld.is_run, place, shown.meld.faces[0]

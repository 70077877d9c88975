"""A game's frames as one HTML page that needs nothing from outside."""

import gzip
import json
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from string import Template
from typing import Any

from rummikub_env.render.browser import describe_rules, pieces_data, shelf_data, source, sprite
from rummikub_env.render.places import ROWS
from rummikub_env.render.scene import Piece, Shelf, ShownMeld, shortened
from rummikub_env.render.viewer import Viewer
from rummikub_env.rulebook.plain_position import PlainPosition
from rummikub_env.rulebook.tiles import NUMBERS


@dataclass(frozen=True)
class Frame:
    """A position, and the move that was made from it.

    Attributes:
        news: What everyone saw happen in the turn before.
        move: The move in words. Other seats' views leave it out, and `options` and `value` too.
            In the last frame it holds the scores, which every view shows.
        options: A policy's moves in words, with their probabilities.
        status: The game's result, once it has one.
    """

    position: PlainPosition
    news: str = ""
    move: str = ""
    options: Sequence[tuple[str, float]] = ()
    value: float | None = None
    status: str = ""


def to_page(frames: Sequence[Frame], names: Sequence[str], seat: int | None, start: str) -> str:
    """The page, opening on `seat`'s view. `start` says where the game began."""
    viewers = [Viewer(view, names) for view in (None, *range(len(names)))]
    # Most melds and shelves stay as they are from frame to frame, so each is stored once.
    melds: dict[tuple[ShownMeld, int], int] = {}
    shelves: dict[Shelf, int] = {}
    entries = []
    for frame in frames:
        scenes = [viewer.scene(frame.position, frame.status) for viewer in viewers]
        table = sorted(zip(scenes[0].melds, viewers[0].places, strict=True), key=_reading_order)
        entries.append(
            {
                **{key: value for key, value in vars(frame).items() if key != "position"},
                "turn": frame.position.turns,
                "player": frame.position.player,
                "picking": bool(frame.position.picks) and not frame.status,
                "title": scenes[0].title,
                "melds": [melds.setdefault(placed, len(melds)) for placed in table],
                "offers": [shelves.setdefault(offer, len(shelves)) for offer in scenes[0].offers],
                "views": [[shelves.setdefault(s, len(shelves)) for s in v.shelves] for v in scenes],
            }
        )

    pieces: list[Piece] = [piece for meld, _ in melds for piece in meld.pieces]
    pieces += [piece for shelf in shelves for piece in shelf.pieces]
    labels = [*map(shortened, names)]
    game = {
        "names": labels,
        "frames": entries,
        "melds": [_meld_data(*placed) for placed in melds],
        "shelves": [*map(shelf_data, shelves)],
        "tiles": sprite(pieces),
    }
    return Template(source("page.html")).substitute(
        title=escape(" v ".join(labels)),
        full_title=escape(" v ".join(names)),
        setting=f"{describe_rules(frames[0].position.rules)}; {start}",
        views="".join(
            f"<option{' selected' * (view == seat)}>{escape(name)}</option>"
            for view, name in [(None, "All racks"), *enumerate(labels)]
        ),
        last=len(frames) - 1,
        game=_pack(game),
        style=source("board.css") + source("page.css"),
        script=_joined("board.js", "curve.js", "page.js"),
    )


def _reading_order(placed: tuple[ShownMeld, int]) -> tuple[bool, int, int]:
    shown, place = placed
    return not shown.meld.is_run, place, shown.meld.faces[0]


def _meld_data(shown: ShownMeld, place: int) -> dict[str, Any]:
    """The meld and its CSS grid area. The columns are the 13 numbers, a gap, and the groups."""
    if shown.meld.is_run:
        row, column, span = place, shown.meld.faces[0].number, len(shown.meld)
    else:
        row, column, span = place % ROWS, NUMBERS + 2 + place // ROWS, 1
    area = f"{row + 1} / {column} / auto / span {span}"
    return {"pieces": pieces_data(shown.pieces), "area": area}


def _joined(*modules: str) -> str:
    """Modules as one script, since a single file has nothing to import from."""
    return re.sub(r"(?m)^import .*\n", "", "\n".join(map(source, modules)))


def _pack(game: dict[str, Any]) -> str:
    """Gzip keeps a notebook that stores the page small. Base64 cannot close a script tag."""
    return b64encode(gzip.compress(json.dumps(game, allow_nan=False).encode(), mtime=0)).decode()

"""A game's frames as one HTML page that needs nothing from outside."""

import gzip
import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from itertools import chain
from string import Template
from typing import Any

from rummikub_env.render import markup
from rummikub_env.render.shapes import Shape
from rummikub_env.render.stage import Stage
from rummikub_env.rulebook.plain_position import PlainPosition


@dataclass(frozen=True)
class Frame:
    """A position, and the move that was made from it.

    Attributes:
        news: What everyone saw happen in the turn before.
        move: The move in words. Like `options` and `value`, it is left
            out of the other seats' views. The last frame has the scores here, for all to see.
        options: A policy's moves in words, with their probabilities.
        status: The game's result, once it has one.
    """

    position: PlainPosition
    news: str = ""
    move: str = ""
    options: Sequence[tuple[str, float]] = ()
    value: float | None = None
    status: str = ""


def to_page(frames: Sequence[Frame], names: Sequence[str], seat: int | None) -> str:
    """The page, opening on `seat`'s view."""
    stages = [Stage(view, names) for view in (None, *range(len(names)))]
    layers: dict[tuple[Shape, ...], int] = {}
    height = 0
    entries = []
    for frame in frames:
        drawings = [stage.drawing(frame.position, frame.status) for stage in stages]
        height = max(height, drawings[0].height)
        views = [[layers.setdefault(part, len(layers)) for part in d.layers] for d in drawings]
        entries.append(_entry(frame, views))

    game = {"names": names, "layers": list(map(markup.markup, layers)), "frames": entries}
    board = markup.definitions(chain.from_iterable(layers)) + '<g id="scene"></g>'
    return Template(_asset("page.html")).substitute(
        title=escape(" v ".join(names)),
        views="".join(
            f"<option{' selected' * (view == seat)}>{escape(name)}</option>"
            for view, name in [(None, "All racks"), *enumerate(names)]
        ),
        last=len(frames) - 1,
        game=_pack(game | {"board": markup.document(height, board)}),
        style=_asset("page.css"),
        script=_asset("page.js"),
    )


def _entry(frame: Frame, views: list[list[int]]) -> dict[str, Any]:
    return {
        "views": views,
        "turn": frame.position.turns,
        "player": frame.position.player,
        "news": frame.news,
        "move": frame.move,
        "options": [(move, round(probability, 4)) for move, probability in frame.options],
        "value": frame.value,
        "status": frame.status,
    }


def _pack(game: dict[str, Any]) -> str:
    """Compressed, since notebooks store the page; and in base 64, which cannot end a script."""
    return b64encode(gzip.compress(json.dumps(game, allow_nan=False).encode(), mtime=0)).decode()


def _asset(name: str) -> str:
    return files("rummikub_env.render").joinpath(name).read_text(encoding="utf-8")

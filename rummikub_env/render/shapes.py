"""The few shapes that pictures are made of, and a tile drawn with them."""

import math
from functools import cache
from typing import NamedTuple

from rummikub_env.render.scene import Mark, Piece

TILE_WIDTH, TILE_HEIGHT = 28, 36

# Far apart in lightness too, and each has a symbol of its own: colour is never the only cue.
_INKS = ("#16161a", "#c4161c", "#0a62c9", "#d97400")
_JOKER_INK = "#7b2d8e"
_IVORY, _EDGE, _BACK = "#fbf6e7", "#b9ac88", "#ddd2b2"
_PAPERS = {Mark.NONE: _IVORY, Mark.NEW: "#fff3a6", Mark.MOVED: "#d9f4ff", Mark.PICKED: "#fff3a6"}
_RIMS = {Mark.NEW: "#ffd400", Mark.MOVED: "#5fd0ff", Mark.PICKED: "#ff7ad9"}

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str
    radius: float = 0


class Polygon(NamedTuple):
    points: tuple[Point, ...]
    fill: str


class Label(NamedTuple):
    """Text whose baseline starts at (x, y), or is centred there."""

    x: float
    y: float
    text: str
    size: int
    fill: str
    centred: bool = False
    bold: bool = False


class Stamp(NamedTuple):
    """A tile with its top left corner at (x, y). Renderers draw each kind once and copy it."""

    x: int
    y: int
    piece: Piece


Figure = Box | Polygon | Label
Shape = Figure | Stamp


@cache
def tile_figures(piece: Piece) -> tuple[Figure, ...]:
    """A tile within (0, 0) to (TILE_WIDTH, TILE_HEIGHT)."""
    if piece.tile is None:
        return (*_body(_BACK, _EDGE, 1), _disc(14, 17, 6, _EDGE), _disc(14, 17, 4.5, _BACK))
    paper = _PAPERS[piece.mark]
    figures = _body(paper, _RIMS.get(piece.mark, _EDGE), 1 if piece.mark is Mark.NONE else 2)
    if not piece.tile.is_joker:
        ink = _INKS[piece.tile.colour]
        figures.append(Label(14, 19, str(piece.tile.number), 17, ink, centred=True, bold=True))
        figures.append(_symbol(piece.tile.colour, 14, 27, 4))
    elif piece.face is None:
        figures += _joker_face(17, paper)
    else:
        ink = _INKS[piece.face.colour]
        figures += _joker_face(12, paper)
        figures.append(Label(10, 31, str(piece.face.number), 10, ink, centred=True, bold=True))
        figures.append(_symbol(piece.face.colour, 20, 27.5, 2.6))
    if piece.locked:
        figures += _padlock(22.5, 5.5)
    # A filled corner tells the marks apart without colour: top left is new, bottom right moved.
    if piece.mark is Mark.NEW:
        figures.append(Polygon(((1, 1), (8, 1), (1, 8)), _INKS[0]))
    elif piece.mark is Mark.MOVED:
        figures.append(Polygon(((27, 35), (20, 35), (27, 28)), _INKS[0]))
    return tuple(figures)


def _padlock(x: float, y: float) -> list[Figure]:
    return [
        _disc(x, y, 5.5, _INKS[0]),
        Box(x - 2.2, y - 3.9, 4.4, 6, _IVORY, 2.2),
        Box(x - 1.2, y - 2.9, 2.4, 4, _INKS[0], 1.2),
        Box(x - 3, y - 0.8, 6, 4.2, _IVORY, 0.8),
    ]


def _body(paper: str, rim: str, thickness: int) -> list[Figure]:
    width, height = TILE_WIDTH - 2 * thickness, TILE_HEIGHT - thickness - 2.5
    inside = Box(thickness, thickness, width, height, paper, 3)
    return [Box(0, 0, TILE_WIDTH, TILE_HEIGHT, rim, 4), inside]


def _disc(x: float, y: float, radius: float, fill: str) -> Box:
    return Box(x - radius, y - radius, 2 * radius, 2 * radius, fill, radius)


def _symbol(colour: int, x: float, y: float, size: float) -> Figure:
    """A square for black, a diamond for red, a disc for blue, a triangle for orange."""
    if colour == 2:
        return _disc(x, y, size, _INKS[colour])
    corners = {
        0: ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
        1: ((0, -1.25), (0.9, 0), (0, 1.25), (-0.9, 0)),
        3: ((0, -1.1), (1.2, 1), (-1.2, 1)),
    }[colour]
    return Polygon(tuple((x + size * dx, y + size * dy) for dx, dy in corners), _INKS[colour])


def _joker_face(y: float, paper: str) -> list[Figure]:
    angles = [math.pi * step / 8 for step in range(9)]
    smile = tuple((14 + 5 * math.cos(a), y + 1.5 + 4.2 * math.sin(a)) for a in angles)
    eyes = [_disc(x, y - 2.6, 1.5, paper) for x in (11, 17)]
    return [_disc(14, y, 8.5, _JOKER_INK), *eyes, Polygon(smile, paper)]

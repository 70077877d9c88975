"""A drawing as SVG."""

from collections.abc import Iterable, Sequence
from html import escape

from rummikub_env.render.drawing import BACKGROUND, WIDTH
from rummikub_env.render.scene import Piece
from rummikub_env.render.shapes import Box, Label, Polygon, Shape, Stamp, tile_figures


def to_svg(shapes: Sequence[Shape], height: int) -> str:
    pieces = (shape.piece for shape in shapes if isinstance(shape, Stamp))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif">'
        f"{_element(Box(0, 0, WIDTH, height, BACKGROUND, 8))}"
        f"{definitions(pieces)}{''.join(map(_element, shapes))}</svg>"
    )


def definitions(pieces: Iterable[Piece]) -> str:
    """A picture of each piece, to be stamped by its name."""
    tiles = (
        f'<g id="{_name(piece)}">{"".join(map(_element, tile_figures(piece)))}</g>'
        for piece in dict.fromkeys(pieces)
    )
    return f"<defs>{''.join(tiles)}</defs>"


def _element(shape: Shape) -> str:
    match shape:
        case Stamp(x, y, piece):
            return f'<use href="#{_name(piece)}" x="{x}" y="{y}"/>'
        case Box(x, y, width, height, fill, radius):
            size = f'width="{width:g}" height="{height:g}" rx="{radius:g}"'
            return f'<rect x="{x:g}" y="{y:g}" {size} fill="{fill}"/>'
        case Polygon(points, fill):
            corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            return f'<polygon points="{corners}" fill="{fill}"/>'
        case Label(x, y, text, points, fill, centred, bold):
            style = ' text-anchor="middle"' * centred + ' font-weight="bold"' * bold
            place = f'x="{x:g}" y="{y:g}" font-size="{points}"'
            return f'<text {place} fill="{fill}"{style}>{escape(text)}</text>'


def _name(piece: Piece) -> str:
    if piece.tile is None:
        return "face-down"
    face = "" if piece.face is None else f"-{piece.face}"
    return f"{piece.tile}{face}-{piece.mark.value}{'-locked' * piece.locked}"

"""A drawing as pixels."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from rummikub_env.render.drawing import BACKGROUND, WIDTH, Drawing
from rummikub_env.render.scene import Piece
from rummikub_env.render.shapes import (
    TILE_HEIGHT,
    TILE_WIDTH,
    Box,
    Label,
    Polygon,
    Shape,
    Stamp,
    tile_figures,
)

_OVERSAMPLING = 4  # Pillow does not smooth edges, so tiles are drawn large and shrunk
_font = cache(ImageFont.load_default)


def to_pixels(drawing: Drawing, height: int) -> NDArray[np.uint8]:
    image = Image.new("RGB", (WIDTH, height), BACKGROUND)
    _paint(image, drawing.shapes, scale=1)
    return np.array(image)


def _paint(image: Image.Image, shapes: Iterable[Shape], scale: int) -> None:
    pen = ImageDraw.Draw(image)
    for shape in shapes:
        match shape:
            case Stamp(x, y, piece):
                image.paste(_tile(piece), (x, y), _tile(piece))
            case Box():
                left, top = round(shape.x * scale), round(shape.y * scale)
                right = left + round(shape.width * scale) - 1
                bottom = top + round(shape.height * scale) - 1
                pen.rounded_rectangle((left, top, right, bottom), shape.radius * scale, shape.fill)
            case Polygon(points, fill):
                pen.polygon([(x * scale, y * scale) for x, y in points], fill)
            case Label():
                pen.text(
                    (shape.x * scale, shape.y * scale),
                    shape.text,
                    shape.fill,
                    _font(shape.size * scale),
                    anchor="ms" if shape.centred else "ls",
                    # The one font that Pillow ships has no bold face. Pillow 10 needs whole pixels.
                    stroke_width=round(shape.bold * shape.size * scale / 45),
                )


@cache
def _tile(piece: Piece) -> Image.Image:
    image = Image.new("RGBA", (TILE_WIDTH * _OVERSAMPLING, TILE_HEIGHT * _OVERSAMPLING))
    _paint(image, tile_figures(piece), _OVERSAMPLING)
    return image.reduce(_OVERSAMPLING)

"""A drawing as pixels."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from rummikub_env.render.drawing import BACKGROUND, WIDTH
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


def to_pixels(shapes: Iterable[Shape], height: int) -> NDArray[np.uint8]:
    image = Image.new("RGB", (WIDTH, height), BACKGROUND)
    _paint(image, shapes, scale=1)
    return np.array(image)


def _paint(image: Image.Image, shapes: Iterable[Shape], scale: int) -> None:
    pen = ImageDraw.Draw(image)
    for shape in shapes:
        match shape:
            case Stamp(piece=piece):
                image.paste(_tile(piece), (shape.x, shape.y), _tile(piece))
            case Box():
                left, top = round(shape.x * scale), round(shape.y * scale)
                right = left + round(shape.width * scale) - 1
                bottom = top + round(shape.height * scale) - 1
                pen.rounded_rectangle((left, top, right, bottom), shape.radius * scale, shape.fill)
            case Polygon(points, fill):
                pen.polygon([(x * scale, y * scale) for x, y in points], fill)
            case Label(x, y, text, size, fill, centred, bold):
                font, anchor = _font(size * scale), "ms" if centred else "ls"
                # The one font that Pillow ships has no bold face. Pillow 10 needs whole pixels.
                stroke = round(bold * size * scale / 45)
                pen.text((x * scale, y * scale), text, fill, font, anchor, stroke_width=stroke)


@cache
def _tile(piece: Piece) -> Image.Image:
    image = Image.new("RGBA", (TILE_WIDTH * _OVERSAMPLING, TILE_HEIGHT * _OVERSAMPLING))
    _paint(image, tile_figures(piece), _OVERSAMPLING)
    return image.reduce(_OVERSAMPLING)

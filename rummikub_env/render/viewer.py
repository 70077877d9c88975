"""Pictures of positions: one at a time, or one after another through a game."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummikub_env.render.browser import to_data
from rummikub_env.render.drawing import greatest_height
from rummikub_env.render.markup import to_svg
from rummikub_env.render.stage import Stage
from rummikub_env.render.terminal import to_text
from rummikub_env.rulebook.plain_position import PlainPosition


class Viewer:
    """Shows one game's positions in order, keeping melds in place and marking what changed.

    `seat` is whose view to show; None shows every rack. `names` labels the seats. The `status`
    of a picture, such as a game's result, replaces the words that say whose turn it is.
    """

    def __init__(self, seat: int | None = None, names: Sequence[str] = ()) -> None:
        self._stage = Stage(seat, names)

    def text(self, position: PlainPosition, colour: bool = False, status: str = "") -> str:
        """Lines for a terminal, with ANSI codes if `colour`."""
        return to_text(self._stage.scene(position, status), colour)

    def svg(self, position: PlainPosition, status: str = "") -> str:
        """An SVG document."""
        return to_svg(self._stage.drawing(position, status))

    def data(self, position: PlainPosition) -> dict[str, Any]:
        """What the pictures show, ready for JSON and for the pages' `board.js`."""
        return to_data(self._stage.scene(position), position.rules)

    def pixels(self, position: PlainPosition, status: str = "") -> NDArray[np.uint8]:
        """An RGB image, `[height, width, 3]`, whose size depends on the rules alone."""
        from rummikub_env.render.raster import to_pixels  # spares everyone else Pillow's import

        return to_pixels(self._stage.drawing(position, status), greatest_height(position.rules))


def text(
    position: PlainPosition, seat: int | None = None, colour: bool = False, *, status: str = ""
) -> str:
    """`position` as lines for a terminal, as `seat` sees it; None shows every rack."""
    return Viewer(seat).text(position, colour, status)


def svg(
    position: PlainPosition, seat: int | None = None, previous: PlainPosition | None = None
) -> str:
    """`position` as an SVG document, with the changes since `previous` marked."""
    return _after(previous, seat).svg(position)


def pixels(
    position: PlainPosition, seat: int | None = None, previous: PlainPosition | None = None
) -> NDArray[np.uint8]:
    """`position` as an RGB image, with the changes since `previous` marked."""
    return _after(previous, seat).pixels(position)


def html(
    position: PlainPosition,
    seat: int | None = None,
    previous: PlainPosition | None = None,
    *,
    status: str = "",
) -> str:
    """`position` as an `<img>` element, which a notebook's styles cannot reach into."""
    source = b64encode(_after(previous, seat).svg(position, status).encode()).decode()
    description = escape(text(position, seat, status=status))
    return f'<img src="data:image/svg+xml;base64,{source}" alt="{description}">'


def _after(previous: PlainPosition | None, seat: int | None) -> Viewer:
    viewer = Viewer(seat)
    if previous is not None:
        viewer.text(previous)
    return viewer

"""Pictures of positions: one at a time, or one after another through a game."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummikub_env.render.browser import pieces_data, shelf_data
from rummikub_env.render.drawing import draw, greatest_height
from rummikub_env.render.markup import to_svg
from rummikub_env.render.places import place
from rummikub_env.render.scene import Scene, compose
from rummikub_env.render.terminal import to_text
from rummikub_env.rulebook.plain_position import PlainPosition


class Viewer:
    """Shows one game's positions in order, keeping melds in place and marking what changed.

    `seat` is whose view to show; None shows every rack. `names` labels the seats. The `status`
    of a picture, such as a game's result, replaces the words that say whose turn it is.
    """

    def __init__(self, seat: int | None = None, names: Sequence[str] = ()) -> None:
        self._seat, self._names = seat, tuple(names)
        self._shown: PlainPosition | None = None
        self._previous: PlainPosition | None = None
        self.places: tuple[int, ...] = ()  # where each meld of the last scene lies

    def scene(self, position: PlainPosition, status: str = "") -> Scene:
        """What every format draws. The viewer remembers `position` for the next call."""
        shown = self._shown if self._shown and self._shown.rules == position.rules else None
        # Picks move nothing, so the last turn's marks stay while the next is being chosen.
        moved = shown is None or _placement(shown) != _placement(position)
        previous = shown if moved else self._previous
        scene = compose(position, self._seat, previous or position, self._names, status)
        if moved:
            self.places = place(scene.melds, self.places if shown else None)
        self._shown, self._previous = position, previous
        return scene

    def text(self, position: PlainPosition, colour: bool = False, status: str = "") -> str:
        """Lines for a terminal, with ANSI codes if `colour`."""
        return to_text(self.scene(position, status), colour)

    def svg(self, position: PlainPosition, status: str = "") -> str:
        """An SVG document."""
        return to_svg(*draw(self.scene(position, status), self.places))

    def data(self, position: PlainPosition) -> dict[str, Any]:
        """What the pictures show, ready for JSON and for the pages' `board.js`."""
        scene = self.scene(position)
        return {
            "melds": [pieces_data(meld.pieces) for meld in scene.melds],
            "offers": [*map(shelf_data, scene.offers)],
            "shelves": [*map(shelf_data, scene.shelves)],
        }

    def pixels(self, position: PlainPosition, status: str = "") -> NDArray[np.uint8]:
        """An RGB image, `[height, width, 3]`, whose size depends on the rules alone."""
        from rummikub_env.render.raster import to_pixels  # only now, since it imports Pillow

        shapes, _ = draw(self.scene(position, status), self.places)
        return to_pixels(shapes, greatest_height(position.rules))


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
        viewer.scene(previous)
    return viewer


def _placement(position: PlainPosition) -> object:
    return position.turns, position.table, [sorted(rack) for rack in position.racks]

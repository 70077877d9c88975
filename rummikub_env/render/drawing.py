"""A scene laid out as shapes: the title, the table below it, and the racks below that."""

from collections.abc import Sequence

from rummikub_env.render.places import GROUP_COLUMNS, ROWS
from rummikub_env.render.scene import Mark, Scene, Shelf, ShownMeld
from rummikub_env.render.shapes import TILE_HEIGHT, TILE_WIDTH, Box, Label, Shape, Stamp
from rummikub_env.rulebook.rules import Rules

WIDTH = 864
BACKGROUND = "#12302a"
_FELT, _STRIPE, _WOOD = "#1d6046", "#21694d", "#5e3f24"
_TEXT, _FAINT, _BRIGHT = "#e9f2ec", "#4c9275", "#ffd400"

_MARGIN = 12
_TABLE_TOP = 48
_ROW = TILE_HEIGHT + 4
# Wider than a tile, so that two runs that meet in one lane are seen to be two.
_COLUMN = TILE_WIDTH + 4
_GROUP = 4 * TILE_WIDTH + 20
_GROUPS_LEFT = WIDTH - _MARGIN - GROUP_COLUMNS * _GROUP
_SHELVES_TOP = _TABLE_TOP + ROWS * _ROW
_LABEL = 28
_PER_ROW = (WIDTH - 2 * _MARGIN - 8) // (TILE_WIDTH + 1)


def draw(scene: Scene, places: Sequence[int]) -> tuple[list[Shape], int]:
    """The shapes from back to front, and the height that they need."""
    melds = zip(scene.melds, places, strict=True)
    shapes = _felt() + _heading(scene) + [s for meld, place in melds for s in _meld(meld, place)]
    top = _SHELVES_TOP
    for shelf in scene.shelves:
        rows = max(1, -(-len(shelf.pieces) // _PER_ROW))
        ink = _BRIGHT if shelf.to_move else _TEXT
        shapes.append(Label(_MARGIN, top + 19, shelf.label, 14, ink, bold=shelf.to_move))
        shapes += _shelf(shelf, top + _LABEL, rows)
        top += _LABEL + rows * _ROW
    return shapes, top + _MARGIN


def greatest_height(rules: Rules) -> int:
    """Room for any position under `rules`, in the blocks of 16 that video encoders want."""
    shelves = rules.players + rules.discards
    rows = shelves + len(rules.tiles) // _PER_ROW
    return -(-(_SHELVES_TOP + shelves * _LABEL + rows * _ROW + _MARGIN) // 16) * 16


def _felt() -> list[Shape]:
    width = WIDTH - 2 * _MARGIN
    shapes: list[Shape] = [Box(_MARGIN, _TABLE_TOP, width, ROWS * _ROW, _FELT, 6)]
    shapes += [Box(_MARGIN, _TABLE_TOP + row * _ROW, width, 2 * _ROW, _STRIPE) for row in (2, 6)]
    shapes.append(Box(_GROUPS_LEFT - 12, _TABLE_TOP + 8, 1, ROWS * _ROW - 16, _FAINT))
    return shapes


def _heading(scene: Scene) -> list[Shape]:
    room = 64 if scene.offers else 96
    title = scene.title if len(scene.title) <= room else scene.title[: room - 3] + "..."
    shapes: list[Shape] = [Label(_MARGIN, 30, title, 16, _TEXT, bold=True)]
    for index, offer in enumerate(scene.offers):
        x = WIDTH - _MARGIN - TILE_WIDTH - 104 * (len(scene.offers) - 1 - index)
        shapes.append(Label(x - 30, 29, offer.label, 14, _TEXT, centred=True))
        shapes.append(Box(x, 6, TILE_WIDTH, TILE_HEIGHT, _FELT, 4))
        shapes += [Stamp(x, 6, piece) for piece in offer.pieces]
    return shapes


def _meld(shown: ShownMeld, place: int) -> list[Shape]:
    size = len(shown.pieces)
    if shown.meld.is_run:
        slack = size * (_COLUMN - TILE_WIDTH)
        x, row = _MARGIN + 4 + (shown.meld.faces[0].number - 1) * _COLUMN + slack // 2, place
    else:
        x, row = _GROUPS_LEFT + place // ROWS * _GROUP, place % ROWS
    y = _TABLE_TOP + row * _ROW + 2
    return [Stamp(x + index * TILE_WIDTH, y, piece) for index, piece in enumerate(shown.pieces)]


def _shelf(shelf: Shelf, top: int, rows: int) -> list[Shape]:
    shapes: list[Shape] = [Box(_MARGIN, top - 2, WIDTH - 2 * _MARGIN, rows * _ROW + 2, _WOOD, 6)]
    left = (WIDTH - _PER_ROW * (TILE_WIDTH + 1)) // 2
    for index, piece in enumerate(shelf.pieces):
        row, column = divmod(index, _PER_ROW)
        lift = 5 if piece.mark is Mark.PICKED else 0
        shapes.append(Stamp(left + column * (TILE_WIDTH + 1), top + 2 + row * _ROW - lift, piece))
    return shapes

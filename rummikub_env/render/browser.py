"""What the replay and the browser game share: scenes as JSON, tiles, styles and script."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

from rummikub_env.render.markup import definitions
from rummikub_env.render.scene import Mark, Piece, Shelf
from rummikub_env.rulebook.tiles import JOKER, TILES


@cache
def asset(name: str) -> str:
    """A file of this package, or `tiles.svg`, which holds every tile that board.js can draw."""
    if name != "tiles.svg":
        return files("rummikub_env.render").joinpath(name).read_text(encoding="utf-8")
    plain = (Piece(tile, mark) for tile, mark in product(TILES, Mark))
    jokers = product([JOKER], Mark, [None, *TILES[:JOKER]], [False, True])
    pieces = [Piece(None), *plain, *map(Piece._make, jokers)]
    return f'<svg id="tiles" aria-hidden="true">{definitions(pieces)}</svg>'


def shelf_data(shelf: Shelf) -> dict[str, Any]:
    return {"label": shelf.label, "pieces": pieces_data(shelf.pieces), "toMove": shelf.to_move}


def pieces_data(pieces: Iterable[Piece]) -> list[dict[str, Any]]:
    return [
        {
            "tile": piece.tile and str(piece.tile),
            "face": piece.face and str(piece.face),
            "mark": piece.mark.value,
            "locked": piece.locked,
        }
        for piece in pieces
    ]

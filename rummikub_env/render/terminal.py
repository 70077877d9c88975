"""A scene as lines of text, in the notation that the project reads back."""

import re
import textwrap
from collections.abc import Sequence

from rummikub_env.render.scene import Mark, Piece, Scene, ShownMeld, marked_melds
from rummikub_env.rulebook.melds import Meld
from rummikub_env.rulebook.plain_position import PlainPosition

WIDTH = 79
_SIGNS = {Mark.NEW: "+", Mark.MOVED: "~", Mark.PICKED: "^"}
_TILE = re.compile(r"(?P<sign>[+~^]?)\b(?P<letter>[krboj])[\w=]*")
# From the 256-colour palette. Tiles have a light background, so black shows on a dark terminal.
_INKS = {"k": 16, "r": 160, "b": 20, "o": 166, "j": 90}
_PAPER, _MARKED_PAPER = 231, 228
_NO_BREAK = "\N{NO-BREAK SPACE}"


def to_text(scene: Scene, colour: bool) -> str:
    def painted(tiles: str) -> str:
        return _TILE.sub(_coloured, tiles) if colour else tiles

    def wrapped(tiles: str) -> list[str]:
        rows = textwrap.wrap(tiles, WIDTH - 2, break_long_words=False)
        return [f"  {painted(row).replace(_NO_BREAK, ' ')}" for row in rows]

    lines = [scene.title, "Table" if scene.melds else "Table: empty"]
    lines += wrapped("  ".join(map(_meld, scene.melds)))
    for offer in scene.offers:
        lines.append(f"{offer.label}: {painted(''.join(map(_word, offer.pieces))) or 'none'}")
    for shelf in scene.shelves:
        words = [_word(piece) for piece in shelf.pieces if piece.tile]
        is_partly_seen = 0 < len(words) < len(shelf.pieces)
        lines += [shelf.label, *wrapped("seen: " * is_partly_seen + " ".join(words))]
    rows = [row.pieces for row in scene.melds] + [row.pieces for row in scene.shelves]
    marks = {piece.mark for pieces in rows for piece in pieces}
    key = [f"{sign} {mark.value}" for mark, sign in _SIGNS.items() if mark in marks]
    if any(meld.locked for meld in scene.melds):
        key.append("{ } locked")
    if key:
        lines.append(f"({', '.join(key)})")
    return "\n".join(lines)


def changed_melds(table: Sequence[Meld], previous: PlainPosition) -> str:
    """The melds that a play has made or altered, with their marks."""
    shown = marked_melds(table, previous)
    changed = (m for m in shown if m.origin is None or m.meld != previous.table[m.origin])
    return " ".join(map(_meld, changed)).replace(_NO_BREAK, " ")


def _meld(meld: ShownMeld) -> str:
    text = _NO_BREAK.join(map(_word, meld.pieces))
    return f"{{{text}}}" if meld.locked else f"[{text}]"


def _word(piece: Piece) -> str:
    return _SIGNS.get(piece.mark, "") + str(piece.tile) + (f"={piece.face}" if piece.face else "")


def _coloured(tile: re.Match[str]) -> str:
    ink, paper = _INKS[tile["letter"]], _MARKED_PAPER if tile["sign"] else _PAPER
    return f"\x1b[1;38;5;{ink};48;5;{paper}m{tile[0]}\x1b[0m"

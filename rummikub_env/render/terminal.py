"""A scene as lines of text, in the notation that the project reads back."""

from collections.abc import Iterable, Sequence

from rummikub_env.render.scene import Mark, Piece, Scene, Shelf, ShownMeld

WIDTH = 79
_INDENT = "  "
_SIGNS = {Mark.NEW: "+", Mark.MOVED: "~", Mark.PICKED: "^"}
# From the 256-colour palette. Tiles have a light background, so black shows on a dark terminal.
_INKS = (16, 160, 20, 166)
_JOKER_INK = 90
_PAPER, _MARKED_PAPER = 231, 228

_Word = tuple[str, int]  # the text, and the columns it takes once colour codes are left out


def to_text(scene: Scene, colour: bool) -> str:
    lines = [scene.title, "Table" if scene.melds else "Table: empty"]
    lines += _wrap((_meld(meld, colour) for meld in scene.melds), gap="  ")
    for offer in scene.offers:
        lines.append(f"{offer.label}: {_join(offer.pieces, colour)[0] or 'none'}")
    for shelf in scene.shelves:
        lines += _shelf(shelf, colour)
    rows = [row.pieces for row in scene.melds] + [row.pieces for row in scene.shelves]
    marks = {piece.mark for pieces in rows for piece in pieces}
    key = [f"{sign} {mark.value}" for mark, sign in _SIGNS.items() if mark in marks]
    if any(meld.locked for meld in scene.melds):
        key.append("{ } locked")
    if key:
        lines.append(f"({', '.join(key)})")
    return "\n".join(lines)


def _shelf(shelf: Shelf, colour: bool) -> list[str]:
    words = [_word(piece, colour) for piece in shelf.pieces if piece.tile is not None]
    if words and len(words) < len(shelf.pieces):
        words.insert(0, ("seen:", 5))
    return [shelf.label, *_wrap(words, gap=" ")]


def _meld(meld: ShownMeld, colour: bool) -> _Word:
    text, width = _join(meld.pieces, colour)
    return f"{{{text}}}" if meld.locked else f"[{text}]", width + 2


def _join(pieces: Sequence[Piece], colour: bool) -> _Word:
    words = [_word(piece, colour) for piece in pieces]
    return " ".join(text for text, _ in words), sum(width + 1 for _, width in words) - 1


def _word(piece: Piece, colour: bool) -> _Word:
    assert piece.tile is not None
    name = str(piece.tile) if piece.face is None else f"{piece.tile}={piece.face}"
    text = _SIGNS.get(piece.mark, "") + name
    if not colour:
        return text, len(text)
    ink = _JOKER_INK if piece.tile.is_joker else _INKS[piece.tile.colour]
    paper = _PAPER if piece.mark is Mark.NONE else _MARKED_PAPER
    return f"\x1b[1;38;5;{ink};48;5;{paper}m{text}\x1b[0m", len(text)


def _wrap(words: Iterable[_Word], gap: str) -> list[str]:
    lines: list[list[str]] = []
    room = 0
    for text, width in words:
        if width > room:
            lines.append([])
            room = WIDTH - len(_INDENT)
        lines[-1].append(text)
        room -= width + len(gap)
    return [_INDENT + gap.join(line) for line in lines]

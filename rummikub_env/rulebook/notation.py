"""Reading tiles, melds and tables as people type them. docs/rules.md lists the spellings."""

import re
import reprlib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from numbers import Integral
from typing import Final, NamedTuple, TypeAlias

from rummikub_env.rulebook.melds import MIN_MELD, Meld, completions, every_meld, why_no_meld
from rummikub_env.rulebook.rules import Rules, require_in_range
from rummikub_env.rulebook.tiles import (
    COLOUR_LETTERS,
    COLOUR_NAMES,
    JOKER,
    NUMBERS,
    TILES,
    Tile,
    format_tiles,
)

__all__ = [
    "InvalidMeld",
    "TableLike",
    "TilesLike",
    "format_tiles",
    "parse_meld",
    "parse_table",
    "parse_tile",
    "parse_tiles",
]

TilesLike: TypeAlias = str | Iterable[str | int]
TableLike: TypeAlias = str | Iterable[TilesLike]

MAX_TEXT: Final = 20_000  # characters; the whole set spelled out takes about a thousand

_CANONICAL: Final = {str(tile): tile for tile in TILES}
_FACES: Final = {f"{joker}{face}": face for face in TILES[:JOKER] for joker in ("", "j=")}
_COLOURS: Final = {
    **{name: colour for colour, name in enumerate(COLOUR_NAMES)},
    **{letter: colour for colour, letter in enumerate(COLOUR_LETTERS)},
    "yellow": 3,
    "y": 3,
}
_COLOUR: Final = rf"(?:{'|'.join(_COLOURS)})(?![a-z])"
_NUMBER: Final = r"[0-9]{1,3}(?![0-9])"
_TO: Final = r" ?(?:[-\u2010-\u2015\u2212]|\.\.) ?"
_JOKER: Final = r"j(?:oker)?(?![a-z0-9])"
_WORD: Final = re.compile(
    rf"(?P<joker>{_JOKER} ?= ?)?(?:"
    rf"{_COLOUR} ?{_NUMBER}(?:{_TO}(?:{_COLOUR} ?)?{_NUMBER})?"  # r5, red 5, k3-6, k3-k6
    rf"|{_NUMBER}(?:(?: ?{_COLOUR})?{_TO}{_NUMBER})? ?{_COLOUR}"  # 5r, 5 red, 3-6k, 3k-6k
    rf")|{_JOKER}"
)
_BETWEEN_MELDS: Final = re.compile(r"[;|/\n\r\[\]()]")


class InvalidMeld(ValueError):
    """Tiles that were understood but make no meld: a fault of play, where others are of typing."""


class _Written(NamedTuple):
    """A tile as it was written. Only a bare joker has no face."""

    tile: Tile
    face: Tile | None


def parse_tiles(tiles: TilesLike, rules: Rules) -> tuple[Tile, ...]:
    """Loose tiles, in the order given. Counting copies is left to `Rules.require_in_set`."""
    text = _as_text(tiles)
    try:
        found = tuple([_CANONICAL[word] for word in text.split()])
    except KeyError:
        found = tuple(written.tile for written in _scan(text))
    if rules.numbers < NUMBERS or rules.colours < len(COLOUR_NAMES):
        for tile in found:
            require_in_range(tile, rules.numbers, rules.colours)
    return found


def parse_tile(tile: str | int | None, rules: Rules) -> Tile | None:
    """One tile, or None for None or a blank."""
    found = () if tile is None else parse_tiles([tile], rules)
    if len(found) > 1:
        raise ValueError(f"name one tile, not {reprlib.repr(format_tiles(found))}")
    return found[0] if found else None


def parse_meld(meld: TilesLike, rules: Rules) -> Meld:
    """One valid meld, its tiles in any order."""
    return _read_meld(_as_text(meld), rules.numbers, rules.colours, rules.locked_jokers)


def parse_table(table: TableLike, rules: Rules) -> tuple[Meld, ...]:
    """Valid melds, from a list of them or from one text."""
    if isinstance(table, str):
        lines = _BETWEEN_MELDS.split(_as_text(table))
        texts = [text for line in lines for text in _split_line(_tidy(line), rules)]
    elif isinstance(table, Iterable) and not isinstance(table, bytes | Mapping):
        texts = [text for text in map(_as_text, table) if text.strip()]
    else:
        raise ValueError(f"a table is a text or a list of melds, not {reprlib.repr(table)}")
    numbers, colours, locked_jokers = rules.numbers, rules.colours, rules.locked_jokers
    return tuple([_read_meld(text, numbers, colours, locked_jokers) for text in texts])


def _split_line(line: str, rules: Rules) -> list[str]:
    """Commas and spaces both serve between tiles and between melds; meld sizes tell which."""
    if "," not in line:
        return [line] if line else []
    for separator in (",", ", ", " "):
        pieces = [piece for piece in line.split(separator) if piece.strip(" ,")]
        if len(pieces) > 1 and all(_count_tiles(piece) >= MIN_MELD for piece in pieces):
            return pieces
    pieces = [piece for piece in line.split(",") if piece.strip()]
    if any(len(_WORD.findall(piece)) > 1 for piece in pieces):
        return pieces
    return _group_words(pieces, rules)


def _group_words(words: list[str], rules: Rules) -> list[str]:
    """Cut a list of tiles into the fewest melds, if there is just one way to."""
    written = [_scan(word) for word in words]
    cuts: list[list[list[str]]] = [[[]]]  # for each start of the list, up to two best ways
    for end in range(1, len(words) + 1):
        ways = []
        for start in range(max(0, end - NUMBERS), end):
            tiles = [tile for word in written[start:end] for tile in word]
            known = [face for _, face in tiles if face]
            if cuts[start] and completions(known, len(tiles), rules.numbers, rules.colours):
                ways += [[*way, " ".join(words[start:end])] for way in cuts[start]]
        fewest = min(map(len, ways), default=0)
        cuts.append([way for way in ways if len(way) == fewest][:2])
    if len(cuts[-1]) > 1:
        raise ValueError("the table can be cut into melds in several ways; put ';' between them")
    return cuts[-1][0] if cuts[-1] else [" ".join(words)]


def _count_tiles(text: str) -> int:
    return sum(len(_expand(match)) for match in _WORD.finditer(text))


def _as_text(tiles: TilesLike) -> str:
    if isinstance(tiles, str):
        text = tiles
    elif isinstance(tiles, Meld | Tile):
        text = str(tiles)
    elif isinstance(tiles, Iterable) and not isinstance(tiles, bytes | Mapping):
        text = " ".join(map(_tile_text, tiles))
    else:
        raise ValueError(f"tiles are a text such as 'r5 k9', or a list, not {reprlib.repr(tiles)}")
    if len(text) > MAX_TEXT:
        raise ValueError(f"{len(text)} characters of tiles is over the limit of {MAX_TEXT}")
    return text


def _tile_text(tile: object) -> str:
    if isinstance(tile, str):
        return tile
    if isinstance(tile, Integral) and not isinstance(tile, bool) and 0 <= int(tile) <= JOKER:
        return str(TILES[int(tile)])
    raise ValueError(f"{reprlib.repr(tile)} is not a tile")


def _tidy(text: str) -> str:
    """Lower case, single spaces, and none of the invisible marks that editors leave."""
    plain = unicodedata.normalize("NFKC", text).lower()
    return " ".join("".join(c for c in plain if unicodedata.category(c) != "Cf").split())


def _scan(text: str) -> list[_Written]:
    text = _tidy(text)
    found: list[_Written] = []
    at = 0
    while at < len(text):
        if text[at] in " ,;|/[]()":
            at += 1
        elif match := _WORD.match(text, at):
            found += _expand(match)
            at = match.end()
        else:
            word = re.split("[ ,]", text[:at])[-1] + re.split("[ ,]", text[at:])[0]
            raise ValueError(
                f"{reprlib.repr(word)} is not a tile; write tiles like r5, 5r, red 5, k3-6 or j"
            )
    return found


def _expand(match: re.Match[str]) -> list[_Written]:
    """The tiles that one word stands for: more than one if it is a range."""
    word = match[0]
    numbers = [int(digits) for digits in re.findall("[0-9]+", word)]
    if not numbers:
        return [_Written(JOKER, None)]
    colour, *others = {_COLOURS[name] for name in re.findall("[a-z]+", word) if name in _COLOURS}
    first, last = numbers[0], numbers[-1]
    if not 1 <= min(numbers) <= max(numbers) <= NUMBERS:
        raise ValueError(f"{word!r} is not a tile: numbers go from 1 to {NUMBERS}")
    if others or first > last:
        raise ValueError(f"{word!r} is not a range: a range goes upwards in one colour, like k3-6")
    faces = [Tile.of(colour, number) for number in range(first, last + 1)]
    if match["joker"] and len(faces) > 1:
        raise ValueError(f"{word!r}: a joker stands for one tile")
    return [_Written(JOKER if match["joker"] else face, face) for face in faces]


@lru_cache(maxsize=8192)
def _read_meld(text: str, numbers: int, colours: int, locked_jokers: bool) -> Meld:
    words = text.split()
    if all(word in _FACES for word in words):  # the notation as we write it needs no scanning
        faces = tuple([_FACES[word] for word in words])
        if faces in every_meld(numbers, colours):
            return Meld(tuple([_CANONICAL.get(word, JOKER) for word in words]), faces)
    return _interpret(_scan(text), numbers, colours, locked_jokers)


def _interpret(written: list[_Written], numbers: int, colours: int, locked_jokers: bool) -> Meld:
    known = [face for _, face in written if face]
    for face in known:
        require_in_range(face, numbers, colours)
    real = {tile for tile, _ in written}
    readings = [
        Meld(tuple(face if face in real else JOKER for face in faces), tuple(faces))
        for faces in completions(known, len(written), numbers, colours)
    ]
    if not readings:
        reason = why_no_meld(known, len(written), numbers, colours)
        raise InvalidMeld(f"{_quote(written)} is not a valid meld: {reason}")
    readings = _by_place(readings, written)
    if len(readings) > 1 and locked_jokers:
        choices = " or ".join(f"'{meld}'" for meld in readings)
        raise ValueError(f"{_quote(written)} is ambiguous; say what the joker is: {choices}")
    # A free joker's face counts only towards an opening, so the player gets the best reading.
    return max(readings, key=lambda meld: meld.points)


def _by_place(readings: list[Meld], written: Sequence[_Written]) -> list[Meld]:
    """The readings left once bare jokers are read from their places, where those say anything."""
    runs = [meld for meld in readings if meld.is_run]
    groups = [meld for meld in readings if not meld.is_run]
    for order in (written, written[::-1]):
        placed = {(place, face) for place, (_, face) in enumerate(order) if face}
        in_place = [run for run in runs if placed.issubset(enumerate(run.faces))]
        if in_place:
            return in_place + groups
    return readings


def _quote(written: Sequence[_Written]) -> str:
    words = [f"j={face}" if face and face != tile else str(tile) for tile, face in written]
    return repr(" ".join(words if len(words) <= 20 else [*words[:20], "..."]))

"""Reading tiles, melds and tables as people type them. docs/rules.md lists the spellings."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import repeat
from numbers import Integral
from typing import Any, Final, TypeAlias

from rummikub_env.rulebook.arranging import arranged
from rummikub_env.rulebook.grammar import (
    Written,
    is_colour,
    is_paired,
    scan,
    spell,
    split_before,
    tidy,
)
from rummikub_env.rulebook.melds import MIN_MELD, Meld, every_meld
from rummikub_env.rulebook.rules import Rules, require_in_range
from rummikub_env.rulebook.tiles import COLOUR_NAMES, JOKER, NUMBERS, TILES, Tile, format_tiles
from rummikub_env.rulebook.written_melds import interpret, split_line
from rummikub_env.support.black import with_black_hint

TilesLike: TypeAlias = str | Iterable[str | int | Sequence[str | int]]
TableLike: TypeAlias = str | Iterable[TilesLike]

MAX_TEXT: Final = 20_000  # characters; the whole set spelled out takes about a thousand

# The notation as we write it needs no scanning.
_CANONICAL: Final = {str(tile): tile for tile in TILES}
_FACES: Final = {f"{joker}{face}": face for face in TILES[:JOKER] for joker in ("", "j=")}
_WORDS: Final = frozenset([*_CANONICAL, *_FACES])

_BETWEEN_MELDS: Final = re.compile(r"[;|/\n\r\[\]()]|(?<!\.)\.(?!\.)")


def parse_tiles(tiles: TilesLike, rules: Rules) -> tuple[Tile, ...]:
    """Loose tiles, in the order given. Counting copies is left to `Rules.require_in_set`."""
    text = _as_text(tiles)
    try:
        found = tuple([_CANONICAL[word] for word in text.split()])
    except KeyError:
        found = tuple(written.tile for written in with_black_hint(scan, text))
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


def parse_table(table: TableLike, rules: Rules, arrange: bool = False) -> tuple[Meld, ...]:
    """Valid melds, from a list of them or from one text.

    With `arrange`, tiles that are not parted into melds are arranged, if that leaves no doubt
    about a locked joker.
    """
    if not isinstance(table, (str, list)):
        if not _is_list(table):
            raise ValueError(f"a table is a text or a list of melds, not {reprlib.repr(table)}")
        table = list(table)
    return with_black_hint(_read_or_arrange if arrange else _read_table, table, rules)


def canonical_tiles(text: str) -> list[Tile]:
    """The tiles that `format_tiles` writes just so. KeyError for any other text."""
    return [*map(_CANONICAL.__getitem__, str.split(text, " "))]


def canonical_meld(text: str) -> Meld:
    """The meld of the full set that `str` writes just so. KeyError for any other text."""
    words = str.split(text, " ")
    faces = tuple(map(_FACES.__getitem__, words))
    if faces not in every_meld(NUMBERS, len(COLOUR_NAMES)):
        raise KeyError(text)
    return Meld(tuple(map(_CANONICAL.get, words, repeat(JOKER))) if "j" in text else faces, faces)


def _read_table(table: TableLike, rules: Rules) -> tuple[Meld, ...]:
    if isinstance(table, str):
        lines = _BETWEEN_MELDS.split(_as_text(table))
        texts = [text for line in lines for text in _melds_of_line(tidy(line), rules)]
    else:
        texts = [text for text in map(_as_text, table) if text.strip()]
    numbers, colours, locked_jokers = rules.numbers, rules.colours, rules.locked_jokers
    return tuple([_read_meld(text, numbers, colours, locked_jokers) for text in texts])


def _melds_of_line(line: str, rules: Rules) -> list[str]:
    if "," not in line:
        return [line] if line else []
    pieces = line.split(",")
    if all(len(words) >= MIN_MELD and _WORDS.issuperset(words) for words in map(str.split, pieces)):
        return pieces
    return [spell(meld) for meld in split_line(line, rules)]


@lru_cache(maxsize=8192)
def _read_meld(text: str, numbers: int, colours: int, locked_jokers: bool) -> Meld:
    with suppress(KeyError):
        meld = canonical_meld(" ".join(text.split()))
        if meld.faces in every_meld(numbers, colours):
            return meld
    return interpret(scan(text), numbers, colours, locked_jokers)


def _read_or_arrange(table: TableLike, rules: Rules) -> tuple[Meld, ...]:
    try:
        return _read_table(table, rules)
    except ValueError:
        loose = _loose_tiles(table)
        if len(loose) < 2 * MIN_MELD:  # at most one meld, and the error says what is wrong with it
            raise
    return arranged(loose, rules)


def _loose_tiles(table: str | Iterable[Any]) -> list[Written]:
    """The tiles of a table that is parted after every tile or nowhere, and of no other."""
    try:
        text = table if isinstance(table, str) else ";".join(_as_text([tile]) for tile in table)
        written = scan(_as_text(text).replace("\r", "\n"))
    except ValueError:
        return []
    phrases = split_before(written, lambda tile: not tile.shares)
    between = {_is_parted(phrase[0]) for phrase in phrases[1:]}
    within = [{_is_parted(tile) for tile in phrase[1:]} for phrase in phrases]
    everywhere = all(map(_is_parted, written[1:]))
    # The commas of `4, 5, 6 red` part no melds, but that of `red 1 2 3, 5 6 7` does.
    nowhere = True not in between and all(len(kinds) < 2 for kinds in within)
    return written if everywhere or (nowhere and isinstance(table, str)) else []


def _is_parted(tile: Written) -> bool:
    return "," in tile.gap or bool(_BETWEEN_MELDS.search(tile.gap))


def _is_list(value: object) -> bool:
    if type(value) in (list, tuple):
        return True
    return isinstance(value, Iterable) and not isinstance(value, bytes | Mapping)


def _as_text(tiles: TilesLike) -> str:
    if isinstance(tiles, str):
        text = tiles
    elif isinstance(tiles, Meld | Tile):
        text = str(tiles)
    elif _is_list(tiles):
        text = _list_text(list(tiles))
    else:
        raise ValueError(f"tiles are a text such as 'r5 k9', or a list, not {reprlib.repr(tiles)}")
    if len(text) > MAX_TEXT:
        raise ValueError(f"{len(text)} characters of tiles is over the limit of {MAX_TEXT}")
    return text


def _list_text(items: Sequence[Any]) -> str:
    """An integer is a tile's index, unless a colour in the list would then have no number."""
    words = [*map(_item_text, items)]
    text = _as_text(" ".join(words))
    if _WORDS.issuperset(words) or not any(map(_is_colour, items)) or is_paired(text):
        return text
    pairs = zip(items, words, strict=True)
    return " ".join(str(item) if _is_number(item) else word for item, word in pairs)


def _item_text(item: object) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, Tile) and item <= JOKER:  # spares the slow test for an Integral
        return str(item)
    if isinstance(item, Integral) and not isinstance(item, bool) and 0 <= int(item) <= JOKER:
        return str(TILES[int(item)])
    if isinstance(item, list | tuple) and len(item) == 2 and _is_pair(item):
        return f"({item[0]} {item[1]})"
    raise ValueError(f"{reprlib.repr(item)} is not a tile")


def _is_pair(item: Sequence[object]) -> bool:
    """Whether two things may be a colour and its number."""
    are_words = all(isinstance(part, str) or _is_number(part) for part in item)
    return are_words and any(map(_is_colour, item))


def _is_number(item: object) -> bool:
    return isinstance(item, Integral) and not isinstance(item, bool | Tile)


def _is_colour(item: object) -> bool:
    return isinstance(item, str) and is_colour(item)

"""From typed text to tiles. docs/rules.md has the grammar for users.

A text is *tokens* (colours, numbers and jokers), each with the *gap* before it. Then:

1. Tokens make *phrases*: a joker, a colour with its numbers, or a number with its colours.
2. `=` gives a joker the face of the tile after it.
3. A dash between two tiles makes a range, and dashes between more make a list.

Phrases are matched against the text's *shape*, in which a token is two characters: the class of its
gap, and its kind (`c`, `n` or `j`). So `red 4, j` has the shape `;c n,j`.
"""

import re
import reprlib
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Final, NamedTuple, TypeVar

from rummikub_env.rulebook.melds import MIN_MELD
from rummikub_env.rulebook.tiles import COLOUR_LETTERS, COLOUR_NAMES, JOKER, NUMBERS, Tile

_COLOURS: Final = {
    **{name: colour for colour, name in enumerate(COLOUR_NAMES)},
    **{letter: colour for colour, letter in enumerate(COLOUR_LETTERS)},
    "yellow": 3,
    "y": 3,
}
_JOKERS: Final = ("j", "joker", "*", "w", "wild")
_ADVICE: Final = (
    "write tiles like r5, red 4 5 6, k3-6 or j, with k for black, r red, b blue and o orange"
)

_TOKEN: Final = re.compile(r"(?P<gap>(?:[^a-z0-9*]|to(?![a-z]))*+)(?P<word>[0-9]+|[a-z]+|\*|)")
#: The classes of gap. One more, "+", lies between the letters of a word like `krb`.
_GAPS: Final = {
    "_": r"",
    " ": r" ",
    "/": r"\n",
    ",": r"[\s,]+",
    "-": r"\s?(?:[-\u2010-\u2015\u2212]|\.\.\.?|to)\s?",
    ":": r"\s?:\s?",
    "=": r"\s?=\s?",
    ";": r"(?:[\s,;|/\[\]()]|\.(?!\.))++",
}

_LINK: Final = "[_ /:-]"  # between a phrase's head and its list
_NEXT: Final = "[_+ /,=-]"  # within the list
_PAIR: Final = re.compile(
    rf"[^:+](?:j|(?P<first>c{_LINK}n(?:-n)*)|(?P<last>n(?:-n)*{_LINK}c))",
)
_PHRASE: Final = re.compile(
    rf".(?:j|(?P<first>c{_LINK}(?:[nj]{_NEXT})*n)|(?P<last>n(?:{_NEXT}[nj])*{_LINK}c)"
    rf"|(?P<first_number>n{_LINK}(?:[cj]{_NEXT})*c)|(?P<last_number>c(?:{_NEXT}[cj])*{_LINK}n))"
)
#: No phrase begins after a colon, within `krb` or `3-6`, or in the middle of the word `r5`.
_NO_START: Final = re.compile(r"[:+]|(?<=n)-n|(?<=[^_+][cn])_[cn]|(?<=[cn])_[cn](?![_+])")
_LONGEST_PHRASE: Final = 1 + 2 * NUMBERS + 2  # tokens: a colour, all its tiles and both jokers
_LONGEST_CLAUSE: Final = 300  # tokens; the whole set takes 210

_T = TypeVar("_T")


class Written(NamedTuple):
    """A tile as it was written. Only a bare joker has no face."""

    tile: Tile
    face: Tile | None
    #: The text between it and the tile before; a dash for any range.
    gap: str = " "
    #: Whether it is in one phrase with the tile before.
    shares: bool = False
    #: Its place in the text.
    at: int = 0


class _Token(NamedTuple):
    shape: str
    value: int
    gap: str
    at: int


class _Readings(NamedTuple):
    """Up to two different ways to read some tokens, of those that run over the fewest pauses."""

    pauses: int
    ways: list[list[Written]]


def tidy(text: str) -> str:
    """Lower case, single blanks, and none of the invisible marks that editors leave."""
    if not text.isascii():
        plain = unicodedata.normalize("NFKC", text)
        text = "".join(c for c in plain if unicodedata.category(c) != "Cf")
    lines = (" ".join(line.split()) for line in text.lower().split("\n"))
    return "\n".join(filter(None, lines))


def scan(text: str) -> list[Written]:
    """The tiles of a text, in its order."""
    text = tidy(text)
    clauses = split_before(_tokens(text), lambda token: token.shape[0] == ";")
    tiles = [tile for clause in clauses for tile in _paired(clause) or _phrased(clause, text)]
    return _with_ranges(_with_faces(tiles, text), text)


def is_paired(text: str) -> bool:
    """Whether each colour has one number or range to itself."""
    return bool(_paired(_tokens(tidy(text))))


def is_colour(text: str) -> bool:
    """Whether a text names colours and nothing else."""
    words = re.findall(r"\w+", tidy(text[:_LONGEST_CLAUSE]))
    return bool(words) and all(word in _COLOURS or set(word) <= set(_COLOURS) for word in words)


def spell(tiles: Sequence[Written]) -> str:
    """The tiles in the notation as we write it."""
    return " ".join(f"j={w.face}" if w.face and w.face != w.tile else str(w.tile) for w in tiles)


def quote(tiles: Sequence[Written]) -> str:
    return repr(spell(tiles[:20]) + " ..." * (len(tiles) > 20))


def split_before(items: Sequence[_T], begins: Callable[[_T], bool]) -> list[Sequence[_T]]:
    starts = [place for place, item in enumerate(items) if not place or begins(item)]
    return [items[start:end] for start, end in pairwise([*starts, len(items)])]


def _tokens(text: str) -> list[_Token]:
    tokens: list[_Token] = []
    for match in _TOKEN.finditer(text):
        (gap, word), at = match.groups(), match.start("word")
        kind_of_gap, is_inner = _classify(gap), bool(tokens and word)
        if not kind_of_gap or (kind_of_gap in "-:=" and not is_inner):
            raise _no_tile(text, at - len(gap.lstrip()))
        if word in _JOKERS and text[match.end() :][:1].isdigit():
            raise _no_tile(text, at)
        for kind, value in _meanings(word, text, at):
            tokens.append(_Token((kind_of_gap if tokens else ";") + kind, value, gap, at))
            kind_of_gap, gap = "+", ""
    return tokens


@lru_cache(maxsize=256)
def _classify(gap: str) -> str | None:
    return next((name for name, pattern in _GAPS.items() if re.fullmatch(pattern, gap)), None)


def _meanings(word: str, text: str, at: int) -> list[tuple[str, int]]:
    """The kind and the value of each token in a word."""
    if word in _COLOURS:
        return [("c", _COLOURS[word])]
    if word in _JOKERS:
        return [("j", 0)]
    if word.isdigit():
        if len(word) > 3 or not 1 <= int(word) <= NUMBERS:
            raise ValueError(f"{_cite(text, at)} is not a tile: numbers go from 1 to {NUMBERS}")
        return [("n", int(word))]
    return [("c", colour) for colour in _colour_letters(word, text, at)] if word else []


def _colour_letters(word: str, text: str, at: int) -> list[int]:
    """The colours of a word like `krb`, unless it may as well be short for one, like `bk`."""
    colours = [_COLOURS[letter] for letter in word if letter in _COLOURS]
    is_letters = len(set(colours)) == len(word)
    meanings = [name for name in COLOUR_NAMES if _abbreviates(word, name)]
    if is_letters:
        meanings.append(" and ".join(COLOUR_NAMES[colour] for colour in colours))
    if len(meanings) > 1:
        choices = ", or ".join(meanings)
        raise ValueError(f"{_cite(text, at)} is ambiguous: {word!r} may be {choices}; {_ADVICE}")
    if not is_letters:
        raise _no_tile(text, at)
    return colours


def _abbreviates(word: str, name: str) -> bool:
    rest = iter(name)
    return word[0] == name[0] and all(letter in rest for letter in word)


def _paired(tokens: Sequence[_Token]) -> list[Written]:
    """The tiles, if each colour has one number or range to itself. That reading always wins."""
    shape, start = "".join([token.shape for token in tokens]), 0
    tiles: list[Written] = []
    while match := _PAIR.match(shape, 2 * start):
        tiles += _tiles_of(tokens[start : match.end() // 2], match)
        start = match.end() // 2
    return tiles if start == len(tokens) else []


def _phrased(tokens: Sequence[_Token], text: str) -> list[Written]:
    """The tiles of a clause in which colours or numbers are shared, if it has just one reading."""
    if len(tokens) > _LONGEST_CLAUSE:
        raise ValueError(f"{_cite(text, tokens[0].at, tokens[-1].at)} is too long; put ';' in it")
    upto = {0: _Readings(0, [[]])}
    for start, end, tiles in _phrases(tokens):
        if before := upto.get(start):
            pauses = before.pauses + sum(_pause(token.gap) for token in tokens[start + 1 : end])
            offer = _Readings(pauses, [way + tiles for way in before.ways])
            upto[end] = _better(upto[end], offer) if end in upto else offer
    if max(upto) < len(tokens):
        raise _unplaced(tokens[max(upto)], text)
    way, *others = upto[len(tokens)].ways
    if others:
        raise ValueError(
            f"{_cite(text, tokens[0].at, tokens[-1].at)} is ambiguous: it may be {quote(way)} or "
            f"{quote(others[0])}; put ';' where a colour or a number ends"
        )
    return way


def _phrases(tokens: Sequence[_Token]) -> Iterator[tuple[int, int, list[Written]]]:
    """The start, the end and the tiles of every possible phrase, by their starts."""
    shape = "".join([token.shape for token in tokens])
    for start in range(len(tokens)):
        if _NO_START.match(shape, 2 * start):
            continue
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(tokens)) + 1):
            if match := _PHRASE.fullmatch(shape, 2 * start, 2 * end):
                tiles = _tiles_of(tokens[start:end], match)
                if not _has_stray(match[0], tiles):
                    yield start, end, tiles


def _tiles_of(phrase: Sequence[_Token], match: re.Match[str]) -> list[Written]:
    if not match.lastgroup:
        return [Written(JOKER, None, phrase[0].gap, False, phrase[0].at)]
    is_first = match.lastgroup.startswith("first")
    head, items = (phrase[0], phrase[1:]) if is_first else (phrase[-1], phrase[:-1])
    tiles: list[Written] = []
    for item in items:
        colour, number = (head, item) if head.shape[1] == "c" else (item, head)
        face = None if item.shape[1] == "j" else Tile.of(colour.value, number.value)
        gap = item.gap if tiles else phrase[0].gap
        tiles.append(Written(face or JOKER, face, gap, bool(tiles), item.at))
    return tiles


def _has_stray(shape: str, tiles: Sequence[Written]) -> bool:
    """In `r5 7` the 7 has as likely lost its colour: across a blank, `r5` shares only in a meld."""
    if not re.search("c_n|n_c", shape) or not any(tile.gap.isspace() for tile in tiles[1:]):
        return False
    faces = [(place, tile.face) for place, tile in enumerate(tiles) if tile.face]
    is_run = len({face.number - place for place, face in faces}) == 1 and shape.count("c") == 1
    return not is_run and not (shape.count("n") == 1 and len(tiles) >= MIN_MELD)


def _pause(gap: str) -> int:
    """A phrase ends at a line's end if it can, or else at a comma and a blank."""
    return 2 if "\n" in gap else int(", " in gap)


def _better(old: _Readings, new: _Readings) -> _Readings:
    if old.pauses != new.pauses:
        return old if old.pauses < new.pauses else new
    different = {tuple([tile.tile for tile in way]): way for way in old.ways + new.ways}
    return _Readings(old.pauses, list(different.values())[:2])


def _with_faces(tiles: Sequence[Written], text: str) -> list[Written]:
    found: list[Written] = []
    for tile in tiles:
        if "=" not in tile.gap:
            found.append(tile)
        elif tile.face and not found[-1].face:
            found[-1] = found[-1]._replace(face=tile.face)
        else:
            raise _no_tile(text, found[-1].at, tile.at)
    return found


def _with_ranges(tiles: Sequence[Written], text: str) -> list[Written]:
    found: list[Written] = []
    for chain in split_before(tiles, lambda tile: _classify(tile.gap) != "-"):
        if len(chain) == 2:
            found += _range(chain[0], chain[1], text)
            continue
        if any(len(_between(*pair)) > 2 for pair in pairwise(chain)):
            raise ValueError(
                f"{_cite(text, chain[0].at, chain[-1].at)} is ambiguous: a dash in it may be a "
                "range, or only lie between two tiles; put blanks between tiles"
            )
        found += [chain[0], *(tile._replace(gap="-") for tile in chain[1:])]
    return found


def _between(first: Written, last: Written) -> list[Tile]:
    """The faces from one tile up to another; none unless those have one colour."""
    low, high = first.face, last.face
    if not (low and high and low.colour == high.colour):
        return []
    return [Tile.of(low.colour, number) for number in range(low.number, high.number + 1)]


def _range(first: Written, last: Written, text: str) -> list[Written]:
    if not (faces := _between(first, last)):
        word = _cite(text, first.at, last.at)
        raise ValueError(f"{word} is not a range: a range goes upwards in one colour, like k3-6")
    if last.tile == JOKER or (first.tile == JOKER and len(faces) > 1):
        raise ValueError(f"{_cite(text, first.at, last.at)}: a joker stands for one tile")
    return [first, *(Written(face, face, "-", True, last.at) for face in faces[1:])]


def _cite(text: str, start: int, end: int = 0) -> str:
    """The whole words from one place to another, in quotes."""
    end = max(start, end)
    before, after = re.split(r"[\s,;]", text[:start])[-1], re.split(r"[\s,;]", text[end:])[0]
    return reprlib.repr(before + text[start:end] + after)


def _no_tile(text: str, start: int, end: int = 0) -> ValueError:
    return ValueError(f"{_cite(text, start, end)} is not a tile; {_ADVICE}")


def _unplaced(token: _Token, text: str) -> ValueError:
    if token.shape[0] == ":" or token.shape[1] == "j":
        return _no_tile(text, token.at)
    lack = "colour" if token.shape[1] == "n" else "number"
    return ValueError(f"{_cite(text, token.at)} is not a tile: it has no {lack}; {_ADVICE}")

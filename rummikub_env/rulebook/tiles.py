"""The 53 kinds of tile. Copies are interchangeable, so a tile is no more than its kind."""

from collections.abc import Iterable
from typing import Final

COLOUR_LETTERS: Final = "krbo"
COLOUR_NAMES: Final = ("black", "red", "blue", "orange")
COLOURS: Final = len(COLOUR_NAMES)
NUMBERS: Final = 13
KINDS: Final = COLOURS * NUMBERS + 1
MAX_JOKERS: Final = 2
MAX_TILES: Final = 2 * COLOURS * NUMBERS + MAX_JOKERS
JOKER_VALUE: Final = 30


class Tile(int):
    """A tile, equal to the action that picks it: `colour * 13 + number - 1`, or 52 for a joker."""

    __slots__ = ()

    @staticmethod
    def of(colour: int, number: int) -> "Tile":
        return TILES[colour * NUMBERS + number - 1]

    @property
    def is_joker(self) -> bool:
        return self == JOKER

    @property
    def colour(self) -> int:
        """0 to 3 for black, red, blue and orange; 4 for a joker."""
        return self // NUMBERS

    @property
    def number(self) -> int:
        """1 to 13; 0 for a joker."""
        return 0 if self == JOKER else self % NUMBERS + 1

    @property
    def value(self) -> int:
        """What the tile costs when it is left in a rack."""
        return self.number or JOKER_VALUE

    def __bool__(self) -> bool:
        return True  # k1 is 0, and `if trump:` must not miss it

    def __repr__(self) -> str:
        return _NAMES[self]

    def __format__(self, spec: str) -> str:
        return format(_NAMES[self], spec)


_NAMES: Final = (*(f"{c}{n}" for c in COLOUR_LETTERS for n in range(1, NUMBERS + 1)), "j")
TILES: Final[tuple[Tile, ...]] = tuple(Tile(index) for index in range(KINDS))
JOKER: Final[Tile] = TILES[-1]


def tile_bits(tiles: Iterable[int]) -> tuple[int, int]:
    """The tiles held once or more, and those held twice, as bits."""
    ones = twos = 0
    for tile in tiles:
        twos |= ones & 1 << tile
        ones |= 1 << tile
    return ones, twos


def format_tiles(tiles: Iterable[int]) -> str:
    """Tiles in the notation, in the order given: "k9 r5 j"."""
    return " ".join(_NAMES[tile] for tile in tiles)

"""Sets and multisets of tiles as bits.

A tile's bit is its action: four lanes of 13 bits, one for each colour, then the joker. A number's
`column` is its four bits, and `level` is the number less one.
"""

from typing import NamedTuple

from ..rulebook.tiles import COLOURS, JOKER_VALUE, KINDS, MAX_JOKERS, NUMBERS
from .jit import bit_index, count_bits, kernel

LANE = NUMBERS
JOKER = KINDS - 1  # a plain int, where the rule book's is a `Tile`
JOKER_BIT = 1 << JOKER
NUMBERED = JOKER_BIT - 1
LANE_BITS = (1 << LANE) - 1
#: The lowest bit of each lane. Multiplying by it copies one lane to all four.
COLUMN = sum(1 << colour * LANE for colour in range(COLOURS))

_BELOW_TOP = COLUMN * (LANE_BITS >> 1)
#: For each binary digit, the tiles whose number has it.
_DIGITS = tuple(
    COLUMN * sum(1 << level for level in range(LANE) if (level + 1) >> digit & 1)
    for digit in range(4)
)


class Tiles(NamedTuple):
    """A multiset: the tiles held at least once, and those held twice."""

    ones: int
    twos: int


@kernel
def put(field: Tiles, tiles: Tiles) -> None:
    """Store a multiset in a record, which Numba cannot do by assignment."""
    field.ones, field.twos = tiles.ones, tiles.twos  # type: ignore[misc]


@kernel
def get(field: Tiles) -> Tiles:
    """A multiset's value now: a record's field is a reference, and changes with the record."""
    return Tiles(field.ones, field.twos)


@kernel
def single(bits: int) -> Tiles:
    return Tiles(bits, 0)


@kernel
def plus(a: Tiles, b: Tiles) -> Tiles:
    return Tiles(a.ones | b.ones, a.twos | b.twos | (a.ones & b.ones))


@kernel
def minus(a: Tiles, b: Tiles) -> Tiles:
    """What is left of `a`; a tile that it lacks is ignored."""
    return Tiles((a.ones & ~b.ones) | (a.twos & ~b.twos), a.twos & ~b.ones)


@kernel
def same(a: Tiles, b: Tiles) -> bool:
    return a.ones == b.ones and a.twos == b.twos


@kernel
def only(tiles: Tiles, bits: int) -> Tiles:
    return Tiles(tiles.ones & bits, tiles.twos & bits)


@kernel
def size(tiles: Tiles) -> int:
    return count_bits(tiles.ones) + count_bits(tiles.twos)


@kernel
def copies(tiles: Tiles, tile: int) -> int:
    return (tiles.ones >> tile & 1) + (tiles.twos >> tile & 1)


@kernel
def joker_tiles(count: int) -> Tiles:
    return Tiles(JOKER_BIT if count > 0 else 0, JOKER_BIT if count > 1 else 0)


@kernel
def sum_of_numbers(bits: int) -> int:
    total = 0
    for digit in range(len(_DIGITS)):
        total += count_bits(bits & _DIGITS[digit]) << digit
    return total


@kernel
def numbered_value(tiles: Tiles) -> int:
    return sum_of_numbers(tiles.ones) + sum_of_numbers(tiles.twos)


@kernel
def value(tiles: Tiles) -> int:
    return numbered_value(tiles) + JOKER_VALUE * copies(tiles, JOKER)


@kernel
def lowest(bits: int) -> int:
    return bits & -bits


@kernel
def level_of(bits: int) -> int:
    """The level of the lowest bit."""
    return bit_index(bits) % LANE


@kernel
def lane_of(bits: int) -> int:
    """Every tile of the lowest bit's colour."""
    return LANE_BITS << bit_index(bits) // LANE * LANE


@kernel
def levels(bits: int) -> int:
    """The levels at which any colour has a tile, as one lane."""
    bits &= NUMBERED
    bits |= bits >> 2 * LANE
    return (bits | bits >> LANE) & LANE_BITS


@kernel
def highest_numbered(bits: int) -> int:
    """One tile with the highest number."""
    top = levels(bits)
    while top & (top - 1):
        top &= top - 1
    return lowest(bits & top * COLUMN)


@kernel
def up(bits: int) -> int:
    return (bits & _BELOW_TOP) << 1


@kernel
def down(bits: int) -> int:
    return bits >> 1 & _BELOW_TOP


@kernel
def neighbours(tile: int) -> int:
    """The other tiles that can share a meld of three with this numbered one."""
    beside = up(tile) | down(tile)
    return (beside | up(beside) | down(beside) | COLUMN << level_of(tile)) & ~tile


@kernel
def meldable(bits: int, jokers: int) -> int:
    """The numbered tiles that lie in some meld of three made of `bits` and so many jokers."""
    bits &= NUMBERED
    if jokers >= MAX_JOKERS:
        return bits
    below, above = up(bits), down(bits)
    second, third, fourth = _recoloured(bits, 1), _recoloured(bits, 2), _recoloured(bits, 3)
    if jokers:
        return bits & (below | above | up(below) | down(above) | second | third | fourth)
    in_run = (below & above) | (below & up(below)) | (above & down(above))
    in_group = (second & third) | (second & fourth) | (third & fourth)
    return bits & (in_run | in_group)


@kernel
def in_own_melds(tiles: Tiles) -> int:
    """Those of the tiles, jokers too, that lie in some meld made of these tiles alone."""
    numbered = meldable(tiles.ones, copies(tiles, JOKER))
    return numbered | tiles.ones & JOKER_BIT if numbered else 0


@kernel
def completing(first: int, second: int) -> int:
    """The tiles that make a meld of three with a numbered tile of `first` and one of `second`."""
    first, second = first & NUMBERED, second & NUMBERED
    return _completing(first, second) | _completing(second, first)


@kernel
def _completing(low: int, high: int) -> int:
    """Where the tile of `low` comes before that of `high`, by number or round the colours."""
    in_run = up(up(low) & high) | up(low) & down(high) | down(low & down(high))
    one, two, three = _recoloured(low, 1), _recoloured(high, 2), _recoloured(high, 3)
    return in_run | one & (two | three) | _recoloured(low, 2) & three


@kernel
def _recoloured(bits: int, lanes: int) -> int:
    """Numbered tiles, each moved round by so many colours."""
    return (bits << lanes * LANE | bits >> (COLOURS - lanes) * LANE) & NUMBERED

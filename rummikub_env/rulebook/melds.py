"""Runs and groups."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from rummikub_env.rulebook.tiles import JOKER, Tile

MIN_MELD = 3


@dataclass(frozen=True, slots=True, repr=False)
class Meld:
    """A run or a group, as two parallel tuples in the order of `faces`.

    `tiles` is what lies on the table, jokers included, and `faces` what each tile stands for. In
    a group a joker's face is any one of the missing colours. The constructor trusts its caller;
    `parse_table` checks melds from anywhere else.
    """

    tiles: tuple[Tile, ...]
    faces: tuple[Tile, ...]

    @staticmethod
    def of(faces: Sequence[Tile], real: Container[Tile]) -> "Meld":
        """The meld with these faces, in which a joker stands for each that is not `real`."""
        return Meld(tuple(face if face in real else JOKER for face in faces), tuple(faces))

    @property
    def is_run(self) -> bool:
        return self.faces[0].colour == self.faces[1].colour

    @property
    def has_joker(self) -> bool:
        return JOKER in self.tiles

    @property
    def points(self) -> int:
        """What the meld counts towards an opening: a joker is worth the tile it stands for."""
        return sum(face.number for face in self.faces)

    def __len__(self) -> int:
        return len(self.tiles)

    def __iter__(self) -> Iterator[Tile]:
        return iter(self.tiles)

    def __str__(self) -> str:
        pairs = zip(self.tiles, self.faces, strict=True)
        return " ".join(f"j={face}" if tile == JOKER else str(tile) for tile, face in pairs)

    def __repr__(self) -> str:
        return f"<Meld {self}>"


def tiles_on(table: Iterable[Meld]) -> list[Tile]:
    return [tile for meld in table for tile in meld.tiles]


def without(tiles: Iterable[Tile], removed: Iterable[Tile]) -> list[Tile]:
    """What is left of `tiles`, sorted, when one copy goes for each copy in `removed`."""
    return sorted((Counter(tiles) - Counter(removed)).elements())


@cache
def every_meld(numbers: int, colours: int) -> frozenset[tuple[Tile, ...]]:
    """The faces of all runs and groups."""
    rows = [[Tile.of(colour, n + 1) for n in range(numbers)] for colour in range(colours)]
    runs = [tuple(row[i:j]) for row in rows for i, j in combinations(range(numbers + 1), 2)]
    groups = [g for same in zip(*rows, strict=True) for n in (3, 4) for g in combinations(same, n)]
    return frozenset(faces for faces in runs + groups if len(faces) >= MIN_MELD)


def completions(known: Sequence[Tile], size: int, numbers: int, colours: int) -> list[list[Tile]]:
    """The faces of each meld of `size` tiles that holds the `known` ones, jokers filling the gaps.

    At most one is a group, since it makes no difference which missing colour a joker takes there.
    """
    if size < MIN_MELD or not known or len(set(known)) < len(known):
        return []
    found = []
    low, high = min(known), max(known)
    if all(face.number == low.number for face in known) and size <= colours:
        every_colour = [Tile.of(colour, low.number) for colour in range(colours)]
        missing = [face for face in every_colour if face not in known]
        found.append(sorted([*known, *missing[: size - len(known)]]))
    if low.colour == high.colour:
        starts = range(max(1, high.number - size + 1), min(low.number, numbers - size + 1) + 1)
        found += [[Tile.of(low.colour, start + i) for i in range(size)] for start in starts]
    return found


def why_no_meld(known: Sequence[Tile], size: int, numbers: int, colours: int) -> str:
    """The reason, in a player's words, that `completions` found nothing."""
    if size < MIN_MELD:
        return "a meld needs at least three tiles"
    if not known:
        return "jokers alone make no meld"
    if twice := without(known, set(known)):
        return f"{twice[0]} is in it twice"
    if len({face.number for face in known}) == 1 and len(known) > 1:
        return f"a group has at most {colours} tiles"
    if len({face.colour for face in known}) > 1:
        return "a run has one colour and a group has one number"
    if size > numbers:
        return f"a run has at most {numbers} tiles"
    if {1, numbers} <= {face.number for face in known}:
        return f"a run's numbers follow one another, and 1 does not follow {numbers}"
    return "a run's numbers follow one another without a gap"

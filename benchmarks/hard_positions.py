"""Random positions, and small changes to them, for the search for the slowest query."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import rummikub_env as rk
from rummikub_env.rulebook.melds import MIN_MELD, tiles_on
from rummikub_env.rulebook.tiles import JOKER, format_tiles

T = TypeVar("T")


@dataclass(frozen=True)
class Puzzle:
    """All that a query depends on. It need not be reachable in play."""

    rules: rk.Rules
    table: tuple[rk.Meld, ...] = ()
    rack: tuple[rk.Tile, ...] = ()
    opened: bool = True
    picks: tuple[rk.Tile, ...] = ()

    def spec(self) -> dict[str, Any]:
        return {
            "table": [str(meld) for meld in self.table],
            "rack": format_tiles(sorted(self.rack)),
            "opened": self.opened,
        }

    def to_dict(self) -> dict[str, Any]:
        return {"rules": self.rules.name} | self.spec() | {"picks": format_tiles(self.picks)}

    def spare(self) -> Counter[rk.Tile]:
        """The tiles that are elsewhere; negative where the puzzle uses too many."""
        spare = Counter(self.rules.tiles)
        spare.subtract([*tiles_on(self.table), *self.rack])
        return spare

    def is_valid(self) -> bool:
        # The other rack, the pool and a trump need a tile each.
        spare = self.spare()
        enough = min(spare.values()) >= 0 and spare.total() >= 2 + self.rules.discards
        return enough and bool(self.rack) and not Counter(self.picks) - Counter(self.rack)


def random_puzzle(rules: rk.Rules, rng: random.Random) -> Puzzle:
    """A scattered, dense or lopsided table, up to 70 rack tiles, and most often both jokers."""
    puzzle = Puzzle(rules, rack=(rng.choice(rules.tiles),), opened=rng.random() < 0.75)
    blocks = rng.choice((0, 0, 1, 2))
    changes = [
        *[_add_block] * blocks,
        *[_add_meld] * rng.randrange(8 if blocks else 40),
        *rng.choices([_joker_into_rack, _joker_onto_table], k=rules.jokers),
        *[_add_tile] * rng.randint(2 if blocks else 13, 69),
    ]
    for change in changes:
        if (changed := change(puzzle, rng)).is_valid():
            puzzle = changed
    return puzzle


def neighbour(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    """A valid puzzle one to three changes away. Its picks may not be legal ones."""
    while True:
        changed = puzzle
        for change in rng.choices(_CHANGES, k=rng.randint(1, 3)):
            if (attempt := change(changed, rng)).is_valid():
                changed = attempt
        if changed != puzzle:
            return changed


def _split(items: tuple[T, ...], rng: random.Random) -> tuple[tuple[T, ...], tuple[T, ...]]:
    """One of the items, if there is any, and the rest."""
    index = rng.randrange(len(items) or 1)
    return items[index : index + 1], items[:index] + items[index + 1 :]


def _add_tile(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    return replace(puzzle, rack=(*puzzle.rack, rng.choice(list(puzzle.spare().elements()))))


def _drop_tile(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    return replace(puzzle, rack=_split(puzzle.rack, rng)[1])


def _add_meld(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    rules = puzzle.rules
    if rng.random() < 0.5:
        number, size = rng.randint(1, rules.numbers), rng.randint(3, rules.colours)
        faces = [rk.Tile.of(colour, number) for colour in rng.sample(range(rules.colours), size)]
    else:
        colour, size = rng.randrange(rules.colours), rng.choice((3, 3, 4, 5, 7))
        low = rng.randint(1, rules.numbers - size + 1)
        faces = [rk.Tile.of(colour, number) for number in range(low, low + size)]
    return _laying(puzzle, faces)


def _add_block(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    """Lay nearly every tile of a range of numbers, in all colours or only in some."""
    rules = puzzle.rules
    low = rng.randint(1, rules.numbers - 3)
    high = rng.randint(low + 3, rules.numbers)
    colours = rng.sample(range(rules.colours), rng.choice((2, 3, rules.colours, rules.colours)))
    for colour in colours * rules.copies:
        faces = [rk.Tile.of(colour, number) for number in range(low, high + 1)]
        if rng.random() < 0.2:
            faces.pop(rng.choice((0, -1)))
        if (laid := _laying(puzzle, faces)).is_valid():
            puzzle = laid
    return puzzle


def _laying(puzzle: Puzzle, faces: list[rk.Tile]) -> Puzzle:
    """Lay a meld, taking from the rack those of its tiles that are not spare."""
    rack = Counter(puzzle.rack) - (Counter(faces) - puzzle.spare())
    meld = rk.Meld(tuple(sorted(faces)), tuple(sorted(faces)))
    return replace(puzzle, table=(*puzzle.table, meld), rack=tuple(rack.elements()))


def _trim_meld(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    """Move the first or the last tile of a long meld into the rack."""
    melds, others = _split(puzzle.table, rng)
    if not melds or len(melds[0].tiles) == MIN_MELD:
        return puzzle
    tiles, faces, end = list(melds[0].tiles), list(melds[0].faces), rng.choice((0, -1))
    rack = (*puzzle.rack, tiles.pop(end))
    del faces[end]
    return replace(puzzle, table=(*others, rk.Meld(tuple(tiles), tuple(faces))), rack=rack)


def _drop_meld(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    return replace(puzzle, table=_split(puzzle.table, rng)[1])


def _meld_into_rack(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    melds, table = _split(puzzle.table, rng)
    return replace(puzzle, table=table, rack=(*puzzle.rack, *tiles_on(melds)))


def _joker_into_rack(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    return replace(puzzle, rack=(*puzzle.rack, JOKER))


def _joker_onto_table(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    """Put a joker in a table tile's place, and that tile in the rack, ready for a swap."""
    if not puzzle.table:
        return puzzle
    (meld,), others = _split(puzzle.table, rng)
    tiles, rack = list(meld.tiles), list(puzzle.rack)
    place = rng.randrange(len(tiles))
    if not puzzle.spare()[JOKER] and JOKER in rack:
        rack.remove(JOKER)
    rack.append(tiles[place])
    tiles[place] = JOKER
    return replace(puzzle, table=(*others, rk.Meld(tuple(tiles), meld.faces)), rack=tuple(rack))


def _add_pick(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    return replace(puzzle, picks=(*puzzle.picks, rng.choice(puzzle.rack)))


def _drop_pick(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    return replace(puzzle, picks=_split(puzzle.picks, rng)[1])


def _switch_opened(puzzle: Puzzle, rng: random.Random) -> Puzzle:
    return replace(puzzle, opened=not puzzle.opened)


_CHANGES = (
    *[_add_tile, _drop_tile] * 3,
    *(_add_meld, _trim_meld, _drop_meld, _meld_into_rack, _joker_into_rack, _joker_onto_table),
    *(_add_pick, _drop_pick, _switch_opened),
)

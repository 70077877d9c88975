"""Makes a table of tiles that nobody parted into melds.

Which plays a table allows depends only on its tiles and its locked melds. So any arrangement will
do, provided that all agree on those melds.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import combinations, count
from typing import Final, NamedTuple, TypeAlias, TypeVar

from rummikub_env.rulebook.grammar import Written, quote
from rummikub_env.rulebook.locks import locks_of
from rummikub_env.rulebook.melds import MIN_MELD, Meld, every_meld
from rummikub_env.rulebook.rules import Rules, require_in_range
from rummikub_env.rulebook.tiles import JOKER, NUMBERS, TILES, Tile, tile_bits
from rummikub_env.rulebook.written_melds import InvalidMeld, readings

#: Melds tried before the search gives up, which bounds its time.
_PATIENCE: Final = 50_000
#: A longer run can be cut in two, unless it is locked.
_LONGEST_NEEDED: Final = 2 * MIN_MELD - 1
_BY_NUMBER: Final = sorted(TILES, key=lambda tile: tile.value)

_Table: TypeAlias = tuple[Meld, ...]
_Rest = TypeVar("_Rest", bound=Hashable)


class _Loose(NamedTuple):
    """The numbered tiles held once or more and those held twice, as bits; each joker's face."""

    ones: int
    twos: int
    jokers: tuple[Tile | None, ...]


_EMPTY: Final = _Loose(0, 0, ())


def arranged(written: Sequence[Written], rules: Rules) -> _Table:
    """Melds in the order typed if it makes any, and otherwise in any order."""
    rules.require_in_set(tile.tile for tile in written)
    for face in filter(None, (tile.face for tile in written)):
        require_in_range(face, rules.numbers, rules.colours)
    tables = _tables(tuple(written), (), _leading_melds, rules)
    tables = tables or _tables(_heap(written), _EMPTY, _melds_of_one_tile, rules)
    if not tables:
        raise InvalidMeld(f"{quote(written)} is not a valid meld, nor can it be arranged as melds")
    if len(tables) > 1:
        one, other = (", ".join(str(m) for m in table if m.has_joker) for table in tables)
        raise ValueError(
            f"the table is ambiguous, since a joker locks its meld: that may be {one!r} or "
            f"{other!r}; put commas between the melds, and write a joker like j=r5"
        )
    return tables[0]


def _tables(
    tiles: _Rest,
    nothing: _Rest,
    first_melds: Callable[[_Rest, Rules], Iterator[tuple[Meld, _Rest]]],
    rules: Rules,
) -> list[_Table]:
    """An arrangement, if there is one, and a second if one has other locked melds."""
    tries = count()

    @cache
    def search(rest: _Rest) -> list[_Table]:
        if rest == nothing:
            return [()]
        found: dict[Hashable, _Table] = {}
        for meld, smaller in first_melds(rest, rules):
            if next(tries) > _PATIENCE:
                raise ValueError("no arrangement of the table was found; put commas between melds")
            for others in search(smaller):
                locks = locks_of(rules, table := (meld, *others))
                found.setdefault(locks, table)
                if not locks or len(found) > 1:
                    return list(found.values())
        return list(found.values())

    return search(tiles)


def _leading_melds(
    written: tuple[Written, ...], rules: Rules
) -> Iterator[tuple[Meld, tuple[Written, ...]]]:
    for size in range(min(len(written), NUMBERS), MIN_MELD - 1, -1):
        for meld in readings(written[:size], rules.numbers, rules.colours):
            yield meld, written[size:]


def _heap(written: Sequence[Written]) -> _Loose:
    ones, twos = tile_bits(tile.tile for tile in written if tile.tile != JOKER)
    return _Loose(ones, twos, tuple(tile.face for tile in written if tile.tile == JOKER))


def _melds_of_one_tile(heap: _Loose, rules: Rules) -> Iterator[tuple[Meld, _Loose]]:
    """Each meld that the hardest tile to place can lie in, those with fewer jokers first."""
    tile = _hardest(heap.ones, rules)
    shapes = _shapes_by_tile(rules.numbers, rules.colours)[tile]
    for jokers in range(len(heap.jokers) + 1):
        for bits, faces in shapes:
            lacking = (bits & ~heap.ones).bit_count()
            is_needless = len(faces) > _LONGEST_NEEDED and not (jokers and rules.locked_jokers)
            if lacking > jokers or is_needless:
                continue
            missing = [face for face in faces if not heap.ones >> face & 1]
            held = [face for face in faces if face != tile and face not in missing]
            for replaced in combinations(held, jokers - lacking):
                wild = [*missing, *replaced]
                if rest := _without(heap, bits, wild):
                    yield Meld(tuple(JOKER if f in wild else f for f in faces), faces), rest


def _hardest(ones: int, rules: Rules) -> Tile:
    """A tile in as few melds of three as any, counting up to four; a joker if there is none."""
    once = twice = thrice = often = 0
    for bits in _threes(rules.numbers, rules.colours):
        if bits & ones == bits:
            often |= thrice & bits
            thrice |= twice & bits
            twice |= once & bits
            once |= bits
    scarce = ones & ~once or ones & ~twice or ones & ~thrice or ones & ~often or ones
    # Going up through the numbers, different choices soon leave the same rest.
    return next((tile for tile in _BY_NUMBER if scarce >> tile & 1), JOKER)


def _without(heap: _Loose, bits: int, wild: Sequence[Tile]) -> _Loose | None:
    """What a meld leaves, or None if the jokers were said to stand for other tiles."""
    jokers = list(heap.jokers)
    for face in wild:
        if face not in jokers and None not in jokers:
            return None
        jokers.remove(face if face in jokers else None)
        bits ^= 1 << face
    return _Loose(heap.ones & ~bits | heap.twos & bits, heap.twos & ~bits, tuple(jokers))


@cache
def _threes(numbers: int, colours: int) -> list[int]:
    return [tile_bits(meld)[0] for meld in every_meld(numbers, colours) if len(meld) == MIN_MELD]


@cache
def _shapes_by_tile(numbers: int, colours: int) -> dict[int, list[tuple[int, tuple[Tile, ...]]]]:
    """The bits and the faces of the melds that hold each tile, the longest first."""
    shapes = sorted(every_meld(numbers, colours), key=lambda faces: (-len(faces), faces))
    return {tile: [(tile_bits(one)[0], one) for one in shapes if tile in one] for tile in TILES}

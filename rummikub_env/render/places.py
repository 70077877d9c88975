"""Where melds lie on the table.

A meld's place follows from what it is, so it does not shift when others come and go. Runs lie
in two lanes per colour, each tile in the column of its number. Groups lie beside them, two places
per number. Jokers can make more melds than that (one more each), which use the spare places.
"""

from collections.abc import Sequence

from rummikub_env.render.scene import Mark, ShownMeld
from rummikub_env.rulebook.melds import Meld
from rummikub_env.rulebook.tiles import NUMBERS

ROWS = 10
GROUP_COLUMNS = 3
_SPARE_LANES = (8, 9)

_Cell = tuple[int, int]  # (lane, number) for a run; (place, 0) for a group


def place(melds: Sequence[ShownMeld], earlier: Sequence[int] | None) -> tuple[int, ...]:
    """Each run's lane or group's place. A meld keeps its `earlier` one where it can."""
    wishes = [None if earlier is None or m.origin is None else earlier[m.origin] for m in melds]
    places = _settle(melds, wishes)
    if places is None:
        # The kept places left only short gaps. All runs fit when placed anew from left to right.
        places = _settle(melds, [None] * len(melds))
    assert places is not None
    return places


def grid_area(shown: ShownMeld, place: int) -> str:
    """A place in a CSS grid, whose columns are the 13 numbers, a gap, and the groups."""
    if shown.meld.is_run:
        return f"{place + 1} / {shown.meld.faces[0].number} / auto / span {len(shown.meld)}"
    return f"{place % ROWS + 1} / {NUMBERS + 2 + place // ROWS}"


def _settle(shown: Sequence[ShownMeld], wishes: Sequence[int | None]) -> tuple[int, ...] | None:
    melds = [each.meld for each in shown]
    taken: set[_Cell] = set()
    places: dict[int, int] = {}

    def claim(index: int, options: Sequence[int]) -> None:
        for option in options:
            if taken.isdisjoint(cells := _cells(melds[index], option)):
                taken.update(cells)
                places[index] = option
                return

    order = sorted(range(len(melds)), key=lambda index: melds[index].faces[0])
    # A run that grows into its neighbour is the one that has to give way.
    grew = [any(piece.mark is not Mark.NONE for piece in each.pieces) for each in shown]
    for index in sorted(order, key=grew.__getitem__):
        if (wish := wishes[index]) in _options(melds[index]):
            claim(index, [wish])
    for index in order:
        if index not in places:
            claim(index, _options(melds[index]))
    return tuple(places[i] for i in range(len(melds))) if len(places) == len(melds) else None


def _options(meld: Meld) -> tuple[int, ...]:
    first = meld.faces[0]
    if meld.is_run:
        return (2 * first.colour, 2 * first.colour + 1, *_SPARE_LANES)
    return (2 * first.number - 2, 2 * first.number - 1, *range(26, ROWS * GROUP_COLUMNS))


def _cells(meld: Meld, place: int) -> set[_Cell]:
    return {(place, face.number) for face in meld.faces} if meld.is_run else {(place, 0)}

"""The person's arrangement of the tiles before the turn is played, with its undo steps."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Literal, NamedTuple

import rummikub_env as rk
from agents.apps.person.human import SEAT, by_number

Place = Literal["rack", "meld", "table"]
Sorting = Literal["colour", "number"]

_UNDO_STEPS = 500


class Row(NamedTuple):
    """Tiles that lie side by side, and the meld that they make, if any."""

    ids: tuple[int, ...]
    meld: rk.Meld | None


class Draft:
    """A tile's id is its index in `tiles`, which lists the rack and then the table.

    The rack keeps the order that it had in the `earlier` draft.
    """

    def __init__(self, position: rk.Position, earlier: "Draft | None" = None) -> None:
        rack = position.racks[SEAT]
        self.tiles = (*rack, *(tile for meld in position.table for tile in meld))
        self._rules = position.rules
        self._own = range(len(rack))
        ids = count(len(rack))
        self.start = tuple(Row(tuple(next(ids) for _ in meld), meld) for meld in position.table)
        self._steps = [self.start]
        self._locked_faces = {
            id: face
            for row, meld in zip(self.start, position.table, strict=True)
            for id, face in zip(row.ids, meld.faces, strict=True)
            if self.tiles[id].is_joker and position.rules.locked_jokers
        }
        self._order = [*self._own]
        self.sorting: Sorting | None = None
        if earlier is None or earlier.sorting:
            self.sort((earlier and earlier.sorting) or "colour")
        else:
            old = [*earlier.tiles_of(earlier.rack), *earlier.tiles_of(earlier.laid)]
            kept = self._claim(old, self._order)
            self._order = kept + self._order

    @property
    def rows(self) -> tuple[Row, ...]:
        return self._steps[-1]

    @property
    def laid(self) -> list[int]:
        """The rack's tiles that lie on the table."""
        return [id for row in self.rows for id in row.ids if id in self._own]

    @property
    def rack(self) -> list[int]:
        laid = self.laid
        return [id for id in self._order if id not in laid]

    @property
    def table(self) -> list[rk.Meld | tuple[rk.Tile, ...]]:
        """The rows, in the form that `Game.check` takes."""
        return [row.meld or self.tiles_of(row.ids) for row in self.rows]

    @property
    def points(self) -> int:
        """The points of the melds that are made of the rack's tiles alone."""
        return sum(row.meld.points for row in self.rows if row.meld and max(row.ids) in self._own)

    @property
    def freed_jokers(self) -> list[int]:
        """The locked jokers that a rack tile has replaced, and that are in no new meld yet."""
        loose = {id for row in self.rows if not row.meld for id in row.ids}
        freed = []
        for joker in loose & self._locked_faces.keys():
            (home,) = (row.ids for row in self.start if joker in row.ids)
            mate = next(id for id in home if not self.tiles[id].is_joker)
            (now,) = (row for row in self.rows if mate in row.ids)
            added = {self.tiles[id].number for id in now.ids if id in self._own}
            if now.meld and self._locked_faces[joker].number in added:
                freed.append(joker)
        return freed

    @property
    def is_changed(self) -> bool:
        return self.rows != self.start

    @property
    def can_undo(self) -> bool:
        return len(self._steps) > 1

    def tiles_of(self, ids: Iterable[int]) -> tuple[rk.Tile, ...]:
        return tuple(self.tiles[id] for id in ids)

    def readings_of(self, ids: Iterable[int]) -> list[rk.Meld]:
        """The melds that these tiles can be. The one that keeps their order is first."""
        tiles = self.tiles_of(ids)
        melds = self._rules.melds_of(tiles)
        return sorted(melds, key=lambda m: (m.tiles != tiles, m.tiles != tiles[::-1], -m.points))

    def sort(self, sorting: Sorting) -> None:
        """Sort the rack, now and as tiles come in, until one is moved within it."""
        self.sorting = sorting
        key = by_number if sorting == "number" else int
        self._order.sort(key=lambda id: key(self.tiles[id]))

    def move(self, ids: Sequence[int], to: Place, near: int | None, after: bool) -> None:
        """Move tiles before or `after` the tile `near`, or with none to the end.

        That is in the rack, in that tile's meld, or as a new meld beside it on the table. A
        locked joker leaves its meld if the tile that it stands for comes in and has no other place.
        """
        if near in ids:
            raise ValueError("a tile cannot go beside itself")
        if to == "rack":
            self._move_in_rack(ids, near, after)
        rows = [[id for id in row.ids if id not in ids] for row in self.rows]
        home = next((index for index, row in enumerate(rows) if near in row), None)
        if to == "meld" and home is not None:
            jokers = self._replaced(self.rows[home], ids)
            joined = [id for id in _inserted(rows[home], ids, near, after) if id not in jokers]
            rows[home : home + 1] = [joined, *([joker] for joker in jokers)]
        elif to != "rack":
            rows.insert(len(rows) if home is None else home + after, [*ids])
        known = {row.ids: [row] for row in self.rows}
        self._step(new for row in rows for new in known.get(tuple(row)) or self._settled(row))

    def turn_joker(self, id: int) -> None:
        """Read the meld that holds this tile in the next way that its jokers allow."""
        rows = list(self.rows)
        for index, (ids, meld) in enumerate(rows):
            if id in ids and meld:
                melds = sorted(self.readings_of(ids), key=lambda other: (other.is_run, other.faces))
                now = melds.index(meld) if meld in melds else 0
                rows[index] = self._row(ids, melds[(now + 1) % len(melds)])
        self._step(rows)

    def adopt(self, table: Sequence[rk.Meld], chosen: Sequence[int] = ()) -> None:
        """Lay out a table that the engine made, using the `chosen` copies of the rack's tiles."""
        untouched = list(self.start)
        rows = []
        for meld in table:
            rows.append(row := next((row for row in untouched if row.meld == meld), None))
            if row:
                untouched.remove(row)
        loose = [id for row in untouched for id in row.ids]
        loose += dict.fromkeys([*chosen, *self._order])
        self._step(
            row or Row(tuple(self._claim(meld, loose)), meld)
            for row, meld in zip(rows, table, strict=True)
        )

    def undo(self) -> None:
        if self.can_undo:
            self._steps.pop()

    def reset(self) -> None:
        """Back to the turn's start, as a step that can be undone too."""
        self._step(self.start)

    def _move_in_rack(self, ids: Sequence[int], near: int | None, after: bool) -> None:
        if any(id not in self._own for id in ids):
            raise ValueError("a tile from the table must stay on the table")
        is_coming_back = not set(ids).isdisjoint(self.laid)
        if not (self.sorting and is_coming_back):
            others = [id for id in self._order if id not in ids]
            self._order, self.sorting = _inserted(others, ids, near, after), None

    def _replaced(self, row: Row, ids: Sequence[int]) -> list[int]:
        """The row's locked jokers whose places these tiles take."""
        if not row.meld or (not row.meld.is_run and len(row.ids) + len(ids) <= self._rules.colours):
            return []
        coming = {self.tiles[id] for id in ids if id in self._own and id not in row.ids}
        faces = zip(row.ids, row.meld.faces, strict=True)
        return [id for id, face in faces if id in self._locked_faces and face in coming]

    def _step(self, rows: Iterable[Row]) -> None:
        if (step := tuple(rows)) != self.rows:
            self._steps.append(step)
            del self._steps[1:-_UNDO_STEPS]

    def _settled(self, ids: Sequence[int]) -> list[Row]:
        """Cut these tiles into valid melds. If that is impossible, leave them as one row."""
        cuts: dict[int, list[Row]] = {len(ids): []}
        for start in reversed(range(len(ids))):
            for end in sorted(cuts, reverse=True):
                if end - start <= self._rules.numbers and (row := self._read(ids[start:end])):
                    cuts[start] = [row, *cuts[end]]
                    break
        return cuts.get(0, [Row(tuple(ids), None)])

    def _read(self, ids: Sequence[int]) -> Row | None:
        """These tiles as a meld, if they make one. A locked joker keeps its meaning if it can."""
        faces = {self._locked_faces[id] for id in ids if id in self._locked_faces}

        def changed(meld: rk.Meld) -> int:
            return len(faces - (set(meld.faces) - set(meld.tiles)))

        meld = min(self.readings_of(ids), key=changed, default=None)
        return self._row(ids, meld) if meld else None

    def _row(self, ids: Sequence[int], meld: rk.Meld) -> Row:
        return Row(tuple(self._claim(meld, list(ids))), meld)

    def _claim(self, tiles: Iterable[rk.Tile], ids: list[int]) -> list[int]:
        """Take out of `ids` the first copy of each of these tiles that it has."""
        claimed = []
        for tile in tiles:
            if copies := [id for id in ids if self.tiles[id] == tile]:
                ids.remove(copies[0])
                claimed.append(copies[0])
        return claimed


def _inserted(row: list[int], ids: Sequence[int], near: int | None, after: bool) -> list[int]:
    at = row.index(near) + after if near is not None and near in row else len(row)
    return [*row[:at], *ids, *row[at:]]

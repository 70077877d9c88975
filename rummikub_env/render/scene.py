"""What a picture shows: one seat's view of a position, with the changes marked.

Every renderer draws a `Scene`, and a scene holds no hidden tile, so none can give one away.
"""

from collections import Counter
from collections.abc import Sequence, Sized
from enum import Enum
from typing import NamedTuple

from rummikub_env.rulebook.melds import Meld, tiles_on
from rummikub_env.rulebook.plain_position import PlainPosition
from rummikub_env.rulebook.tiles import Tile
from rummikub_env.support.checks import printable


class Mark(Enum):
    NONE = "none"
    NEW = "new"  # just laid on the table, or just taken into a rack
    MOVED = "moved"  # came from another meld
    PICKED = "picked"  # chosen this turn, and still in the rack


class Piece(NamedTuple):
    """A tile as it is shown. `tile` is None face down; `face` is what a joker stands for."""

    tile: Tile | None
    mark: Mark = Mark.NONE
    face: Tile | None = None
    locked: bool = False  # a joker that locks its meld


class ShownMeld(NamedTuple):
    meld: Meld
    pieces: tuple[Piece, ...]
    origin: int | None  # the index, on the previous table, of the meld that became this one

    @property
    def locked(self) -> bool:
        return any(piece.locked for piece in self.pieces)


class Shelf(NamedTuple):
    """A labelled row of loose tiles: a rack, or `american`'s trump and discards."""

    label: str
    pieces: tuple[Piece, ...]
    to_move: bool = False


class Scene(NamedTuple):
    title: str
    melds: tuple[ShownMeld, ...]
    offers: tuple[Shelf, ...]  # face-up tiles that the mover may take
    shelves: tuple[Shelf, ...]


def compose(
    position: PlainPosition,
    seat: int | None,
    previous: PlainPosition,
    names: Sequence[str],
    status: str,
) -> Scene:
    """The scene that `seat` sees (None: all racks), marked with the changes since `previous`."""
    rules = position.rules
    if seat is not None and seat not in range(rules.players):
        raise ValueError(f"seat must be None or 0 to {rules.players - 1}, not {seat!r}")
    if names and len(names) != rules.players:
        raise ValueError(f"{rules.players} seats need {rules.players} names, not {len(names)}")
    names = shortened(seat_labels(names, rules.players))

    shelves = []
    for owner, name in enumerate(names):
        rack = position.racks[owner]
        label = f"{name}: {_amount(rack)}"
        if seat in (None, owner):
            label += f", value {sum(tile.value for tile in rack)}"
            pieces = _open_rack(position, previous, owner)
        else:  # face down, except for the discards that everyone saw its owner take
            known = sorted(position.taken[owner])
            pieces = (*map(Piece, known), *[Piece(None)] * (len(rack) - len(known)))
        label += "" if position.opened[owner] else ", not opened"
        shelves.append(Shelf(label, pieces, to_move=owner == position.player and not status))
    offers = []
    if rules.discards:
        for label, tile in (("Trump", position.trump), ("Discard", position.discard)):
            offers.append(Shelf(label, () if tile is None else (Piece(tile),)))
        dead = tuple(map(Piece, sorted(position.dead)))
        shelves.append(Shelf(f"Out of the game: {_amount(dead)}", dead))

    task = "to take a tile" if position.must_take else "to move"
    status = status or f"turn {position.turns + 1}, {names[position.player]} {task}"
    title = f"{rules.name}, pool {len(position.pool)}, {status}"
    melds = marked_melds(position.table, previous)
    return Scene(title, melds, tuple(offers), tuple(shelves))


def seat_labels(names: Sequence[str], players: int) -> list[str]:
    """One name per seat: told apart if alike, and free of terminal codes and line breaks."""
    labels = [*map(printable, names)] or [f"player_{seat}" for seat in range(players)]
    return [
        f"{label} (seat {seat})" if labels.count(label) > 1 else label
        for seat, label in enumerate(labels)
    ]


def shortened(names: Sequence[str]) -> list[str]:
    """Long names without their middles. Those that would read alike show where they differ."""
    ends = [name if len(name) <= 40 else f"{name[:17]}...{name[-20:]}" for name in names]
    labels = []
    for name, label in zip(names, ends, strict=True):
        alike = [other for other, end in zip(names, ends, strict=True) if end == label]
        forks = (at for at in range(len(name)) if len({each[at : at + 1] for each in alike}) > 1)
        start = max(next(forks, 0) - 17, 0)
        labels.append(label if len(alike) == 1 else f"...{name[start : start + 34]}...")
    return seat_labels(labels, len(labels))


def _amount(tiles: Sized) -> str:
    return "1 tile" if len(tiles) == 1 else f"{len(tiles)} tiles"


def _open_rack(position: PlainPosition, previous: PlainPosition, owner: int) -> tuple[Piece, ...]:
    rack = position.racks[owner]
    picks = Counter(position.picks if owner == position.player else ())
    gained = Counter(rack) - Counter(previous.racks[owner])
    return tuple(
        Piece(tile, _first_claim(tile, (picks, Mark.PICKED), (gained, Mark.NEW))) for tile in rack
    )


def marked_melds(table: Sequence[Meld], previous: PlainPosition) -> tuple[ShownMeld, ...]:
    origins = _origins(table, previous.table)
    laid = Counter(tiles_on(table)) - Counter(tiles_on(previous.table))
    shown = []
    for index, meld in enumerate(table):
        origin = origins.get(index)
        stayed = Counter(() if origin is None else previous.table[origin].tiles)
        pieces = tuple(
            Piece(
                tile,
                _first_claim(tile, (stayed, Mark.NONE), (laid, Mark.NEW), otherwise=Mark.MOVED),
                face if tile.is_joker else None,
                locked=tile.is_joker and previous.rules.locked_jokers,
            )
            for tile, face in zip(meld.tiles, meld.faces, strict=True)
        )
        shown.append(ShownMeld(meld, pieces, origin))
    return tuple(shown)


def _origins(table: Sequence[Meld], earlier: Sequence[Meld]) -> dict[int, int]:
    """Pair melds with their earlier selves: unchanged ones first, then by tiles in common."""
    candidates = sorted(
        (meld != old, -shared, abs(index - origin), index, origin)
        for index, meld in enumerate(table)
        for origin, old in enumerate(earlier)
        if meld.is_run == old.is_run and (shared := len(set(meld.tiles) & set(old.tiles)))
    )
    origins: dict[int, int] = {}
    for *_, index, origin in candidates:
        if index not in origins and origin not in origins.values():
            origins[index] = origin
    return origins


def _first_claim(
    tile: Tile, *claims: tuple[Counter[Tile], Mark], otherwise: Mark = Mark.NONE
) -> Mark:
    """The mark of the first counter that holds `tile`. One copy is taken out of that counter."""
    for tally, mark in claims:
        if tally[tile] > 0:
            tally[tile] -= 1
            return mark
    return otherwise

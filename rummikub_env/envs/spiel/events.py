"""What a seat learns, one event at a time. The list of them is its information state."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np

from rummikub_env.engine.actions import action_name
from rummikub_env.kernel.jit import Array
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import KINDS, TILES

#: The kinds of event that chance decides. Every other kind is an action.
STARTS, GETS, TURNS_UP = -1, -2, -3
#: A tile that the viewer did not see.
HIDDEN: Final = -1

_WORDS: Final = {STARTS: "starts", GETS: "gets", TURNS_UP: "turns up"}


class Event(NamedTuple):
    """`tiles` are those that chance gave, or those that a rival's action showed of its rack."""

    seat: int
    kind: int
    tiles: tuple[int, ...] = ()


def deal_events(
    rules: Rules, viewer: int, starter: int, rack: Iterable[int], trump: int | None
) -> list[Event]:
    """A rack is picked up whole, so the order in which it was dealt is no part of them."""
    own, others = tuple(sorted(rack)), (HIDDEN,) * rules.rack_size
    racks = [Event(seat, GETS, own if seat == viewer else others) for seat in range(rules.players)]
    turned_up = [] if trump is None else [Event(starter, TURNS_UP, (trump,))]
    return [Event(starter, STARTS), *racks, *turned_up]


def listed(counts: Array) -> tuple[int, ...]:
    return tuple(np.repeat(np.arange(KINDS), counts).tolist())


def describe(viewer: int, events: Sequence[Event]) -> str:
    return "\n".join([f"seen by p{viewer}", *map(_line, events)])


@lru_cache(maxsize=1 << 14)
def _line(event: Event) -> str:
    tiles = ["?" if tile == HIDDEN else str(TILES[tile]) for tile in event.tiles]
    if event.kind in _WORDS:
        return " ".join([f"p{event.seat}", _WORDS[event.kind], *tiles])
    shown = f" shows {' '.join(tiles)}," if tiles else ""
    return f"p{event.seat}{shown} {action_name(event.kind)}"

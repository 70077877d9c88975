"""The winning hands that a rack could become, in a game with discards.

A winning hand is melds of as many tiles as the rack keeps. A tile that `fits` the table is a meld
alone. A hand's weight is the product, over the tiles that the rack lacks, of their copies to come
times `RARITY`. So the sum of all weights grows with the chance of going out soon.

The hands are the paths through a graph. Each held tile in turn is given up or put in a meld, and a
node is the tiles that are left. Sums are kept apart by the size of the melds so far.
"""

from typing import Annotated

from ..rulebook.melds import MIN_MELD
from ..rulebook.tiles import KINDS
from .jit import Array, Short, bit_index, count_bits, kernel
from .state import State, all_tiles, mover
from .tiles import (
    COLUMN,
    JOKER,
    LANE,
    NUMBERED,
    Tiles,
    copies,
    get,
    highest_numbered,
    level_of,
    lowest,
    minus,
    neighbours,
    only,
    plus,
    put,
    same,
    single,
    size,
)

RARITY = 0.01
LARGEST_HAND = 15
#: A joker fills any gap, so it counts as this many copies of every tile.
_HELD_JOKER, _JOKER_TO_COME = 3.0, 0.5
_FLOOR = 0.01  # so that a tile's last copy still shows its gain when it is on offer
_LONGEST_RUN = 2 * MIN_MELD - 1  # a longer one is two
_MOST_LACKING = MIN_MELD - 1  # in one meld
_MOST_LONE = 3  # tiles that are lacking and fit the table
_MELDS = 17  # of up to five tiles, that one tile lies in
_LAYERS = LARGEST_HAND + 4  # with the tile to discard, the trump, the start and the finish
_WIDEST = 256  # A layer stops growing here. Those of real games reach about half of it.

BySize = Annotated[list[float], LARGEST_HAND + 1]


class Node:
    left: Tiles
    #: The weights of the paths that lead here, and of those from here that complete them.
    before: BySize
    after: BySize


class Edge:
    source: Short
    target: Short
    #: Of its meld, or 0 if it makes none.
    size: Short
    #: The tiles that its meld lacks, or the one that it gives up.
    tiles: int
    weight: float


class Hands:
    weights: Annotated[list[float], KINDS]
    melds: Annotated[list[int], _MELDS]
    nodes: Annotated[list[Node], _LAYERS * _WIDEST]
    edges: Annotated[list[Edge], _LAYERS * _WIDEST * (_MELDS + 1)]
    node_count: int
    edge_count: int


@kernel
def weigh_hands(
    hands: Hands, game: State, fits: int, to_come: Tiles, gains: Array, spared: Array
) -> float:
    """The sum of the weights. Adds what one more of each tile would gain, and one fewer leave."""
    rack = get(mover(game).rack)
    goal = size(rack) - (not game.must_take)
    if not 0 < goal <= LARGEST_HAND:
        return 0.0
    held = plus(rack, single(game.trump))  # The trump waits until it wins the game.
    wild = _HELD_JOKER * copies(held, JOKER) + _JOKER_TO_COME * copies(to_come, JOKER)
    for tile in range(JOKER):
        hands.weights[tile] = RARITY * (copies(to_come, tile) + wild + _FLOOR)
    _build(hands, only(held, NUMBERED), all_tiles(game.rules).ones, fits)
    _finish(hands, goal, fits)

    for index in range(hands.edge_count - 1, -1, -1):
        edge = hands.edges[index]
        source, target, through = hands.nodes[edge.source], hands.nodes[edge.target], 0.0
        for count in range(LARGEST_HAND + 1 - edge.size):
            onward = edge.weight * target.after[count + edge.size]
            source.after[count] += onward
            through += source.before[count] * onward
        tiles = edge.tiles
        while tiles:
            tile = bit_index(tiles)
            tiles &= tiles - 1
            if edge.size:
                gains[tile] += through / hands.weights[tile]
                gains[JOKER] += through / hands.weights[tile]
            else:
                spared[tile] += through
    return hands.nodes[0].after[0]


@kernel
def _build(hands: Hands, held: Tiles, deck: int, fits: int) -> None:
    """Make the graph, a layer for each held tile, and sum the paths up to each node."""
    hands.node_count = hands.edge_count = first = near = 0
    hands.nodes[_node(hands, 0, held)].before[0] = 1
    while held.ones:
        # Taking neighbours one after another keeps the layers narrow.
        tile = highest_numbered(held.ones & near if held.ones & near else held.ones)
        near |= tile | neighbours(tile)
        melds, stop = _list_melds(hands, tile, held.ones, deck, fits), hands.node_count
        for source in range(first, stop):
            left = get(hands.nodes[source].left)
            _link(hands, source, _node(hands, stop, only(left, ~tile)), 0, left.ones & tile)
        for source in range(first, stop):
            left = get(hands.nodes[source].left)
            for meld in hands.melds[: melds if left.ones & tile else 0]:
                lacking = meld & ~left.ones
                if count_bits(lacking) <= _MOST_LACKING and hands.node_count - stop < _WIDEST:
                    target = _node(hands, stop, minus(left, single(meld)))
                    _link(hands, source, target, count_bits(meld), lacking)
        held, first = minus(held, single(tile)), stop


@kernel
def _finish(hands: Hands, goal: int, fits: int) -> None:
    """A path ends with the goal's size, after it may have drawn a few tiles that fit."""
    for _ in range(_MOST_LONE):
        source, tiles = hands.node_count - 1, fits
        hands.nodes[source].after[goal] = 1
        target = _node(hands, hands.node_count, single(0))
        while tiles:
            _link(hands, source, target, 1, lowest(tiles))
            tiles &= tiles - 1
    hands.nodes[hands.node_count - 1].after[goal] = 1


@kernel
def _list_melds(hands: Hands, tile: int, held: int, deck: int, fits: int) -> int:
    count, level = _listed(hands, 0, tile, held, fits), level_of(tile)
    for length in range(MIN_MELD, _LONGEST_RUN + 1):
        for below in range(max(level + length - LANE, 0), min(level + 1, length)):
            count = _listed(hands, count, (tile >> below) * ((1 << length) - 1), held, deck)
    group = COLUMN << level
    others = group & ~tile
    while others:
        count = _listed(hands, count, group ^ lowest(others), held, deck)
        others &= others - 1
    return _listed(hands, count, group, held, deck)


@kernel
def _listed(hands: Hands, count: int, meld: int, held: int, deck: int) -> int:
    hands.melds[count] = meld
    return count + (not meld & ~deck and count_bits(meld & ~held) <= _MOST_LACKING)


@kernel
def _node(hands: Hands, first: int, left: Tiles) -> int:
    """The node of these tiles, from `first` on. It is made if there is none."""
    for index in range(first, hands.node_count):
        if same(hands.nodes[index].left, left):
            return index
    node = hands.nodes[hands.node_count]
    put(node.left, left)
    for count in range(LARGEST_HAND + 1):
        node.before[count] = node.after[count] = 0
    hands.node_count += 1
    return hands.node_count - 1


@kernel
def _link(hands: Hands, source: int, target: int, meld_size: int, tiles: int) -> None:
    edge, weight = hands.edges[hands.edge_count], 1.0
    edge.source, edge.target, edge.size, edge.tiles = source, target, meld_size, tiles
    while tiles and meld_size:
        weight *= hands.weights[bit_index(tiles)]
        tiles &= tiles - 1
    edge.weight = weight
    hands.edge_count += 1
    before, later = hands.nodes[source].before, hands.nodes[target].before
    for count in range(LARGEST_HAND + 1 - meld_size):
        later[count + meld_size] += weight * before[count]

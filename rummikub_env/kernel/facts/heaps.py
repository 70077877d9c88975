"""The questions about heaps of tiles that the facts are made of."""

from ..jit import kernel
from ..moves.dp import admit
from ..moves.leeway import amend, could_gain, could_lose, is_melds, survey
from ..moves.menus import make_room
from ..plays import Workspace
from ..state import State, all_tiles, mover
from ..tiles import JOKER, NUMBERED, Tiles, completing, copies, lowest, plus, size

ENDGAME_POOL = 10
#: The best play costs much on a larger rack, and says little. Two hoarders soon pass the first.
_SMALL_IN_A_DUEL, _SMALL = 20, 28


@kernel
def rack_is_small(game: State) -> bool:
    return size(mover(game).rack) <= (_SMALL_IN_A_DUEL if game.rules.players == 2 else _SMALL)


@kernel
def duel_is_ending(game: State) -> bool:
    """Whether the unseen tiles are close to being the rival's rack."""
    return game.rules.players == 2 and game.pool_size <= ENDGAME_POOL and not game.rules.discards


@kernel
def consider(work: Workspace, game: State, laid: Tiles, optional: Tiles) -> None:
    """Make the game's table, with these tiles, the heap that the next questions are about."""
    low = plus(game.table, laid)
    admit(work.search.dp, game.rules.deck, game.locked, 0)
    survey(work.leeway, work.search.dp, low, plus(low, optional))
    work.surveyed = work.leeway


@kernel
def reconsider(work: Workspace, game: State, laid: Tiles, optional: Tiles) -> None:
    """The same, more quickly, for a heap much like the last one to be considered in this game."""
    low = plus(game.table, laid)
    make_room(work.search.dp.store)
    amend(work.leeway, work.surveyed, work.search.dp, low, plus(low, optional))


@kernel
def heap_is_melds(work: Workspace) -> bool:
    return is_melds(work.leeway, work.search.dp)


@kernel
def fitting(work: Workspace, game: State, wanted: int) -> int:
    """Those of `wanted` with which the heap would be melds."""
    high = work.leeway.high
    faces = high.ones | game.locked[0].faces | game.locked[1].faces
    near = NUMBERED if copies(high, JOKER) else completing(faces, faces)
    return could_gain(
        work.leeway, work.search.dp, work.joints, wanted & near & all_tiles(game.rules).ones
    )


@kernel
def coming_free(work: Workspace, wanted: int) -> int:
    """Those of `wanted` without which the heap would be melds."""
    return could_lose(work.leeway, work.search.dp, work.joints, wanted)


@kernel
def meld_in_rack(game: State, tile: int, playable: int) -> int:
    """The tiles to add for a meld of three with this one, of picks where it can be, or 0."""
    picked, playable = game.picks.ones & NUMBERED, playable & NUMBERED
    for firsts, seconds in ((picked, picked), (picked, playable), (playable, playable)):
        first = lowest(firsts & completing(tile, seconds))
        if first:
            return tile | (first | lowest(seconds & completing(tile, first))) & ~picked
    return 0

"""What a play would lead to, for agents that look before they lay."""

from ..rulebook.melds import MIN_MELD
from .jit import Array, kernel
from .observe import write_bits
from .plays import Workspace, is_play, lay
from .state import State, mover
from .tiles import NUMBERED, Tiles, lowest, neighbours, plus, single


@kernel
def lets_out(work: Workspace, game: State, laid: Tiles, rack: Tiles) -> bool:
    """Whether an opened `rack` could go out after the mover lays a legal play, or nothing."""
    work.trial = game
    if laid.ones:
        lay(work, work.trial, laid)
    mover(work.trial).opened = True
    return rack.ones != 0 and is_play(work, work.trial, rack)


@kernel
def find_small_plays(
    work: Workspace, game: State, able: int, unseen: Tiles, sizes: Array, safe: Array
) -> None:
    """For each tile in `able`, the fewest tiles, of it and up to two neighbours, that make the
    picks a play, and whether one such play keeps a rack of the `unseen` tiles from going out.
    """
    sized = 0
    for count in (1, 2, MIN_MELD):
        waiting = able & ~sized & (NUMBERED if count > 1 else able)
        partners = able & NUMBERED
        while waiting:
            tile = lowest(waiting)
            met, kept_in = _try_partners(work, game, tile, partners, count, unseen)
            write_bits(sizes, met & ~sized, count)
            write_bits(safe, kept_in & waiting, 1)
            sized |= met
            waiting &= ~(tile | kept_in)
            if not kept_in:  # all its plays were tried, so no other tile need try them again
                partners &= ~tile


@kernel
def _try_partners(
    work: Workspace, game: State, tile: int, partners: int, count: int, unseen: Tiles
) -> tuple[int, int]:
    """Try plays that add `count` tiles until one is safe: all their tiles, and the safe one's."""
    met = 0
    firsts = partners & neighbours(tile) if count > 1 else tile
    while firsts:
        first = lowest(firsts)
        firsts ^= first
        seconds = firsts & neighbours(first) if count > 2 else first
        while seconds:
            added = tile | first | lowest(seconds)
            seconds &= seconds - 1
            play = plus(game.picks, single(added))
            if is_play(work, game, play):
                met |= added
                if not lets_out(work, game, play, unseen):
                    return met, added
    return met, 0

"""Near the end of a duel: which plays would let a rack of the unseen tiles go out."""

from ...rulebook.tiles import KINDS
from ..jit import kernel
from ..plays import Workspace, is_play
from ..preview import lets_out
from ..state import State, mover
from ..tiles import (
    JOKER_BIT,
    NUMBERED,
    Tiles,
    highest_numbered,
    lowest,
    minus,
    only,
    plus,
    single,
    sum_of_numbers,
)
from .heaps import meld_in_rack
from .records import ONE, Facts, flag, parts, tally


@kernel
def describe_threat(
    work: Workspace, game: State, playable: int, fits: int, unseen: Tiles, out: Facts
) -> None:
    threat, tried = out.totals.threat, playable & fits
    threat.exposed = flag(_is_unsafe(work, game, 0, unseen))
    safe = _safe_plays(work, game, tried, 0, unseen)
    # There are many whole melds to try, and they matter only where nothing less will do.
    if not safe and not game.picks.ones and mover(game).opened:
        tried = playable & NUMBERED
        safe = _safe_plays(work, game, tried & ~fits, playable, unseen)
    if playable & JOKER_BIT and not game.picks.ones and is_play(work, game, single(JOKER_BIT)):
        tried |= JOKER_BIT
        safe |= 0 if lets_out(work, game, single(JOKER_BIT), unseen) else JOKER_BIT
    for place in range(KINDS):
        out.tiles[place].safe = (safe >> place & 1) * ONE
        out.tiles[place].unsafe = ((tried & ~safe) >> place & 1) * ONE
    spare = minus(mover(game).rack, game.picks)
    tally(threat.safe, only(spare, safe))
    tally(threat.unsafe, only(spare, tried & ~safe))
    threat.dearest_safe = parts(sum_of_numbers(highest_numbered(safe)), game.rules.deck.numbers)


@kernel
def _safe_plays(work: Workspace, game: State, tiles: int, partners: int, unseen: Tiles) -> int:
    """Those that are safe to add to the picks: alone, or if there are `partners`, in a meld."""
    safe = 0
    while tiles:
        tile = lowest(tiles)
        added = meld_in_rack(game, tile, partners) if partners else tile
        if added and not _is_unsafe(work, game, added, unseen):
            safe |= added & tiles
        tiles &= ~(tile | safe)
    return safe


@kernel
def _is_unsafe(work: Workspace, game: State, added: int, unseen: Tiles) -> bool:
    """The play counts as part of the rival's rack, which saves making it and allows little more."""
    work.trial = game
    mover(work.trial).opened = True
    return is_play(work, work.trial, plus(plus(game.picks, single(added)), unseen))

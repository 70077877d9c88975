"""The shortest play of each tile, and what it would leave on the table for the rivals."""

from typing import NamedTuple

from ...rulebook.tiles import KINDS
from ..jit import bit_index, count_bits, kernel
from ..plays import Workspace
from ..state import State, mover, whole_table
from ..tiles import (
    NUMBERED,
    Tiles,
    completing,
    get,
    lowest,
    minus,
    only,
    plus,
    single,
)
from .heaps import (
    coming_free,
    consider,
    duel_is_ending,
    fitting,
    heap_is_melds,
    meld_in_rack,
    rack_is_small,
    reconsider,
)
from .records import ONE, Aftermath, Facts, among, flag, parts, tally

_LONGEST = 3


class Room(NamedTuple):
    """The tiles that fit on a table alone, and those that could be taken off it."""

    fits: int
    free: int


@kernel
def describe_plays(work: Workspace, game: State, playable: int, unseen: Tiles, out: Facts) -> int:
    """Returns the tiles that fit alone on the table with the picks."""
    spare = minus(mover(game).rack, game.picks)
    if rack_is_small(game) and not duel_is_ending(game):
        room = _describe_aftermaths(work, game, playable, unseen, out)
    else:
        consider(work, game, get(game.picks), single(0))
        room = Room(fitting(work, game, playable), 0)
    for place in range(KINDS):
        out.tiles[place].fits = (room.fits >> place & 1) * ONE
        out.tiles[place].comes_free = (room.free >> place & 1) * ONE
    tally(out.totals.spare_fitting, only(spare, room.fits))
    tally(out.totals.unseen_fitting, only(unseen, room.fits))
    return room.fits


@kernel
def _describe_aftermaths(
    work: Workspace, game: State, playable: int, unseen: Tiles, out: Facts
) -> Room:
    """Of the picks and of each tile. Returns the room that the picks leave."""
    picks = get(game.picks)
    consider(work, game, single(0), single(0))
    room = before = Room(fitting(work, game, NUMBERED), coming_free(work, NUMBERED))
    if picks.ones:
        room = _room_after(work, game, picks, before)
        if not out.totals.must_lay:
            _write(out.totals.aftermath, game, picks, before, room, unseen)
    singles = room.fits & playable if mover(game).opened else 0
    _describe_shortest(work, game, playable & NUMBERED, singles, before, unseen, out)
    return room


@kernel
def _describe_shortest(
    work: Workspace,
    game: State,
    playable: int,
    singles: int,
    before: Room,
    unseen: Tiles,
    out: Facts,
) -> None:
    # A longer play is seldom made by choice, and takes longer to find.
    waiting = playable
    for length in range(1, _LONGEST + 1 if out.totals.must_lay else 2):
        tiles = waiting
        while tiles:
            tile = lowest(tiles)
            added = _play_of(work, game, tile, length, singles, playable)
            if added:
                play = plus(game.picks, single(added))
                after = _room_after(work, game, play, before)
                if heap_is_melds(work):
                    _write(out.tiles[bit_index(tile)].aftermath, game, play, before, after, unseen)
                    _pass_on(out, tile, added & waiting, count_bits(added) - 1)
                    waiting &= ~added
            tiles &= waiting & ~tile


@kernel
def _room_after(work: Workspace, game: State, laid: Tiles, before: Room) -> Room:
    reconsider(work, game, laid, single(0))
    anew = work.leeway.affected
    fits, free = fitting(work, game, anew), coming_free(work, anew)
    return Room(before.fits & ~anew | fits, before.free & ~anew | free)


@kernel
def _play_of(
    work: Workspace, game: State, tile: int, length: int, singles: int, playable: int
) -> int:
    """Up to so many tiles, this one among them, that may make the picks a play, or else 0."""
    if length == 1:
        return tile & singles
    if length == _LONGEST:
        return meld_in_rack(game, tile, playable)
    if not mover(game).opened:
        return 0
    reconsider(work, game, plus(game.picks, single(tile)), single(0))
    second = fitting(work, game, playable & ~tile)
    return tile | lowest(second) if second else 0


@kernel
def _write(
    out: Aftermath, game: State, play: Tiles, before: Room, after: Room, unseen: Tiles
) -> None:
    stuck = only(unseen, ~after.fits)
    out.admits = parts(among(unseen, after.fits & ~before.fits), 2)
    out.shuts_out = parts(among(unseen, before.fits & ~after.fits), 2)
    out.frees_for = parts(among(stuck, completing(after.free & ~before.free, unseen.ones)), 6)
    out.borders = parts(among(stuck, completing(play.ones, unseen.ones | game.table.ones)), 6)
    out.reserve = parts(among(minus(mover(game).rack, play), after.fits), 2)
    out.old_tiles = parts(among(play, whole_table(game).ones), 2)
    out.shared_tiles = parts(among(play, unseen.ones), 2)


@kernel
def _pass_on(out: Facts, first: int, tiles: int, needed: int) -> None:
    """The tiles of one play share its facts."""
    while tiles:
        facts = out.tiles[bit_index(tiles)]
        tiles &= tiles - 1
        facts.aftermath = out.tiles[bit_index(first)].aftermath
        facts.needs_one, facts.needs_two = flag(needed == 1), flag(needed == 2)

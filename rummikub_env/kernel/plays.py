"""A game's questions to the move generator."""

from typing import Annotated

from ..rulebook.tiles import MAX_JOKERS
from .hands import Hands
from .jit import count_bits, kernel
from .melds import NO_MELD, MeldBits, get_meld, meld_tiles, put_meld
from .moves.arrange import Arranger, Table, rearrange, settle_jokers
from .moves.case import Case, lock, unlock_all
from .moves.leeway import Joints, Leeway
from .moves.search import CaseSearch, best_play, best_worth, has_play, playable
from .moves.split import replacements, swap_is_open
from .state import State, move_to_table, mover
from .tiles import JOKER_BIT, LANE_BITS, Tiles, get, lowest, minus, only, plus, put, single, size


class Workspace:
    """Scratch memory for one thread. No answer depends on what it held before."""

    search: CaseSearch
    arranger: Arranger
    #: A heap that facts are being asked of, and the one that it amends.
    leeway: Leeway
    surveyed: Leeway
    joints: Joints
    hands: Hands
    #: Where searches start on the stack of cases: 0, except inside another search.
    base: int
    locked: Annotated[list[MeldBits], MAX_JOKERS]
    #: The separate opening, if any, that a turn begins with; `locked` is the table's after it.
    opening: Tiles
    best_opening: Case
    #: A game to try things on, and one rebuilt from an observation.
    trial: State
    seen: State


@kernel
def _blank(case: Case, game: State) -> None:
    case.deck = game.rules.deck
    for tiles in (case.table, case.picks, case.spare, case.extra):
        put(tiles, single(0))
    for slot in range(MAX_JOKERS):
        put_meld(case.locked[slot], NO_MELD)
        case.swappable[slot] = 0
    case.freed = case.least_faces = case.points = 0
    case.joker_levels = LANE_BITS


@kernel
def pose(work: Workspace, game: State, picks: Tiles, spare: Tiles) -> None:
    """Stack the case of the mover's plays that lay `picks` and any of `spare`."""
    case = work.search.cases.stack[work.base]
    _blank(case, game)
    put(case.picks, picks)
    put(case.spare, spare)
    if not mover(game).opened:
        case.points = game.rules.opening_points
        return
    case.table, case.locked = game.table, game.locked
    for slot in range(MAX_JOKERS):
        case.swappable[slot] = replacements(case, get_meld(game.locked[slot]))


@kernel
def next_tiles(work: Workspace, game: State, picks: Tiles, spare: Tiles, wanted: int) -> int:
    """Those of `wanted` that some legal play holds together with `picks`."""
    pose(work, game, picks, spare)
    return playable(work.search, work.base, wanted)


@kernel
def is_play(work: Workspace, game: State, tiles: Tiles) -> bool:
    pose(work, game, tiles, single(0))
    return has_play(work.search, work.base)


@kernel
def table_is_melds(work: Workspace, game: State) -> bool:
    """Whether the unlocked tiles make melds, as they do after every legal play."""
    if game.rules.locked_jokers and game.table.ones & JOKER_BIT:
        return False
    case = work.search.cases.stack[work.base]
    _blank(case, game)
    case.picks = game.table
    return has_play(work.search, work.base)


@kernel
def winning_discard(work: Workspace, game: State, picks: Tiles, spare: Tiles, able: int) -> int:
    """The lowest spare tile without which the rack is a play, or 0. Only `able` can be laid."""
    rack, stuck = plus(picks, spare), spare.ones & ~able
    if count_bits(stuck) > 1 or size(rack) == 1:
        return 0
    candidates = stuck if stuck else spare.ones
    while candidates:
        tile = lowest(candidates)
        candidates ^= tile
        if is_play(work, game, minus(rack, single(tile))):
            return tile
    return 0


@kernel
def best_tiles(work: Workspace, game: State, measure: int, spend_jokers: bool) -> Tiles:
    """A best legal play that holds the picks, or no tiles."""
    picks = get(game.picks)
    spare = only(minus(mover(game).rack, picks), -1 if spend_jokers else ~JOKER_BIT)
    pose(work, game, picks, spare)
    if game.must_take or not has_play(work.search, work.base):
        return single(0)
    pose(work, game, picks, spare)
    extra = best_play(work.search, work.base, measure, 0)
    if game.rules.discards and size(picks) + size(extra) == size(mover(game).rack):
        return _best_keeping_one(work, game, picks, spare, measure)
    return plus(picks, extra)


@kernel
def _best_keeping_one(
    work: Workspace, game: State, picks: Tiles, spare: Tiles, measure: int
) -> Tiles:
    most, best_kept, candidates = 0, 0, spare.ones
    while candidates:
        kept = lowest(candidates)
        candidates ^= kept
        pose(work, game, picks, minus(spare, single(kept)))
        found = best_worth(work.search, work.base, measure, most)
        if found > most:
            most, best_kept = found, kept
    result = single(0)
    if most:
        pose(work, game, picks, minus(spare, single(best_kept)))
        result = best_play(work.search, work.base, measure, most - 1)
    is_legal = result.ones != 0 or (spare.ones != 0 and is_play(work, game, picks))
    return plus(picks, result) if is_legal else single(0)


@kernel
def lay(work: Workspace, game: State, tiles: Tiles) -> None:
    """Make a legal play, with the engine choosing where jokers end."""
    opened = mover(game).opened
    work.locked = game.locked
    if game.rules.locked_jokers and _may_change_locks(work, game, tiles):
        pose(work, game, tiles, single(0))
        settle_jokers(work.arranger, work.search, work.base)
        for slot in range(MAX_JOKERS):
            settled = get_meld(work.arranger.locked[slot])
            if opened:
                put_meld(work.locked[slot], settled)
            elif settled.faces:
                lock(work.locked, settled)
    move_to_table(game, tiles, work.locked)


@kernel
def _may_change_locks(work: Workspace, game: State, tiles: Tiles) -> bool:
    """False for the usual play, which lays no joker and needs nothing of the locked melds."""
    if tiles.ones & JOKER_BIT:
        return True
    if not mover(game).opened or not game.locked[0].faces:
        return False
    pose(work, game, tiles, single(0))
    case = work.search.cases.stack[work.base]
    if swap_is_open(case):
        return True
    unlock_all(case.locked)
    return not has_play(work.search, work.base)


@kernel
def lay_sparingly(work: Workspace, game: State, table: Table, tiles: Tiles) -> None:
    """Like `lay`, but keeping melds of `table` whole comes before short joker melds."""
    kept = single(0)
    has_jokers = game.locked[0].faces or tiles.ones & JOKER_BIT
    if has_jokers and game.rules.locked_jokers and mover(game).opened:
        for meld in table.melds:
            if meld.faces and not meld.wild:
                put(game.table, minus(game.table, meld_tiles(meld)))
                if is_play(work, game, tiles):
                    kept = plus(kept, meld_tiles(meld))
                else:
                    put(game.table, plus(game.table, meld_tiles(meld)))
    lay(work, game, tiles)
    put(game.table, plus(game.table, kept))


@kernel
def update_table(work: Workspace, game: State, table: Table, after_opening: bool) -> None:
    """Bring the melds of `table` up to date with the game."""
    rest = work.arranger.rest
    _blank(rest, game)
    rest.picks, rest.locked = game.table, game.locked
    # Only free jokers can be arranged to make an opening look too small.
    points = game.rules.opening_points if after_opening and not game.rules.locked_jokers else 0
    rearrange(work.arranger, work.search, table, points)

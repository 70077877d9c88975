"""How far the mover is from going out, and which tiles would bring it nearer."""

from ...rulebook.tiles import KINDS
from ..jit import bit_index, kernel
from ..melds import NO_MELD, get_meld, meld_tiles, put_meld, stood_for
from ..moves.best import begin, most_worth
from ..moves.case import Case, available
from ..moves.losses import BY_POINTS, BY_TILES
from ..plays import Workspace, pose
from ..state import State, mover, set_table, whole_table
from ..tiles import (
    JOKER,
    JOKER_BIT,
    NUMBERED,
    Tiles,
    copies,
    get,
    lowest,
    meldable,
    minus,
    only,
    plus,
    put,
    same,
    single,
    size,
)
from .heaps import (
    ENDGAME_POOL,
    coming_free,
    consider,
    duel_is_ending,
    fitting,
    rack_is_small,
    reconsider,
)
from .records import FLAGGED, ONE, Facts, among, flag, parts, tally

#: With more loose tiles than this, going out is too far off for their outs to matter.
_FEW_LOOSE = 8


@kernel
def describe_outlook(
    work: Workspace, game: State, playable: int, unseen: Tiles, out: Facts
) -> Tiles:
    """Returns the loose tiles. In a large rack, those that are in no play stand for them."""
    seat, outlook = mover(game), out.totals.outlook
    loose = only(minus(seat.rack, game.picks), ~playable)
    if rack_is_small(game):
        waits = not seat.opened and whole_table(game).ones != 0
        once_opened = size(best_play(work, game, True, -1)) if waits else 0
        exact = seat.opened and not game.rules.discards
        best = best_play(work, game, seat.opened, playable if exact else -1)
        outlook.gain_by_opening = parts(max(once_opened - size(best), 0), 2)
        outlook.can_swap = flag(seat.opened and not same(work.trial.table, game.table))
        loose = minus(seat.rack, best)
        if (size(loose) <= _FEW_LOOSE or game.rules.discards) and not duel_is_ending(game):
            _describe_draws(work, game, best, loose, unseen, out)
        if size(loose) < FLAGGED:
            outlook.loose_is[size(loose)] = ONE
    tally(outlook.loose, loose)
    return loose


@kernel
def best_play(work: Workspace, game: State, with_table: bool, possible: int) -> Tiles:
    """The most tiles, or late in the game the most points, that the mover could meld.

    It leaves the game that they are melded in as `work.trial`.
    """
    work.trial = game
    trial, picks, search = work.trial, get(game.picks), work.search
    mover(trial).opened = True
    if not with_table:
        set_table(trial, single(0), NO_MELD, NO_MELD)
    _unlock_swappable(trial)
    pose(work, trial, picks, only(minus(mover(game).rack, picks), possible))
    case = search.cases.stack[work.base]
    put(case.spare, only(case.spare, _meldable(case)))
    begin(search.best, BY_POINTS if game.pool_size <= ENDGAME_POOL else BY_TILES, case.spare)
    gains = most_worth(search.best, search.dp, case, 0) > 0
    return plus(picks, search.best.tiles) if gains else picks


@kernel
def _meldable(case: Case) -> int:
    high = available(case)
    faces = high.ones | case.locked[0].faces | case.locked[1].faces
    return meldable(faces, copies(high, JOKER)) | JOKER_BIT


@kernel
def _unlock_swappable(game: State) -> None:
    """One walk knows no swaps. To unlock what the rack could swap allows only a little more."""
    for meld in game.locked:
        if stood_for(game.rules.deck, get_meld(meld)) & mover(game).rack.ones:
            put(game.table, plus(game.table, meld_tiles(meld)))
            put_meld(meld, NO_MELD)


@kernel
def _describe_draws(
    work: Workspace, game: State, melded: Tiles, loose: Tiles, unseen: Tiles, out: Facts
) -> None:
    outlook, wanted = out.totals.outlook, unseen.ones | game.discard
    own = mover(game).rack.ones if game.rules.discards else 0
    consider(work, work.trial, melded, loose)
    fits = fitting(work, work.trial, wanted)
    once = twice = thrice = replaceable = hopeless = 0
    waiting = loose.ones & NUMBERED
    while waiting:
        tile = lowest(waiting)
        waiting ^= tile
        outs = _outs(work, melded, tile, loose, wanted)
        replaceable |= coming_free(work, own & ~tile & ~replaceable)
        once, twice, thrice = once | outs, twice | once & outs, thrice | twice & outs
        out.tiles[bit_index(tile)].outs = parts(among(unseen, outs), 4)
        hopeless += among(unseen, outs) == 0
    if game.must_take and game.discard & NUMBERED:
        outs = _outs(work, melded, game.discard, loose, unseen.ones)
        out.tiles[bit_index(game.discard)].outs = parts(among(unseen, outs), 4)

    for place in range(KINDS):
        facts = out.tiles[place]
        facts.fits_melds = (fits >> place & 1) * ONE
        facts.melds_loose = ((once >> place & 1) + (twice >> place & 1)) * ONE
        facts.replaceable = (replaceable >> place & 1) * ONE
    outlook.without_outs = parts(hopeless, 2)
    outlook.draw_fits, outlook.draw_melds_one = _share(unseen, fits, 4), _share(unseen, once, 8)
    outlook.draw_melds_two = _share(unseen, twice, 8)
    outlook.draw_melds_three = _share(unseen, thrice, 16)
    needed = size(loose) - _discards_before_winning(game)
    if needed <= 3:
        outlook.draw_wins = _share(unseen, (fits | once, once, twice, thrice)[max(needed, 0)], 16)


@kernel
def _outs(work: Workspace, melded: Tiles, tile: int, loose: Tiles, wanted: int) -> int:
    """Those of `wanted` with which the melds would take this tile, and any other loose ones."""
    reconsider(work, work.trial, plus(melded, single(tile)), minus(loose, single(tile)))
    return fitting(work, work.trial, wanted)


@kernel
def _discards_before_winning(game: State) -> int:
    """The loose tiles that the mover is rid of by the end of the turn after its next draw."""
    return (1 if game.must_take else 2) if game.rules.discards else 0


@kernel
def _share(unseen: Tiles, bits: int, times: int) -> int:
    return parts(times * among(unseen, bits), max(size(unseen), 1))

"""The facts that take only counting."""

from ..jit import count_bits, kernel
from ..observe import Observation, read_counts
from ..state import State, mover, whole_table
from ..tiles import (
    JOKER,
    NUMBERED,
    Tiles,
    completing,
    copies,
    level_of,
    minus,
    neighbours,
    only,
    size,
    value,
)
from .heaps import ENDGAME_POOL
from .records import FLAGGED, ONE, Clock, Race, SeatFacts, TileFacts, among, flag, parts


@kernel
def strays_of(game: State, unseen: Tiles) -> Tiles:
    theirs = unseen.ones | whole_table(game).ones | game.picks.ones
    return only(unseen, NUMBERED & ~completing(theirs, theirs))


@kernel
def describe_tile(
    out: TileFacts, game: State, place: int, loose: Tiles, unseen: Tiles, strays: int, taken: int
) -> None:
    tile, spare, table = 1 << place, minus(mover(game).rack, game.picks), whole_table(game)
    out.named, out.is_joker = ONE, flag(place == JOKER)
    out.spare, out.picked = copies(spare, place) * ONE, copies(game.picks, place) * ONE
    out.on_table, out.unseen = copies(table, place) * ONE, copies(unseen, place) * ONE
    out.loose = copies(loose, place) * ONE
    if place == JOKER:
        return
    level, last, near = level_of(tile), game.rules.deck.numbers - 1, neighbours(tile)
    out.number, out.at_edge = (
        parts(2 * level - last, 8),
        parts(max(2 - min(level, last - level), 0), 2),
    )
    out.pair_outs = parts(among(unseen, completing(tile, loose.ones & ~tile)), 4)
    out.picked_partners, out.spare_partners = (
        _kinds(game.picks.ones, near),
        _kinds(spare.ones, near),
    )
    out.loose_partners, out.table_partners = _kinds(loose.ones, near), _kinds(table.ones, near)
    out.taken_partners, out.stray_partners = 2 * _kinds(taken, near), 2 * _kinds(strays, near)
    out.unseen_partners = parts(among(unseen, near), 8)


@kernel
def _kinds(tiles: int, near: int) -> int:
    return parts(min(count_bits(tiles & near), 4), 2)


@kernel
def taken_by_next(game: State, seen: Observation) -> int:
    return read_counts(seen.taken[1]).ones if game.rules.discards else 0


@kernel
def describe_seat(out: SeatFacts, game: State, seen: Observation, seat: int) -> None:
    rack, limit = seen.rack_size[seat], game.rules.hold_limit
    out.opened, out.just_laid = flag(seen.opened[seat] > 0), flag(seen.last_laid[seat] > 0)
    out.rack, out.small_rack = parts(rack, 16), parts(min(rack, 8), 4)
    if limit:
        out.near_limit, out.at_limit = flag(rack + 1 >= limit), flag(rack >= limit)
        out.over_limit = parts(max(-4, min(rack - limit, 4)), 2)


@kernel
def describe_clock(out: Clock, game: State, seen: Observation) -> None:
    pool, players = game.pool_size, game.rules.players
    out.pool, out.small_pool = parts(pool, 32), parts(min(pool, 16), 8)
    if pool < FLAGGED:
        out.pool_is[pool] = ONE
    out.pool_leaves[pool % players] = out.rivals_are[players - 2] = ONE
    out.endgame, out.last_turn = flag(pool <= ENDGAME_POOL), flag(pool < players)
    out.last_round, out.last_two_rounds = flag(pool <= players), flag(pool <= 2 * players)
    out.passes, out.others_passed = parts(seen.passes, 2), flag(seen.passes == players - 1)
    out.just_opened = flag(game.just_opened)


@kernel
def describe_race(out: Race, game: State, seen: Observation, loose: Tiles, unseen: Tiles) -> None:
    fewest = int(seen.rack_size[1])
    for seat in range(2, game.rules.players):
        fewest = min(fewest, seen.rack_size[seat])
    # Values are times the count of unseen tiles, to stay whole.
    count, mean = max(size(unseen), 1), value(unseen)
    rival = fewest * mean
    lead = rival - count * value(minus(mover(game).rack, game.picks))
    out.rival_value = parts(rival, 128 * count)
    out.mean_unseen = parts(2 * mean - (game.rules.deck.numbers + 2) * count, 2 * count)
    out.fine_lead, out.lead = parts(_within(lead, 32 * count), 8 * count), parts(lead, 32 * count)
    out.coarse_lead = parts(lead, 96 * count)
    out.lead_after_draw = parts(_within(lead - mean, 16 * count), 4 * count)
    out.lead_after_best_play = parts(rival - count * value(loose), 64 * count)


@kernel
def _within(amount: int, most: int) -> int:
    return max(-most, min(amount, most))

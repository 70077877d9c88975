"""Judges an explicit table by the rule book, and says in a player's words what is wrong with it.

The referee shares no search with the kernel, and so checks it independently. Each `judge_`
function returns the fault that it finds, or None.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from rummikub_env.rulebook.locks import identity, judge_locks, locks_of
from rummikub_env.rulebook.melds import Meld, every_meld, tiles_on, without
from rummikub_env.rulebook.plain_position import PlainPosition
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tiles import JOKER, Tile, format_tiles


def judge_turn(
    position: PlainPosition,
    table: Sequence[Meld],
    discard: Tile | None = None,
    trump: bool = False,
    can_play: bool = False,
) -> str | None:
    """The mover leaves `table` and discards `discard`, having first taken the trump if `trump`.

    `can_play` says that some play exists, which the hold limit needs to know.
    """
    rules = position.rules
    rack = [*position.rack, position.trump] if trump and position.trump else list(position.rack)
    if _identities(rules, table) != _identities(rules, position.table):
        opened = position.opened[position.player]
        if trump and rules.play_after_opening and not opened:
            fault = _judge_two_plays(rules, position.table, rack, table)
        else:
            fault = judge_play(rules, position.table, rack, opened, table)
        if fault:
            return fault
    elif not position.just_opened:
        if not rules.discards:
            return "a play lays at least one tile from the rack"
        if can_play and (fault := judge_holding(position)):
            return fault
    if not rules.discards:
        return None

    laid = without(tiles_on(table), tiles_on(position.table))
    kept = without(rack, laid)
    if not kept:
        return "one tile must be kept back to discard"
    if discard and discard not in kept:
        return f"the rack has no {discard} left to discard"
    if trump and (len(kept) > 1 or position.trump not in laid):
        return f"the trump, {position.trump}, may be taken only to lay it and win in the same turn"
    return None


def judge_holding(position: PlainPosition) -> str | None:
    """The mover has a play, and ends the turn without one."""
    limit, held = position.rules.limit_in_force, len(position.rack)
    if limit is None or held < limit:
        return None
    reason = f" and hold {held} tiles (the limit is {limit})" if limit > 1 else ""
    when = " before you discard" if position.rules.discards else ""
    return f"you have a play{reason}, so you must make one{when}"


def judge_play(
    rules: Rules, before: Sequence[Meld], rack: Iterable[Tile], opened: bool, after: Sequence[Meld]
) -> str | None:
    """One play turns the table `before` into `after`. Both consist of valid melds."""
    if gone := without(tiles_on(before), tiles_on(after)):
        return f"{format_tiles(gone)} must stay on the table"
    laid = without(tiles_on(after), tiles_on(before))
    if foreign := without(laid, rack):
        return f"the new table needs {format_tiles(foreign)} more than the table and the rack hold"
    if not laid:
        return "the table can be rearranged only in a play that lays a tile from the rack"
    if not opened:
        return _judge_opening(rules, before, after)
    return judge_locks(rules, before, after, laid) if rules.locked_jokers else None


def interchangeable(rules: Rules, table: Sequence[Meld], other: Sequence[Meld]) -> bool:
    """Whether two tables allow the same plays: they have the same tiles and locked melds."""
    same_tiles = sorted(tiles_on(table)) == sorted(tiles_on(other))
    return same_tiles and locks_of(rules, table) == locks_of(rules, other)


def _judge_opening(rules: Rules, before: Sequence[Meld], after: Sequence[Meld]) -> str | None:
    new = list(after)
    for meld in before:
        alike = [other for other in new if identity(rules, other) == identity(rules, meld)]
        if not alike:
            return f"an opening is made from the rack alone, so {meld} must stay as it is"
        new.remove(meld if meld in alike else alike[0])
    points = sum(meld.points for meld in new)
    if points < rules.opening_points:
        return f"an opening needs {rules.opening_points} points, and this one has {points}"
    return None


def _judge_two_plays(
    rules: Rules, before: Sequence[Meld], rack: Sequence[Tile], after: Sequence[Meld]
) -> str | None:
    """A win with the trump is one move that hides its opening, so every opening is tried."""
    if fault := judge_play(rules, before, rack, True, after):
        return fault
    laid = without(tiles_on(after), tiles_on(before))
    for opening in _openings(rules, laid, _melds_within(rules, laid)):
        between = [*before, *opening]
        if _identities(rules, between) == _identities(rules, after):
            return None
        objection = judge_play(rules, between, without(laid, tiles_on(opening)), True, after)
        if not objection:
            return None
        fault = fault or f"after the opening {', '.join(map(str, opening))}: {objection}"
    return fault or f"{format_tiles(laid)} hold no opening of {rules.opening_points} points"


def _melds_within(rules: Rules, tiles: Sequence[Tile]) -> list[Meld]:
    """Every meld that can be made of these tiles, the likeliest to serve as an opening first."""
    melds = [
        Meld(tuple(JOKER if face in wild else face for face in faces), faces)
        for faces in sorted(every_meld(rules.numbers, rules.colours))
        for jokers in range(tiles.count(JOKER) + 1)
        for wild in combinations(faces, jokers)
        if all(face in wild or face in tiles for face in faces)
    ]
    return sorted(melds, key=lambda meld: (meld.has_joker, -meld.points))


def _openings(
    rules: Rules, tiles: Sequence[Tile], melds: Sequence[Meld], chosen: tuple[Meld, ...] = ()
) -> Iterator[tuple[Meld, ...]]:
    """The openings that add some of `melds` to `chosen`, out of `tiles`.

    Each stops at the threshold, since further melds can as well be part of the second play.
    """
    short = rules.opening_points - sum(meld.points for meld in chosen)
    if chosen and short <= 0:
        yield chosen
    elif sum(tile.number or rules.numbers for tile in tiles) >= short:
        fitting = [meld for meld in melds if not without(meld.tiles, tiles)]
        for index, meld in enumerate(fitting):
            rest = without(tiles, meld.tiles)
            yield from _openings(rules, rest, fitting[index:], (*chosen, meld))


def _identities(rules: Rules, table: Iterable[Meld]) -> Counter[tuple[Tile, ...]]:
    return Counter(identity(rules, meld) for meld in table)

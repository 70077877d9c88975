"""The facts by name. Weights depend on each of them and on their order, so they never change.

Each is a byte, in parts of `ONE`. Counts are divided by a unit that brings them near to 1.
A tile is *loose* if the best play would leave it. The *melds* are the table and that play.
What is costly to work out is left at zero for a large rack, and where `Threat` takes its place.
"""

from typing import Annotated

from ...rulebook.rules import MAX_PLAYERS
from ...rulebook.tiles import KINDS
from ..jit import Byte, dtype_of, kernel
from ..observe import MOST
from ..tiles import JOKER, Tiles, copies, only, size, value

ONE = 16
#: How many of the smallest pools, and of the smallest counts of loose tiles, have a flag each.
FLAGGED = 7


class Aftermath:
    """What a play does to the table, against the table as it lies."""

    #: The unseen tiles that would newly fit on it alone, and those that no longer would.
    admits: Byte
    shuts_out: Byte
    #: The unseen tiles that could meld, two at a time, with a tile that newly comes free.
    frees_for: Byte
    #: The unseen tiles that fit nowhere and lie next to the play.
    borders: Byte
    #: The mover's other tiles that would then fit alone.
    reserve: Byte
    #: The play's tiles whose twin is on the table, and those whose twin is unseen.
    old_tiles: Byte
    shared_tiles: Byte


class TileFacts:
    #: Whether an action names it. Other tiles get only the next four, `outs` and `replaceable`.
    named: Byte
    #: Whether it fits alone on the table with the picks, and whether it could be taken off.
    fits: Byte
    comes_free: Byte
    #: Whether it fits alone in the melds, and the loose tiles that one more of it would meld.
    fits_melds: Byte
    melds_loose: Byte

    playable: Byte
    number: Byte
    is_joker: Byte
    at_edge: Byte
    #: Its copies: in the rack but not picked, picked, on the table, unseen and loose.
    spare: Byte
    picked: Byte
    on_table: Byte
    unseen: Byte
    loose: Byte
    #: Whether an equally large play could do without it.
    replaceable: Byte
    #: For a loose tile, the unseen ones that would meld it: anyhow, and with another loose one.
    outs: Byte
    pair_outs: Byte
    #: The kinds of tile that could share a meld of three with it, in each of these heaps.
    picked_partners: Byte
    spare_partners: Byte
    loose_partners: Byte
    table_partners: Byte
    unseen_partners: Byte
    taken_partners: Byte
    stray_partners: Byte
    #: Near the end of a duel, whether its shortest play lets all the unseen tiles go out.
    unsafe: Byte
    safe: Byte
    #: Whether it makes the picks a play with one more tile, or two; and what its play leaves.
    needs_one: Byte
    needs_two: Byte
    aftermath: Aftermath


class Tally:
    few: Byte
    count: Byte
    value: Byte
    jokers: Byte


class SeatFacts:
    opened: Byte
    just_laid: Byte
    rack: Byte
    small_rack: Byte
    #: Whether it would be at the hold limit after one draw, is at it, and how far it is over.
    near_limit: Byte
    at_limit: Byte
    over_limit: Byte


class Clock:
    """How near the end is, and who gets there."""

    pool: Byte
    small_pool: Byte
    pool_is: Annotated[list[Byte], FLAGGED]
    #: The pool, modulo the players.
    pool_leaves: Annotated[list[Byte], MAX_PLAYERS]
    endgame: Byte
    last_turn: Byte
    last_round: Byte
    last_two_rounds: Byte
    rivals_are: Annotated[list[Byte], MAX_PLAYERS - 1]
    passes: Byte
    others_passed: Byte
    just_opened: Byte


class Race:
    """The rack's value against that expected of the rival with the fewest tiles."""

    rival_value: Byte
    mean_unseen: Byte
    fine_lead: Byte
    lead: Byte
    coarse_lead: Byte
    lead_after_draw: Byte
    lead_after_best_play: Byte


class Outlook:
    """How far the mover is from going out."""

    loose: Tally
    loose_is: Annotated[list[Byte], FLAGGED]
    #: For a seat yet to open: the loose tiles that the table would take.
    gain_by_opening: Byte
    #: Whether it could swap a joker, so that the loose tiles may be more than is said.
    can_swap: Byte
    without_outs: Byte
    #: The shares of the unseen tiles that fit the melds, that meld loose tiles, and that win.
    draw_fits: Byte
    draw_melds_one: Byte
    draw_melds_two: Byte
    draw_melds_three: Byte
    draw_wins: Byte


class Threat:
    """Near the end of a duel, where the rival holds most of the unseen tiles."""

    #: Whether they could all go out after the picks.
    exposed: Byte
    #: The unseen tiles that no meld holds without a joker. Each keeps a rival in.
    strays: Tally
    safe: Tally
    unsafe: Tally
    dearest_safe: Byte


class Totals:
    can_end_turn: Byte
    can_draw: Byte
    must_take: Byte
    must_lay: Byte
    seats: Annotated[list[SeatFacts], MAX_PLAYERS]
    clock: Clock
    race: Race
    outlook: Outlook
    threat: Threat
    spare: Tally
    picks: Tally
    unplayable: Tally
    table: Tally
    #: The spare and the unseen tiles that fit alone on the table with the picks.
    spare_fitting: Tally
    unseen_fitting: Tally
    unseen_jokers: Byte
    #: What the picks leave, if they are a play.
    aftermath: Aftermath


class Facts:
    tiles: Annotated[list[TileFacts], KINDS]
    #: The discard on offer, as if it were loose in the rack.
    offer: TileFacts
    totals: Totals


FACTS = dtype_of(Facts)


@kernel
def parts(amount: int, unit: int) -> int:
    """`amount / unit` as a fact."""
    return max(-MOST, min((2 * amount * ONE + unit) // (2 * unit), MOST))


@kernel
def flag(is_so: bool) -> int:
    return ONE if is_so else 0


@kernel
def among(tiles: Tiles, bits: int) -> int:
    return size(only(tiles, bits))


@kernel
def tally(out: Tally, tiles: Tiles) -> None:
    out.few, out.count = parts(min(size(tiles), 4), 2), parts(size(tiles), 12)
    out.value, out.jokers = parts(value(tiles), 80), parts(copies(tiles, JOKER), 1)

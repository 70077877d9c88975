"""A case: the plays from one position that share the choices made so far."""

from typing import Annotated

from ...rulebook.tiles import MAX_JOKERS
from ..jit import kernel
from ..melds import NO_MELD, Deck, MeldBits, put_meld
from ..tiles import JOKER, Tiles, copies, minus, numbered_value, only, plus, put


class Case:
    deck: Deck
    #: Unlocked table tiles, which must all be laid again.
    table: Tiles
    #: Rack tiles that must be laid, and those that may be.
    picks: Tiles
    spare: Tiles
    #: Rack tiles beyond the picks that the choices so far have laid.
    extra: Tiles
    #: Melds that can only grow.
    locked: Annotated[list[MeldBits], MAX_JOKERS]
    #: For each locked meld, the rack tiles that are still to be considered for a swap.
    swappable: Annotated[list[int], MAX_JOKERS]
    #: Swapped jokers that still need their new meld. Until then they count as `table` tiles.
    freed: int
    #: Freed jokers are alike, so their melds are chosen in one order only: `faces` from here up.
    least_faces: int
    #: The levels at which freed jokers may lie.
    joker_levels: int
    #: What the melds still to be made must be worth, in an opening.
    points: int
    #: What a search can still hope for here: a set of tiles, a score or a length.
    hope: int


@kernel
def needed(case: Case) -> Tiles:
    return plus(case.table, case.picks)


@kernel
def available(case: Case) -> Tiles:
    return plus(needed(case), case.spare)


@kernel
def rack_of(case: Case) -> Tiles:
    return plus(case.picks, case.spare)


@kernel
def take_from_rack(case: Case, tiles: Tiles) -> None:
    """Use rack tiles for a choice, picks before spare ones."""
    unpicked = minus(tiles, case.picks)
    put(case.picks, minus(case.picks, tiles))
    put(case.spare, minus(case.spare, unpicked))
    put(case.extra, plus(case.extra, unpicked))


@kernel
def insist_on(case: Case, kinds: int) -> None:
    """Keep only the plays that lay every spare tile of these kinds."""
    tiles = only(case.spare, kinds)
    put(case.spare, minus(case.spare, tiles))
    put(case.picks, plus(case.picks, tiles))
    put(case.extra, plus(case.extra, tiles))


@kernel
def lock(locked: list[MeldBits], meld: MeldBits) -> None:
    """There is a place for each joker, so one is free."""
    put_meld(locked[1 if locked[0].faces else 0], meld)


@kernel
def unlock_all(locked: list[MeldBits]) -> None:
    for meld in locked:
        put_meld(meld, NO_MELD)


@kernel
def surely_worth(tiles: Tiles, points: int) -> bool:
    """Whether any melds made of these tiles reach `points`; a joker stands for 1 at least."""
    return numbered_value(tiles) + copies(tiles, JOKER) >= points

"""What can be done with the tiles of one number: the only place where colours meet.

An *option* is one way to make groups and spend jokers at a number. It says how many tiles each
colour may then put into its runs. A *menu* holds the options that no other option makes needless.
It depends only on the number's own tiles, so each is worked out on first use and then looked up.
"""

from typing import Annotated

from ...rulebook.melds import MIN_MELD
from ...rulebook.tiles import COLOURS, MAX_JOKERS
from ..jit import Byte, Index, count_bits, inlined, kernel
from ..tiles import COLUMN, LANE, LANE_BITS, Tiles
from .runs import ALL_TAKES, TAKES

#: Flags of a menu's kind. Without EXACT a joker may be left over, so cheaper options are better.
#: With COUNTED an option fixes the tiles that it lays, for the search for a best play.
EXACT, COUNTED, THREE_COLOURS, NO_JOKERS = 1, 2, 4, 8
#: Above the flags a kind holds, for two locked groups with room, the colours that each accepts.
_SEAT_SHIFT, _SEAT_COLOURS = 4, (1 << COLOURS) - 1
_KINDS = 1 << _SEAT_SHIFT + 2 * COLOURS

#: A tile must be laid `low` times and may be laid `high` times: six pairs, in each of four colours.
_RANGES = 6
_PATTERNS = _RANGES**COLOURS
#: Multiplying by this reads the lanes as the digits of one number, which lands in the top lane.
_PLACE_VALUES = sum(_RANGES**colour << colour * LANE for colour in range(COLOURS))
#: A counted option keeps the tiles laid in each lane's top bits.
_LAID_SHIFT = 10

COSTS = MAX_JOKERS + 1
#: No option of a menu allows all that another does, so there are at most 3**4 for each cost.
_OPTIONS_A_COST = 3**COLOURS
MOST_OPTIONS = COSTS * _OPTIONS_A_COST
_MENU_ROOM, _OPTION_ROOM = 1 << 16, 1 << 20
#: More than one DP pass can ask for: a menu for each number, and one for each tile.
_RESERVE = 128


class Menu:
    #: Options that spend `cost` jokers are `options[bounds[cost]:bounds[cost + 1]]`, best last.
    bounds: Annotated[list[Index], COSTS + 1]
    #: For each cost, all that its options allow.
    loosest: Annotated[list[int], COSTS]


class Menus:
    #: A menu's place for each kind and pattern, or 0 until it is worked out.
    places: Annotated[list[Index], _KINDS * _PATTERNS]
    menus: Annotated[list[Menu], _MENU_ROOM]
    options: Annotated[list[int], _OPTION_ROOM]
    menu_count: int
    option_count: int
    #: For each way to put tiles into runs, the most tiles laid by an offer of the cost in hand.
    most_laid: Annotated[list[Byte], _PATTERNS]


@kernel
def with_seat(kind: int, accepted: int) -> int:
    """Add a locked group with room for one of the tiles in `accepted`, given at level 0."""
    seat = 0
    for colour in range(COLOURS):
        seat |= (accepted >> colour * LANE & 1) << colour
    return kind | seat << _SEAT_SHIFT + (COLOURS if kind >> _SEAT_SHIFT else 0)


@kernel
def counts_at(tiles: Tiles, level: int) -> int:
    """The copies of each colour at one number, each in its lane."""
    return (tiles.ones >> level & COLUMN) + (tiles.twos >> level & COLUMN)


@kernel
def laid_by(option: int) -> Tiles:
    """The tiles that a counted option lays, at level 0."""
    twos = option >> _LAID_SHIFT + 1 & COLUMN
    return Tiles(option >> _LAID_SHIFT & COLUMN | twos, twos)


@kernel
def count_laid(option: int) -> int:
    return _total(option >> _LAID_SHIFT & COLUMN * 0b11)


@kernel
def make_room(store: Menus) -> None:
    """Forget every menu if the store is nearly full. Call it between DP passes, never in one."""
    full = store.option_count > _OPTION_ROOM - _RESERVE * MOST_OPTIONS
    if full or store.menu_count > _MENU_ROOM - _RESERVE:
        for key in range(len(store.places)):
            store.places[key] = 0
        store.menu_count = store.option_count = 0


@inlined
def find_menu(store: Menus, kind: int, low: int, high: int) -> int:
    """The place of the menu for laying from `low` to `high` tiles of each colour."""
    digits = low + high + (high >> 1 & COLUMN)  # a different digit below 6 for each range
    key = kind * _PATTERNS + (digits * _PLACE_VALUES >> (COLOURS - 1) * LANE & LANE_BITS)
    if not store.places[key]:
        store.menu_count += 1
        store.places[key] = store.menu_count
        _build(store, store.menus[store.menu_count], kind, low, high)
    return int(store.places[key])


@kernel
def _count(counts: int, colour: int) -> int:
    return counts >> colour * LANE & LANE_BITS


@kernel
def _total(counts: int) -> int:
    return count_bits(counts & COLUMN) + 2 * count_bits(counts >> 1 & COLUMN)


@kernel
def _next_counts(counts: int, limits: int) -> int:
    """Count upwards like an odometer with a limit in each lane; 0 after the last."""
    for colour in range(COLOURS):
        if _count(counts, colour) < _count(limits, colour):
            return counts + (1 << colour * LANE)
        counts &= ~(LANE_BITS << colour * LANE)
    return 0


@kernel
def _make_groups(counts: int, jokers: int, colours: int) -> bool:
    """Whether these tiles and jokers are whole groups. Dealing them out in turn makes them."""
    tiles = _total(counts) + jokers
    fewest = max((tiles + colours - 1) // colours, 2 if counts & COLUMN << 1 else 0)
    return MIN_MELD * fewest <= tiles


@kernel
def _seat_tile(seat: int, choice: int, counts: int) -> int:
    """What a locked group takes: a colour's tile (choice < 4) or none. -1 if it cannot."""
    if choice >= COLOURS:
        return 0
    return 1 << choice * LANE if seat >> choice & 1 and _count(counts, choice) else -1


@kernel
def _fit_groups(kind: int, counts: int, jokers: int) -> bool:
    """Whether these tiles and jokers all go into groups, locked ones included."""
    colours = COLOURS - 1 if kind & THREE_COLOURS else COLOURS
    seat, other_seat = kind >> _SEAT_SHIFT & _SEAT_COLOURS, kind >> _SEAT_SHIFT + COLOURS
    if not seat:
        return _make_groups(counts, jokers, colours)
    if jokers and _make_groups(counts, jokers - 1, colours):
        return True
    for choice in range(COLOURS + 1):
        tile = _seat_tile(seat, choice, counts)
        for other_choice in range(COLOURS + 1 if tile >= 0 else 0):
            other = _seat_tile(other_seat, other_choice, counts - tile)
            if other >= 0 and _make_groups(counts - tile - other, jokers, colours):
                return True
    return False


@kernel
def _build(store: Menus, menu: Menu, kind: int, low: int, high: int) -> None:
    """Try every choice of tiles for groups, and every sharing of jokers between them and runs."""
    menu.bounds[0] = store.option_count
    for cost in range(COSTS):
        menu.bounds[cost + 1] = menu.bounds[cost]
        for pattern in range(_PATTERNS if kind & COUNTED else 0):
            store.most_laid[pattern] = -1
        grouped = 0
        while not (cost and kind & NO_JOKERS):
            for in_groups in range(cost + 1):
                if _fit_groups(kind, grouped, in_groups):
                    _offer_runs(store, menu, kind, cost, low, high, grouped, cost - in_groups)
            grouped = _next_counts(grouped, high)
            if not grouped:
                break
        menu.loosest[cost] = 0
        for place in range(menu.bounds[cost], menu.bounds[cost + 1]):
            menu.loosest[cost] |= store.options[place]
    store.option_count = menu.bounds[COSTS]


@kernel
def _offer_runs(
    store: Menus, menu: Menu, kind: int, cost: int, low: int, high: int, grouped: int, jokers: int
) -> None:
    """Offer the options in which what is not `grouped`, and so many jokers, go into runs."""
    for colour in range(COLOURS):
        if _count(low, colour) < _count(grouped, colour):
            low += _count(grouped, colour) - _count(low, colour) << colour * LANE
    for first in range(COLOURS if jokers > 0 else 1):
        for second in range(first + 1 if jokers > 1 else 1):
            wild = (int(jokers > 0) << first * LANE) + (int(jokers > 1) << second * LANE)
            if not kind & COUNTED:
                takes = _takes(low - grouped + wild, high - grouped + wild)
                _offer(store, menu, kind, cost, takes)
                continue
            extra = 0
            while True:
                in_runs = low + extra - grouped + wild
                pattern = in_runs * _PLACE_VALUES >> (COLOURS - 1) * LANE & LANE_BITS
                if _total(low + extra) > store.most_laid[pattern]:  # or else it is covered
                    store.most_laid[pattern] = _total(low + extra)
                    option = _takes(in_runs, in_runs) | low + extra << _LAID_SHIFT
                    _offer(store, menu, kind, cost, option)
                extra = _next_counts(extra, high - low)
                if not extra:
                    break


@kernel
def _takes(fewest: int, most: int) -> int:
    """Allow each colour a range of tiles. A third is a joker that some run finds room for."""
    takes = 0
    for colour in range(COLOURS):
        for count in range(min(_count(fewest, colour), 2), min(_count(most, colour), 2) + 1):
            takes |= TAKES[count] << colour * LANE
    return takes


@kernel
def _covers(option: int, other: int) -> bool:
    return other & ~option & ALL_TAKES == 0 and count_laid(option) >= count_laid(other)


@kernel
def _offer(store: Menus, menu: Menu, kind: int, cost: int, option: int) -> None:
    """Add an option unless a rival covers it, drop those that it covers, and keep the best last."""
    options, start, stop = store.options, menu.bounds[cost], menu.bounds[cost + 1]
    for place in range(start if kind & EXACT else menu.bounds[0], stop):
        if _covers(options[place], option):
            return
    kept = int(start)
    for place in range(start, stop):
        if not _covers(option, options[place]):
            options[kept] = options[place]
            kept += 1
    menu.bounds[cost + 1] = kept + 1
    while kept > start and count_laid(options[kept - 1]) > count_laid(option):
        options[kept] = options[kept - 1]
        kept -= 1
    options[kept] = option

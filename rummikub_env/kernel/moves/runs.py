"""The runs of all four colours as one automaton, read number by number.

Between two numbers a colour has two slots, each holding an unfinished run of 0, 1 or 2 tiles. A
run of three or more can stop or go on as it likes, so it counts as all three. A pair of slots has
six states, a *set* of them is six bits, and one word holds a set for each colour in its lane.

Two slots are enough. Where jokers put three runs across a number, one ends and another starts
there; joining them frees a joker, and any run of a game with five numbers has room for that.
"""

from collections.abc import Iterable
from itertools import combinations_with_replacement, product

from ..jit import kernel
from ..tiles import COLUMN

_Slots = tuple[int, ...]
_STATES: list[_Slots] = list(combinations_with_replacement(range(3), 2))
#: A slot after one more tile. A run of two may also pass for one, which only asks more of it.
_GROWN = {0: (1,), 1: (1, 2), 2: (0, 1, 2)}
_ANY = (0, 1, 2)


def _bits(states: Iterable[_Slots]) -> int:
    return sum({1 << _STATES.index(tuple(sorted(state))) for state in states})


# `successors` packs three sets into a lane: the states after two tiles, one tile and none.
# One tile leaves a slot empty, which the first three states cover; none leaves only the first.
_AFTER_ONE, _AFTER_NONE = 6, 9
#: The part of a lane that is reached by 0, 1 or 2 tiles.
TAKES = (0b1 << _AFTER_NONE, 0b111 << _AFTER_ONE, 0b111111)
ALL_TAKES = COLUMN * sum(TAKES)
#: No run is unfinished, in any colour.
CLOSED = COLUMN

_SUCCESSORS = tuple(
    _bits(product(_GROWN[short], _GROWN[long]))
    | _bits(product([0], _GROWN[long])) * (short == 0) << _AFTER_ONE
    | (long == 0) << _AFTER_NONE
    for short, long in _STATES
)
_EMPTIED = tuple(_bits([(0, short), (0, long)]) for short, long in _STATES)
_FILLED = tuple(_bits(product(_ANY, [long])) * (short == 0) for short, long in _STATES)
#: Read downwards, a run of one tile completes a run of two, so these states change places.
# The first two lie one bit apart, and the others two.
_ONE, _TWO, _ONE_ONE, _TWO_TWO = (
    COLUMN * _bits([pair]) for pair in ((0, 1), (0, 2), (1, 1), (2, 2))
)
_SETS = COLUMN * TAKES[2]


@kernel
def _image(sets: int, table: tuple[int, ...]) -> int:
    result = 0
    for state in range(len(table)):
        result |= (sets >> state & COLUMN) * table[state]
    return result


@kernel
def successors(sets: int) -> int:
    """Where each colour can be after the next number, for each count of tiles put into its runs."""
    return _image(sets, _SUCCESSORS)


@kernel
def select(packed: int, takes: int) -> int:
    """The sets reached when each colour takes one of the counts that `takes` allows it."""
    packed &= takes
    after_one = packed >> _AFTER_ONE & COLUMN * 0b111
    return packed & _SETS | after_one | packed >> _AFTER_NONE & COLUMN


@kernel
def leading_to(packed: int, sets: int) -> int:
    """Those of the packed successors that lie in `sets`."""
    return packed & (sets | (sets & COLUMN * 0b111) << _AFTER_ONE | (sets & COLUMN) << _AFTER_NONE)


@kernel
def every_colour_lives(sets: int) -> bool:
    """No set is empty: adding six ones to a set that is not carries into its seventh bit."""
    return (sets + _SETS) & COLUMN << len(_SUCCESSORS) == COLUMN << len(_SUCCESSORS)


@kernel
def join_locked_run(sets: int, lane: int) -> int:
    """A locked run begins here, so one unfinished run of its colour may end by joining it."""
    return sets | _image(sets & lane, _EMPTIED)


@kernel
def leave_locked_run(sets: int, lane: int) -> int:
    """A locked run has just ended, so an empty slot may carry it on."""
    return sets | _image(sets & lane, _FILLED)


@kernel
def mirror(sets: int) -> int:
    """Runs read downwards, as the states they complete: one tile above needs two below."""
    kept = sets & ~(_ONE | _TWO | _ONE_ONE | _TWO_TWO)
    singles = (sets & _ONE) << 1 | (sets & _TWO) >> 1
    return kept | singles | (sets & _ONE_ONE) << 2 | (sets & _TWO_TWO) >> 2

"""How near a rack is to going out: the one fact that a critic is told of each rival."""

from ...rulebook.tiles import KINDS
from ..jit import kernel
from ..observe import write_counts
from ..plays import Workspace, is_play
from ..state import State, mover, whole_table
from ..tiles import JOKER, NUMBERED, copies, get, meldable, minus, only, plus, size
from .outlook import best_play

#: The largest racks whose best play is worked out. With more players, there are more to ask about.
_EXACT_IN_A_DUEL, _EXACT = 20, 10


@kernel
def describe_rack(work: Workspace, game: State, out: list[int]) -> None:
    """The loose tiles, had the mover opened, and then whether it could go out.

    In a large rack, the tiles that lie in no meld of three stand for the loose ones.
    """
    rack = get(mover(game).rack)
    mover(game).opened = True
    if size(rack) <= (_EXACT_IN_A_DUEL if game.rules.players == 2 else _EXACT):
        loose = minus(rack, best_play(work, game, True, -1))
        out[KINDS] = not loose.ones
    else:
        in_reach = plus(whole_table(game), rack).ones
        loose = only(rack, NUMBERED & ~meldable(in_reach, copies(rack, JOKER)))
        out[KINDS] = not loose.ones and is_play(work, game, rack)
    write_counts(out, loose)

"""Error messages for the faults that the kernel finds in an observation or a state."""

from rummikub_env.kernel.faults import Fault

_CAUSES = {
    Fault.COUNT: "`rack`, `picks`, `table`, `unseen` and `locked` hold only 0, 1 and 2",
    Fault.FOREIGN_TILES: "it has a tile that is not in the set, or more copies than there are",
    Fault.SMALLER_SET: "its tiles are those of a set with fewer numbers, colours or copies",
    Fault.LOCKED: "`locked` must hold melds with a joker, and only where jokers are locked",
    Fault.JOKERS: "its table and rack hold more than two jokers",
    Fault.PICKS: "its `picks` are not all in the rack",
    Fault.DISCARDS: "its `trump`, `discard`, `dead` or `must_take` cannot be as they are",
    Fault.SEATS: "it has too few players, or its `player` is none of them",
    Fault.POOL: "its `pool` and `pool_size` are not a list of tiles",
    Fault.NOT_THE_SET: "its table, racks, pool and discards do not hold each tile of the set once",
    Fault.HISTORY: "what a seat has `laid`, `taken` or `drawn` does not fit where the tiles are",
    Fault.TURN: "its `turns`, `passes`, `just_opened`, `must_take` or `ending` cannot be",
    Fault.OVER: "the game would be over, with an empty rack or pool or with no turn left",
    Fault.TABLE: "its `table` cannot be arranged into melds, with any locked joker in `locked`",
    Fault.DEAD_END: "no legal play holds its `picks`",
}


def refusal(what: str, row: int, cause: str) -> ValueError:
    return ValueError(f"the {what} in row {row} fits no game of these rules: {cause}")


def raise_if_fault(what: str, row: int, fault: int) -> None:
    """Raise for the row and the `Fault` that an entry point returned, if there is one."""
    if fault:
        raise refusal(what, row, _CAUSES[Fault(fault)])

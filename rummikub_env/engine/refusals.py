"""Error messages for the faults that the kernel finds in an observation or a state."""

from rummikub_env.kernel.faults import CAUSES


def refusal(what: str, row: int, cause: str) -> ValueError:
    return ValueError(f"the {what} in row {row} fits no game of these rules: {cause}")


def raise_if_fault(what: str, row: int, fault: int) -> None:
    """Raise for the row and the fault that an entry point returned, if there is one."""
    if fault:
        raise refusal(what, row, CAUSES[fault])

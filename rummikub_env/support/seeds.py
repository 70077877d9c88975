"""Seeds, and the boundary between the deals for play and those for evaluation."""

import secrets
from typing import Final

from rummikub_env.support.checks import whole_number

SEED_BITS: Final = 64
DRAWN_BITS: Final = 62
FIRST_RESERVED: Final = 1 << DRAWN_BITS
"""Every deal that the library draws is below this, which leaves the rest for evaluation."""


def checked_seed(value: object) -> int:
    return whole_number("seed", value, 0, 2**SEED_BITS - 1)


def seed_or_fresh(value: object) -> int:
    return secrets.randbelow(FIRST_RESERVED) if value is None else checked_seed(value)

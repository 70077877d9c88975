import numba
import numpy as np

from rummikub_env.kernel.jit import dtype_of
from rummikub_env.kernel.moves import menus
from rummikub_env.kernel.tiles import COLUMN, LANE


@numba.njit
def longest_list(stores, kind):
    store, longest, high = stores[0], 0, 0
    while True:
        high, low = menus._next_counts(high, 2 * COLUMN), 0
        while True:
            menus.make_room(store)
            bounds = store.menus[menus.find_menu(store, kind, low, high)].bounds
            for cost in range(menus.COSTS):
                longest = max(longest, bounds[cost + 1] - bounds[cost])
            low = menus._next_counts(low, high)
            if not low:
                break
        if not high:
            return longest


def test_no_menu_outgrows_the_stacks():
    stores = np.zeros(1, dtype_of(menus.Menus))
    three_colours = 1 | 1 << LANE | 1 << 2 * LANE
    kinds = [*range(8), *(menus.with_seat(flags, three_colours) for flags in range(4))]
    longest = max(longest_list(stores, kind) for kind in kinds)
    assert longest == menus.MOST_OPTIONS // menus.COSTS

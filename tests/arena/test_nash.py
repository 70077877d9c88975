import numpy as np
import pytest

from agents.arena.ratings import nash_mixture


def test_a_biased_cycle_is_mixed_and_a_beaten_agent_is_left_out():
    gains = np.array([[0, -1, 2, 1], [1, 0, -1, 1], [-2, 1, 0, 1], [-1, -1, -1, 0]])
    assert nash_mixture(0.5 + gains / 10) == pytest.approx([0.25, 0.5, 0.25, 0])


@pytest.mark.parametrize("size", [1, 2, 7, 30])
def test_nobody_beats_the_mixture(size):
    for table in np.zeros((size, size)), *np.random.default_rng(size).random((5, size, size)):
        shares = nash_mixture(table)
        assert shares.min() >= 0 and shares.sum() == pytest.approx(1)
        assert ((table - table.T) @ shares).max() < 1e-7

"""The Gymnasium spaces that all the environments share."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rummikub_env.engine.observation import Layout
from rummikub_env.rulebook.rules import Rules

ObservationDict = dict[str, NDArray[np.int8]]


class ActionSpace(spaces.Discrete):
    """`Discrete` with the same samples, drawn sooner: its masked draw costs more than a step."""

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if probability is None and isinstance(mask, np.ndarray) and mask.shape == (self.n,):
            (legal,) = mask.nonzero()
            if len(legal):
                return np.int64(legal[self.np_random.integers(len(legal))])
        return super().sample(mask, probability)


def flat_space(rules: Rules) -> spaces.Box:
    return spaces.Box(0, Layout(rules).high, dtype=np.int8)


def observation_space(rules: Rules) -> spaces.Space[Any]:
    return spaces.Dict(
        observation=flat_space(rules),
        action_mask=spaces.Box(0, 1, (rules.num_actions,), dtype=np.int8),
    )


def state_space(rules: Rules) -> spaces.Box:
    return spaces.Box(0, Layout(rules).state_high, dtype=np.int8)

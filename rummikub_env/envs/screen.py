"""The render modes."""

import sys
from typing import Any, Final

import numpy as np
from gymnasium import logger
from numpy.typing import NDArray

from rummikub_env.render import Viewer
from rummikub_env.render.position import Position
from rummikub_env.support.checks import require_known

RENDER_METADATA: Final[dict[str, Any]] = {
    "render_modes": ["ansi", "human", "rgb_array"],
    "render_fps": 4,
}


class Screen:
    """Shows one game after another in a render mode, from `seat` or with all racks open."""

    def __init__(self, mode: str | None, seat: int | None) -> None:
        if mode is not None:
            require_known("render_mode", [mode], RENDER_METADATA["render_modes"])
        self.mode = mode
        self._seat = seat
        self._viewer: Viewer | None = None

    def clear(self) -> None:
        """Forget the last frame, against which moves are marked."""
        self._viewer = None

    def show(self, position: Position, status: str = "") -> str | NDArray[np.uint8] | None:
        if self.mode is None:
            logger.warn("render() does nothing unless the environment is given a render_mode")
            return None
        self._viewer = self._viewer or Viewer(self._seat)
        if self.mode == "rgb_array":
            return self._viewer.pixels(position, status)
        if self.mode == "ansi":
            return self._viewer.text(position, status=status)
        print(self._viewer.text(position, sys.stdout.isatty(), status), end="\n\n")
        return None

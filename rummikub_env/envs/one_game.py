"""What the PettingZoo and the Gymnasium environment share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummikub_env.engine import stepping
from rummikub_env.engine.live import LiveGame
from rummikub_env.engine.observation import Layout
from rummikub_env.envs import conventions
from rummikub_env.envs.screen import Screen
from rummikub_env.envs.spaces import state_space
from rummikub_env.render.position import Position
from rummikub_env.rulebook.rules import Rules


class OneGameEnv:
    """Holds one game at a time, and renders it from `seat` or with all racks open."""

    def __init__(
        self, rules: Rules, reward: str, illegal: str, render_mode: str | None, seat: int | None
    ) -> None:
        stepping.options(reward, illegal)  # Refuses unknown ones now, and not at the first step.
        self.rules = rules
        self.layout = Layout(rules)
        self.render_mode = render_mode
        self.state_space = state_space(rules)
        self._reward = reward
        self._illegal = illegal
        self._warn_of_forfeit = conventions.ForfeitWarning(illegal)
        self._screen = Screen(render_mode, seat)
        self._live: LiveGame | None = None

    def state(self) -> NDArray[np.int8]:
        """Everything, hidden tiles included, for a critic."""
        return self._game().state()

    @property
    def position(self) -> Position:
        """The game as it stands, with nothing hidden."""
        return self._game().position()

    def render(self) -> Any:
        game, status = self._game(), ""
        if game.over:
            scores = ", ".join(f"{score:+g}" for score in game.scores)
            status = f"Game over ({game.ending.name.lower().replace('_', ' ')}), scores {scores}"
        return self._screen.show(self.position, status)

    def _deal(self, seed: int, options: conventions.ResetOptions) -> LiveGame:
        position = conventions.start_position(options, self.rules, seed)
        self._live = LiveGame(self.rules, seed, position, self._reward)
        self._screen.clear()
        return self._live

    def _game(self) -> LiveGame:
        if self._live is None:
            raise conventions.reset_needed()
        return self._live

"""What the PettingZoo and Gymnasium environments share: spaces, `info`, options and rendering."""

import sys
import warnings
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any, Final

import numpy as np
from gymnasium import logger, spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from rummikub_env.engine import codec
from rummikub_env.engine.actions import action_name
from rummikub_env.engine.live import LiveGame
from rummikub_env.engine.observation import Layout
from rummikub_env.render import Viewer
from rummikub_env.render.position import Position
from rummikub_env.rulebook.rules import Rules
from rummikub_env.support.checks import require_known
from rummikub_env.support.seeds import FIRST_RESERVED

ObservationDict = dict[str, NDArray[np.int8]]

METADATA: Final[dict[str, Any]] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}
#: Numbers under fixed keys, as TorchRL needs them. The last three are set when a game ends.
BLANK_INFO: Final = {"illegal_action": False, "score": 0.0, "ending": 0, "turns": 0}


class ActionSpace(spaces.Discrete):
    """`Discrete` with the same samples, drawn sooner: its masked draw costs more than a step."""

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if probability is None and isinstance(mask, np.ndarray) and mask.shape == (self.n,):
            (legal,) = mask.nonzero()
            if len(legal):
                return np.int64(legal[self.np_random.integers(len(legal))])
        return super().sample(mask, probability)


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(FIRST_RESERVED))


def reset_needed() -> ResetNeeded:
    return ResetNeeded("no game is under way: call reset() first")


class BaseEnv:
    """Renders its games from `seat`, or with all racks open if that is None."""

    def __init__(
        self, rules: Rules, reward: str, illegal: str, render_mode: str | None, seat: int | None
    ) -> None:
        codec.options(reward, illegal)  # Refuses unknown ones now, and not at the first step.
        if render_mode is not None:
            require_known("render_mode", [render_mode], METADATA["render_modes"])
        self.rules = rules
        self.layout = Layout(rules)
        self.render_mode = render_mode
        self._reward = reward
        self._illegal = illegal
        self._has_warned = False
        #: One for each game. It marks the moves since its last frame, so a new deal drops it.
        self._viewers: dict[int, Viewer] = defaultdict(partial(Viewer, seat))

    def _observation_space(self, flat: bool = False) -> spaces.Space[Any]:
        observation = spaces.Box(0, self.layout.high, dtype=np.int8)
        mask = spaces.Box(0, 1, (self.rules.num_actions,), dtype=np.int8)
        return observation if flat else spaces.Dict(observation=observation, action_mask=mask)

    def _state_space(self) -> spaces.Box:
        return spaces.Box(0, self.layout.state_high, dtype=np.int8)

    def _read_position(self, options: Mapping[str, Any] | None) -> Any:
        """The position in a `reset`'s options, or None. It is checked before anything changes."""
        if not isinstance(options, Mapping | None):
            raise ValueError(f"options must be a dict such as {{'position': ...}}, not {options!r}")
        if (spec := (options or {}).get("position")) is not None:
            Position.from_spec(spec, self.rules)
        return spec

    def _warn_of_forfeit(self, action: Any) -> None:
        if self._illegal == "forfeit" and not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f"'{action_name(np.asarray(action).item())}' is not legal here, so the game is "
                "forfeited. Choose among the actions in the 'action_mask', or pass "
                "illegal='raise'. Later forfeits show only in info['illegal_action'].",
                stacklevel=3,
            )

    def _show(self, game: int, position: Position, status: str = "") -> Any:
        if self.render_mode == "rgb_array":
            return self._viewers[game].pixels(position, status)
        if self.render_mode == "ansi":
            return self._viewers[game].text(position, status=status)
        if self.render_mode == "human":
            print(self._viewers[game].text(position, sys.stdout.isatty(), status), end="\n\n")
        else:
            logger.warn("render() does nothing unless the environment is given a render_mode")
        return None


class OneGameEnv(BaseEnv):
    """Holds one game at a time."""

    _live: LiveGame | None = None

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
        return self._show(0, self.position, status)

    def _deal(self, seed: int, spec: Any) -> LiveGame:
        position = None if spec is None else Position.from_spec(spec, self.rules, seed)
        self._live = LiveGame(self.rules, seed, position, self._reward)
        self._viewers.clear()
        return self._live

    def _game(self) -> LiveGame:
        if self._live is None:
            raise reset_needed()
        return self._live

    def _info(self, seat: int, illegal: bool = False) -> dict[str, Any]:
        game, info = self._game(), BLANK_INFO | {"illegal_action": illegal}
        if game.over:
            info |= {"score": game.scores[seat], "ending": int(game.ending), "turns": game.turns}
        return info

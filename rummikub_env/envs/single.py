"""The Gymnasium environment: one seat against other agents."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from rummikub_env.engine.live import LiveGame
from rummikub_env.envs import base
from rummikub_env.envs.base import ObservationDict
from rummikub_env.envs.opponents import LEARNER, Opponents, attempts_to_deal
from rummikub_env.kernel.state import Ending
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tasks import Task, resolve
from rummikub_env.support.checks import flag
from rummikub_env.support.seeds import checked_seed


class RummikubEnv(base.OneGameEnv, gymnasium.Env[ObservationDict, np.int64]):
    """Rummikub from the seat of `player_0`. The deal decides who starts.

    The spaces and rewards are those of one seat of `rummikub_env.env`, and a step returns when it
    is that seat's move again. docs/environment.md describes each argument.
    """

    metadata = base.METADATA

    def __init__(
        self,
        rules: Rules | str | None = None,
        players: int | None = None,
        *,
        task: str | Task | None = None,
        opponent: Any = None,
        reward: str | None = None,
        illegal: str = "forfeit",
        skip_forced: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self.task, rules, reward = resolve(task, rules, players, reward)
        self._opponents = Opponents(opponent, rules, players, num_games=1)
        self._skips_forced = flag("skip_forced", skip_forced) & ~self._opponents.attentive
        super().__init__(self._opponents.rules, reward, illegal, render_mode, LEARNER)
        self.observation_space = self._observation_space()
        self.state_space = self._state_space()
        self.action_space = base.ActionSpace(self.rules.num_actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ObservationDict, dict[str, Any]]:
        start = self._read_position(options)
        if seed is None:
            deal = base.draw_seed(self.np_random)
        else:
            deal = checked_seed(seed)
            super().reset(seed=deal)
        self._opponents.seed(self.np_random)
        for _ in attempts_to_deal():
            game = self._deal(deal, start)
            self._opponents.start([0])
            self._play_to_learner(game)
            if not game.over:
                break
            deal = base.draw_seed(self.np_random)
        return self._observe(), self._info(LEARNER)

    def step(
        self, action: np.int64 | int
    ) -> tuple[ObservationDict, float, bool, bool, dict[str, Any]]:
        game = self._game()
        if game.over or game.player != LEARNER:
            raise base.reset_needed()
        legal = game.act(action, self._illegal)
        if not legal:
            self._warn_of_forfeit(action)
        self._play_to_learner(game)
        cut_off = game.ending == Ending.CUT_OFF
        info = self._info(LEARNER, illegal=not legal)
        return self._observe(), game.rewards[LEARNER], game.over and not cut_off, cut_off, info

    def _play_to_learner(self, game: LiveGame) -> None:
        opponents = self._opponents
        while not game.over:
            seat = game.player
            mask = game.action_mask(seat)
            if self._skips_forced[seat] and np.count_nonzero(mask) == 1:
                game.act(mask.argmax())
            elif seat == LEARNER:
                return
            else:  # For one game, `opponents.act` would cost more than the step.
                row = np.array([0]), np.array([seat]), game.observe(seat)[None], mask[None]
                game.act(opponents.ask(opponents.occupants[0, seat], *row).item())

    def _observe(self) -> ObservationDict:
        if self.render_mode == "human":
            self.render()
        game = self._game()
        return {"observation": game.observe(LEARNER), "action_mask": game.action_mask(LEARNER)}

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, as sb3-contrib asks for them."""
        return self._game().action_mask(LEARNER).astype(np.bool_)

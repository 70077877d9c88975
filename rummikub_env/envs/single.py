"""The Gymnasium environment: one seat against other agents."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from rummikub_env.engine.live import LiveGame
from rummikub_env.envs import conventions
from rummikub_env.envs.one_game import OneGameEnv
from rummikub_env.envs.opponents import LEARNER, OpponentLike, Opponents, attempts_to_deal
from rummikub_env.envs.screen import RENDER_METADATA
from rummikub_env.envs.spaces import ActionSpace, ObservationDict, observation_space
from rummikub_env.kernel.state import Ending
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tasks import Task, resolve
from rummikub_env.support.checks import flag
from rummikub_env.support.seeds import checked_seed


class RummikubEnv(OneGameEnv, gymnasium.Env[ObservationDict, np.int64]):
    """Rummikub from the seat of `player_0`. The deal decides who starts.

    ## Action Space, Observation Space, Rewards, Episode End

    Those of one seat of `rummikub_env.env`. A step returns when it is that seat's move again.

    ## Arguments

    - `opponent`: an agent for all the other seats, or a list of one for each; by default, random
      legal play. The environment plays with its own copies, seeded by `reset`.
    - `rules`, `players`: by default the opponent's, or else two-player `sabra`.
    - `task`, `reward`, `illegal`: as in `rummikub_env.env`.
    - `skip_forced`: play every step that has one legal action without asking.
    - `render_mode`: "ansi", "human" or "rgb_array", with the other racks hidden.

    `reset(options={"position": ...})` starts from a position. A game that is over before the
    first step of `player_0` is dealt again.
    """

    metadata = RENDER_METADATA

    def __init__(
        self,
        rules: Rules | str | None = None,
        players: int | None = None,
        *,
        task: str | Task | None = None,
        opponent: OpponentLike = None,
        reward: str | None = None,
        illegal: str = "forfeit",
        skip_forced: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self.task, rules, reward = resolve(task, rules, players, reward)
        self._opponents = Opponents(opponent, rules, players, num_games=1)
        self._skip_forced = flag("skip_forced", skip_forced)
        super().__init__(self._opponents.rules, reward, illegal, render_mode, LEARNER)
        self.observation_space = observation_space(self.rules)
        self.action_space = ActionSpace(self.rules.num_actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ObservationDict, dict[str, Any]]:
        start = conventions.read_options(options, self.rules)
        if seed is None:
            deal = conventions.draw_seed(self.np_random)
        else:
            deal = checked_seed(seed)
            super().reset(seed=deal)
        self._opponents.seed(self.np_random)
        for _ in attempts_to_deal():
            game = self._deal(deal, start)
            self._opponents.seating.start([0])
            self._play_to_learner(game)
            if not game.over:
                break
            deal = conventions.draw_seed(self.np_random)
        return self._observe(), conventions.info(game, LEARNER)

    def step(
        self, action: np.int64 | int
    ) -> tuple[ObservationDict, float, bool, bool, dict[str, Any]]:
        game = self._game()
        if game.over or game.player != LEARNER:
            raise conventions.reset_needed()
        legal = game.act(action, self._illegal)
        if not legal:
            self._warn_of_forfeit(action)
        self._play_to_learner(game)
        cut_off = game.ending == Ending.CUT_OFF
        info = conventions.info(game, LEARNER, illegal=not legal)
        return self._observe(), game.rewards[LEARNER], game.over and not cut_off, cut_off, info

    def _play_to_learner(self, game: LiveGame) -> None:
        seating = self._opponents.seating
        while not game.over:
            seat = game.player
            mask = game.action_mask(seat)
            if (
                self._skip_forced
                and np.count_nonzero(mask) == 1
                and not self._opponents.attentive[seat]
            ):
                game.act(mask.argmax())
            elif seat == LEARNER:
                return
            else:  # For one game, `seating.act` would cost more than the step.
                row = np.array([0]), np.array([seat]), game.observe(seat)[None], mask[None]
                game.act(seating.ask(seating.occupants[0, seat], *row).item())

    def _observe(self) -> ObservationDict:
        if self.render_mode == "human":
            self.render()
        game = self._game()
        return {"observation": game.observe(LEARNER), "action_mask": game.action_mask(LEARNER)}

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, as sb3-contrib asks for them."""
        return self._game().action_mask(LEARNER).astype(np.bool_)

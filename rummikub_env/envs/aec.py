"""The PettingZoo environment: every seat is an agent."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from rummikub_env.engine.live import LiveGame
from rummikub_env.envs.base import METADATA, ActionSpace, OneGameEnv, draw_seed, reset_needed
from rummikub_env.kernel.state import Ending
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tasks import Task, resolve
from rummikub_env.support.checks import flag, require_known
from rummikub_env.support.seeds import checked_seed


class RummikubAECEnv(OneGameEnv, AECEnv[str, Any, Any]):
    """Rummikub for `player_0` to `player_3`. One agent takes several steps in a turn.

    An agent observes a dict of `observation`, a flat int8 array that `layout.view` names, and an
    exact `action_mask`. Rewards come at the end, and sum to zero. docs/environment.md describes
    the actions, the observation and each argument.
    """

    metadata = METADATA | {"name": "Rummikub-v0", "is_parallelizable": False}

    def __init__(
        self,
        rules: Rules | str | None = None,
        players: int | None = None,
        *,
        task: str | Task | None = None,
        reward: str | None = None,
        illegal: str = "forfeit",
        render_mode: str | None = None,
        flat: bool = False,
    ) -> None:
        self.task, rules, reward = resolve(task, rules, players, reward)
        rules = Rules.of("sabra" if rules is None else rules, players=players)
        super().__init__(rules, reward, illegal, render_mode, seat=None)
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._flat = flag("flat", flat)
        self.observation_spaces = {agent: self._observation_space(flat) for agent in self._seats}
        self.state_space = self._state_space()
        self.action_spaces = {agent: ActionSpace(self.rules.num_actions) for agent in self._seats}
        self._rng: np.random.Generator | None = None

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        self._seat(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        self._seat(agent)
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the game of `seed`, or without one the next game that follows from the last seed."""
        start = self._read_position(options)
        if seed is None:
            self._rng = self._rng or np.random.default_rng()
            deal = draw_seed(self._rng)
        else:
            deal = checked_seed(seed)
            self._rng = np.random.default_rng(deal)
        game = self._deal(deal, start)
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[game.player]
        self._set_outcome(game)
        self._put_masks_in_infos()
        if self.render_mode == "human":
            self.render()

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._game()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        self._game()
        return super().last(observe)

    def step(self, action: int | None) -> None:
        game, agent = self._game(), self.agent_selection
        if game.over:
            if not self.agents:
                raise reset_needed()
            self._was_dead_step(action)
            return
        legal = game.act(action, self._illegal)
        if game.over:
            self._set_outcome(game)
        else:
            self.agent_selection = self.possible_agents[game.player]
        if not legal or self.infos[agent]["illegal_action"]:
            self.infos[agent] = self._info(self._seats[agent], illegal=not legal)
        self._put_masks_in_infos()
        if not legal:
            self._warn_of_forfeit(action)
        if self.render_mode == "human":
            self.render()

    def _set_outcome(self, game: LiveGame) -> None:
        """Called at the start and the end. Nothing is paid between them, so nothing accumulates."""
        cut_off = game.ending == Ending.CUT_OFF
        self.rewards = dict(zip(self.agents, game.rewards, strict=True))
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, game.over and not cut_off)
        self.truncations = dict.fromkeys(self.agents, cut_off)
        self.infos = {agent: self._info(seat) for agent, seat in self._seats.items()}

    def _put_masks_in_infos(self) -> None:
        if self._flat:
            game = self._game()
            # New dicts, since a learner may have stored the last ones.
            self.infos = {
                agent: self.infos[agent] | {"action_mask": game.action_mask(seat)}
                for agent, seat in self._seats.items()
            }

    def observe(self, agent: str) -> Any:
        game, seat = self._game(), self._seat(agent)
        if self._flat:
            return game.observe(seat)
        return {"observation": game.observe(seat), "action_mask": game.action_mask(seat)}

    def close(self) -> None:
        """There is nothing to release."""

    def _seat(self, agent: str) -> int:
        if agent not in self._seats:
            require_known("agent", [agent], self._seats)
        return self._seats[agent]

"""The PettingZoo environment: every seat is an agent."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from rummikub_env.envs import conventions
from rummikub_env.envs.one_game import OneGameEnv
from rummikub_env.envs.screen import RENDER_METADATA
from rummikub_env.envs.spaces import ActionSpace, flat_space, observation_space
from rummikub_env.kernel.state import Ending
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tasks import Task, resolve
from rummikub_env.support.checks import flag, require_known
from rummikub_env.support.seeds import checked_seed


class RummikubAECEnv(OneGameEnv, AECEnv[str, Any, Any]):
    """Rummikub for `player_0` to `player_3`. One agent takes several steps in a turn.

    ## Action Space

    `Discrete(56)`: pick a tile (0 to 52), lay the picks (53), draw (54) or go out (55). With
    discards, `Discrete(111)`: also take the discard (56) or the trump (57), and discard (58 on).

    ## Observation Space

    A dict of `observation`, the seat's own view as a flat int8 array that `layout.view` names,
    and `action_mask`, which is exact, and all zero for a seat that is not to act. With
    `flat=True` it is that array alone, in a `Box`, and the mask is `info["action_mask"]`.

    ## Rewards

    At the end only, summing to zero. `reward="win"` gives each of n - 1 losers -1 / (n - 1) and
    the winners the rest; `reward="score"` gives the scaled score.

    ## Episode End

    Terminated when the rules end the game or a seat forfeits; truncated, with no reward, at
    `rules.max_turns`. `info` then holds `score`, `ending` and `turns`.

    ## Arguments

    - `task`: one of `TASKS`, or its name, in place of `rules`, `players` and `reward`.
    - `rules`, `players`: a `Rules` or a preset's name (by default "sabra"), and the number of
      seats if not its own.
    - `reward`: "win" (the default) or "score".
    - `illegal`: what a masked action does: "forfeit" the game, "raise", or cost the "penalty".
    - `render_mode`: "ansi", "human" or "rgb_array", with all racks shown.
    - `flat`: observe a `Box`, as SuperSuit's wrappers need, with the mask in `info`.

    `reset(options={"position": ...})` starts from a position; see `Position.from_spec`.
    """

    metadata = RENDER_METADATA | {"name": "Rummikub-v0", "is_parallelizable": False}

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
        space = flat_space if self._flat else observation_space
        self.observation_spaces = {agent: space(self.rules) for agent in self._seats}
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
        start = conventions.read_options(options, self.rules)
        if seed is None:
            self._rng = self._rng or np.random.default_rng()
            deal = conventions.draw_seed(self._rng)
        else:
            deal = checked_seed(seed)
            self._rng = np.random.default_rng(deal)
        game = self._deal(deal, start)
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[game.player]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: conventions.info(game, seat) for agent, seat in self._seats.items()}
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
                raise conventions.reset_needed()
            self._was_dead_step(action)
            return
        legal = game.act(action, self._illegal)
        if game.over:
            self._finish()
        else:
            self.agent_selection = self.possible_agents[game.player]
        if not legal or self.infos[agent]["illegal_action"]:
            self.infos[agent] = conventions.info(game, self._seats[agent], illegal=not legal)
        self._put_masks_in_infos()
        if not legal:
            self._warn_of_forfeit(action)
        if self.render_mode == "human":
            self.render()

    def _finish(self) -> None:
        # Nothing was paid before, so there is no cumulative reward to clear or add to.
        game = self._game()
        cut_off = game.ending == Ending.CUT_OFF
        self.rewards = dict(zip(self.agents, game.rewards, strict=True))
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, not cut_off)
        self.truncations = dict.fromkeys(self.agents, cut_off)
        self.infos = {agent: conventions.info(game, seat) for agent, seat in self._seats.items()}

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

"""The Gymnasium vector environment: `RummikubEnv` many times over, on one `BatchEnv`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from rummikub_env.engine.batch import BatchEnv, Step
from rummikub_env.envs import base
from rummikub_env.envs.base import ObservationDict
from rummikub_env.envs.opponents import LEARNER, Opponents, attempts_to_deal
from rummikub_env.rulebook.rules import Rules
from rummikub_env.rulebook.tasks import Task, resolve
from rummikub_env.support.checks import flag, require_known, whole_number
from rummikub_env.support.seeds import checked_seed

Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
_UNLIMITED = 2**62


class RummikubVectorEnv(base.BaseEnv, VectorEnv[ObservationDict, Any, Any]):
    """`num_envs` games from the seat of `player_0`, as `gymnasium.make_vec` makes them.

    The spaces and rewards are those of `RummikubEnv`. docs/environment.md describes each argument.
    """

    metadata = base.METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        rules: Rules | str | None = None,
        players: int | None = None,
        *,
        task: str | Task | None = None,
        opponent: Any = None,
        reward: str | None = None,
        illegal: str = "forfeit",
        skip_forced: bool = False,
        threads: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        mode = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        require_known("autoreset_mode", [mode], ("SameStep", "NextStep"))
        self.metadata = self.metadata | {"autoreset_mode": AutoresetMode(mode)}
        self._most_steps = _UNLIMITED
        if max_episode_steps not in (None, -1):  # which is how Gymnasium turns a limit off
            self._most_steps = whole_number("max_episode_steps", max_episode_steps, 1, _UNLIMITED)
        self.task, rules, reward = resolve(task, rules, players, reward)
        self.num_envs = whole_number("num_envs", num_envs, 1, 2**24)
        self._opponents = Opponents(opponent, rules, players, self.num_envs)
        self._skips_forced = flag("skip_forced", skip_forced) & ~self._opponents.attentive
        super().__init__(self._opponents.rules, reward, illegal, render_mode, LEARNER)
        self._batch = BatchEnv(
            self.num_envs,
            self.rules,
            threads=threads,
            reward=reward,
            illegal=illegal,
            auto_reset=False,
            skip_forced=all(self._skips_forced),
        )
        self.single_observation_space = self._observation_space()
        self.single_action_space = base.ActionSpace(self.rules.num_actions)
        self.single_state_space = self._state_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._masks: Flags | None = None
        self._steps = np.zeros(self.num_envs, np.int64)
        self._waiting = np.zeros(self.num_envs, np.bool_)  # over, for the next step to deal again

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[ObservationDict, dict[str, Any]]:
        """Deal the games of `seed`, `seed + 1` and so on, or of a list of seeds and Nones.

        `options` may hold a `position` for each game to start from, and a `reset_mask`.
        """
        start = self._read_position(options)
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_ or not chosen.any():
            raise ValueError(f"reset_mask must hold {self.num_envs} booleans, not all false")
        if self._masks is None and not chosen.all():
            raise base.reset_needed()
        seeds = self._read_seeds(seed)
        super().reset(seed=next((each for each in seeds if each is not None), None))
        self._opponents.seed(self.np_random)
        games = np.flatnonzero(chosen)
        step = self._deal(games, [seeds[game] for game in games], start)
        return self._observe(step), _batch_info(self._blank_info(), chosen)

    def _read_seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, Sequence | np.ndarray):
            first = checked_seed(seed)
            seed = range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(f"expected one seed or {self.num_envs} of them, not {len(seed)}")
        return [None if each is None else checked_seed(each) for each in seed]

    def step(
        self, actions: Any
    ) -> tuple[ObservationDict, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        masks, actions, playing = self.action_masks(), np.asarray(actions), ~self._waiting
        if actions.shape != (self.num_envs,):
            raise ValueError(f"expected {self.num_envs} actions, not shape {actions.shape}")
        step = self._batch.step(actions[playing], where=None if playing.all() else playing)
        self._masks = None  # Should an opponent raise, only a reset can follow.
        info = self._blank_info()
        info["illegal_action"][playing] = ~masks[playing, actions[playing]]
        if info["illegal_action"].any():
            self._warn_of_forfeit(actions[info["illegal_action"].argmax()])

        rewards = np.zeros(self.num_envs)
        terminated, truncated = np.zeros((2, self.num_envs), np.bool_)
        while True:
            if (games := step.ended).size:
                rewards[games] = step.rewards[games, LEARNER]
                terminated[games], truncated[games] = step.terminated[games], step.truncated[games]
                info["score"][games] = step.scores[games, LEARNER]
                info["ending"][games], info["turns"][games] = step.ending[games], step.turns[games]
            if not (following := self._step_opponents(step)):
                break
            step = following
        self._steps += 1
        truncated |= playing & (self._steps >= self._most_steps)
        step, infos = self._autoreset(step, info, terminated | truncated)
        return self._observe(step), rewards, terminated, truncated, infos

    def _autoreset(
        self, step: Step, info: dict[str, Any], over: Flags
    ) -> tuple[Step, dict[str, Any]]:
        """Deal the games whose time has come, and put `info` in the mode's form."""
        due, ends = over, {}
        if self.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP:
            due, self._waiting = self._waiting, over
        elif over.any():
            last, final = self._seen(step), np.full(self.num_envs, None, object)
            final[over] = [
                {key: last[key][game].copy() for key in last} for game in np.flatnonzero(over)
            ]
            ends = _batch_info({"final_obs": final, "final_info": _batch_info(info, over)}, over)
            info = {key: np.where(over, value.dtype.type(), value) for key, value in info.items()}
        if (games := np.flatnonzero(due)).size:
            step = self._deal(games, [None] * len(games))
        return step, _batch_info(info, np.ones(self.num_envs, np.bool_)) | ends

    def _deal(self, games: Indices, seeds: list[int | None], spec: Any = None) -> Step:
        """Start these games, from new seeds where none are given, and play up to the learner."""
        self._masks, self._steps[games], self._waiting[games] = None, 0, False
        for _ in attempts_to_deal():
            step = self._batch.reset(
                seeds=[base.draw_seed(self.np_random) if s is None else s for s in seeds],
                positions=None if spec is None else [spec] * len(games),
                where=None if len(games) == self.num_envs else games,
            )
            self._opponents.start(games)
            for game in games:
                self._viewers.pop(game, None)
            while following := self._step_opponents(step):
                step = following
            games = games[step.done[games]]
            if not (seeds := [None] * len(games)):
                break
        return step

    def _step_opponents(self, step: Step) -> Step | None:
        """One action in each game that does not wait for the learner, or None if all do."""
        masks, asked, forced = step.action_mask, ~step.done, None
        # The batch skips no forced step in a position, and none that an opponent must see.
        if self._skips_forced[LEARNER]:
            forced = (masks.sum(axis=1, dtype=np.int8) == 1) & self._skips_forced[step.player]
            asked &= ~forced
        actions = self._opponents.act(step.player, step.observation, masks, asked)
        if forced is not None:
            actions[forced] = masks[forced].argmax(axis=1)
        games = np.flatnonzero(actions >= 0)
        return self._batch.step(actions[games], where=games) if games.size else None

    def _observe(self, step: Step) -> ObservationDict:
        self._masks = step.action_mask.astype(np.bool_)
        if self.render_mode == "human":
            self.render()
        return self._seen(step)

    def _seen(self, step: Step) -> ObservationDict:
        """The learner's view. A step has the mover's, and a game may end on another seat's move."""
        observation = self._batch.observe(LEARNER) if step.player.any() else step.observation
        return {"observation": observation, "action_mask": step.action_mask}

    def _blank_info(self) -> dict[str, Any]:
        return {key: np.full(self.num_envs, value) for key, value in base.BLANK_INFO.items()}

    def action_masks(self) -> Flags:
        """The legal actions of every game."""
        if self._masks is None:
            raise base.reset_needed()
        return self._masks.copy()

    def state(self) -> NDArray[np.int8]:
        """Everything in every game, hidden tiles included, for a critic."""
        return self._batch.state()

    def render(self) -> Any:
        return tuple(self._show(game, self._batch.position(game)) for game in range(self.num_envs))


def _batch_info(values: dict[str, Any], present: Flags) -> dict[str, Any]:
    """Gymnasium's form of a batch's info: under `_key`, which games have `key`."""
    return values | {f"_{key}": present.copy() for key in values}

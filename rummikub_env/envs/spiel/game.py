# mypy: allow-subclassing-any
"""OpenSpiel's game, state and observer. Importing this registers the game."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Final

import numpy as np

from rummikub_env.engine.actions import action_name
from rummikub_env.engine.observation import Layout
from rummikub_env.envs.spiel.course import STARTER, Course
from rummikub_env.envs.spiel.determinization import Determinizer
from rummikub_env.envs.spiel.events import Event, describe, listed
from rummikub_env.kernel.jit import Array
from rummikub_env.kernel.score import SCORE_SCALE
from rummikub_env.rulebook.rules import MAX_PLAYERS
from rummikub_env.rulebook.tasks import TASKS, Task
from rummikub_env.rulebook.tiles import KINDS, TILES, format_tiles
from rummikub_env.support.checks import require_known, whole_number

try:
    import pyspiel
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'OpenSpiel is an extra. In a clone of this project: pip install ".[openspiel]"',
        name=error.name,
    ) from error

Sampler = Callable[[], float]

_DEFAULTS: Final = {"task": "duel-v0"}
_TYPE: Final = pyspiel.GameType(
    short_name="python_rummikub",
    long_name="Python Rummikub",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
# A search samples many times from the same events.
_determinizer = lru_cache(maxsize=8)(Determinizer)


def _info(task: Task) -> Any:
    rules, tiles = task.rules, len(task.rules.tiles)
    most = sum(tile.value for tile in rules.tiles) / SCORE_SCALE
    low, high = (-most, most) if task.reward == "score" else (-1 / (rules.players - 1), 1.0)
    # A tile is picked once at most. Without discards, each turn draws a tile or lays one.
    other_steps = 2 * (rules.max_turns if rules.discards else tiles)
    return pyspiel.GameInfo(
        num_distinct_actions=rules.num_actions,
        max_chance_outcomes=STARTER + rules.players,
        num_players=rules.players,
        min_utility=low,
        max_utility=high,
        utility_sum=0.0,
        max_game_length=tiles + other_steps,
    )


class RummikubGame(pyspiel.Game):
    """One of the tasks, which is its `task`."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        params = {**_DEFAULTS, **(params or {})}
        require_known("task", [params["task"]], TASKS)
        self.task = TASKS[params["task"]]
        super().__init__(_TYPE, _info(self.task), params)

    def new_initial_state(self) -> "RummikubState":
        return RummikubState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 + len(self.task.rules.tiles)

    def make_py_observer(
        self, iig_obs_type: Any = None, params: Mapping[str, Any] | None = None
    ) -> "_Observer | _RecallObserver":
        if isinstance(iig_obs_type, Mapping):  # given no type, OpenSpiel passes the params first
            iig_obs_type, params = None, iig_obs_type
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if params:
            raise ValueError(f"an observer takes no parameters, not {params}")
        if kind.private_info == pyspiel.PrivateInfoType.ALL_PLAYERS:
            raise ValueError("no observer shows every rack: use str(state)")
        private = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if not kind.perfect_recall:
            return _Observer(Layout(self.task.rules), kind.public_info, private)
        if not (kind.public_info and private):
            raise ValueError("perfect recall is of what is public and private together")
        return _RecallObserver()

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickling loses a game's attributes, and does not import this module.
        return RummikubGame, (self.get_parameters(),)


class RummikubState(pyspiel.State):
    def __init__(self, game: RummikubGame) -> None:
        super().__init__(game)
        self._course = Course(game.task.rules, game.task.reward)

    def current_player(self) -> int:
        live = self._course.live
        if not live or self._course.is_chance:
            return _CHANCE
        return _TERMINAL if live.over else live.player

    def is_terminal(self) -> bool:
        live = self._course.live
        return live is not None and live.over

    def returns(self) -> list[float]:
        live = self._course.live
        return list(live.rewards) if live else [0.0] * self.num_players()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if not self._course.is_chance:
            raise ValueError("this is no chance node")
        return self._course.outcomes()

    def legal_actions(self, player: int | None = None) -> list[int]:
        """At a chance node a seat has none. OpenSpiel would give a Python game's the outcomes."""
        player = self.current_player() if player is None else player
        return [] if self._waits_for_chance(player) else super().legal_actions(player)

    def legal_actions_mask(self, player: int | None = None) -> list[int]:
        player = self.current_player() if player is None else player
        mask: list[int] = super().legal_actions_mask(player)
        return [0] * len(mask) if self._waits_for_chance(player) else mask

    def _waits_for_chance(self, player: int) -> bool:
        return self._course.is_chance and player != _CHANCE

    def _legal_actions(self, player: int) -> list[int]:
        live = self._course.live
        return live.action_mask(player).nonzero()[0].tolist() if live else []

    def _apply_action(self, action: int) -> None:
        self._course.apply(action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != _CHANCE:
            return action_name(action)
        action = whole_number("a chance outcome", action, 0, STARTER + self.num_players() - 1)
        return f"deal {TILES[action]}" if action < STARTER else f"p{action - STARTER} starts"

    def resample_from_infostate(
        self, player_id: int, probability_sampler: Sampler
    ) -> "RummikubState":
        """A state with a legal history of its own, which `player_id` cannot tell from this one."""
        seat = whole_number("player_id", player_id, 0, self.num_players() - 1)
        return sample_state(self.get_game(), seat, self._course.events[seat], probability_sampler)

    def __str__(self) -> str:
        course = self._course
        if not course.live:
            return ", ".join(self._action_to_string(_CHANCE, one) for one in course.history)
        position = course.live.position()
        return str(position) + (f"\nplayer_{position.player} draws" if course.is_chance else "")

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, (self.get_game(), self.history())


def sample_state(
    game: RummikubGame, seat: int, events: Sequence[Event], sampler: Sampler
) -> RummikubState:
    rng = np.random.default_rng(int(sampler() * 2**53))
    return _replayed(game, _determinizer(game.task.rules, seat, tuple(events)).sample(rng))


def _replayed(game: RummikubGame, history: Iterable[int]) -> RummikubState:
    state = game.new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


def observe(state: RummikubState, seat: int) -> Array | None:
    """The environment's observation, or None during the deal."""
    live = state._course.live
    return live.observe(seat) if live else None


class _Observer:
    """The environment's observation, or a part of it. The tensor is scaled to lie from 0 to 1."""

    def __init__(self, layout: Layout, public: bool, private: bool) -> None:
        self._layout, self._private = layout, private
        wanted = {"rack": private, "picks": private, "unseen": private and public}
        places = layout.view(np.arange(layout.size))
        fields = {name: places.counts(name) for name in layout.slices if wanted.get(name, public)}
        self._places = np.array([at for field in fields.values() for at in field.flat], np.int64)
        self._high = layout.high[self._places]
        self.tensor = np.zeros(len(self._places), np.float32)
        self.dict: dict[str, Array] = {}
        start = 0
        for name, field in fields.items():
            self.dict[name] = self.tensor[start : start + field.size].reshape(field.shape or 1)
            start += field.size

    def set_from(self, state: RummikubState, player: int) -> None:
        observation = self._observe(state, player)
        self.tensor[:] = 0 if observation is None else observation[self._places] / self._high

    def string_from(self, state: RummikubState, player: int) -> str:
        lines = [f"seen by p{player}" if self._private else "seen by all"]
        if (observation := self._observe(state, player)) is not None:
            view = self._layout.view(observation)
            fields = {name: view.counts(name) for name in self.dict}
            lines += [f"{name}: {_text(field)}" for name, field in fields.items() if field.any()]
        return "\n".join(lines)

    def _observe(self, state: RummikubState, player: int) -> Array | None:
        # What is public is the same for all, so its seats are counted from seat 0.
        return observe(state, player if self._private else 0)


def _text(field: Array) -> str:
    if field.ndim == 2:
        return " | ".join(map(_text, field)).rstrip(" |")
    if field.size == KINDS:
        return format_tiles(listed(field))
    if field.size == KINDS - 1:  # a locked meld, in which 2 is a joker
        return " ".join("j=" * int(field[at] > 1) + str(TILES[at]) for at in field.nonzero()[0])
    return " ".join(map(str, field.ravel()))


class _RecallObserver:
    """The information state, which is a text alone."""

    def __init__(self) -> None:
        self.tensor = None
        self.dict: dict[str, Array] = {}

    def set_from(self, state: RummikubState, player: int) -> None:
        raise ValueError("Rummikub has no information state tensor: use observation_tensor")

    def string_from(self, state: RummikubState, player: int) -> str:
        seat = whole_number("seat", player, 0, state.num_players() - 1)
        return describe(seat, state._course.events[seat])


pyspiel.register_game(_TYPE, RummikubGame)

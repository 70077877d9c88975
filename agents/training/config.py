"""The settings that any run has, with their defaults and ranges. A method adds its own."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    field_validator,
    model_serializer,
    model_validator,
)

from agents.arena.figures import Setting
from agents.networks.registry import accepts_option
from agents.pretrained import PRETRAINED, TINY_TILES, generalist
from agents.support.importing import name_class
from agents.support.yaml_files import AsWritten, parse_mapping, parse_setting, read_text
from agents.training.league import POOL, SELF
from agents.training.legacy import implied_network
from rummikub_env import TASKS, Rules, Task
from rummikub_env.support.checks import require_known

DEFAULT_MINUTES = 5.0
BUDGETS = ("minutes", "steps")
GAME_KEYS = ("rules", "rule_options", "players", "reward")  # what a task fixes
STANDARD_OPPONENTS = (SELF, POOL, "random", "greedy", "joker-saver", "hoarder")
"""Any other opponent is a yardstick, or may hold one or other runs' decisions."""
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")


def _number(value: object) -> object:
    if isinstance(value, bool):  # YAML reads yes, no, on and off as these
        raise ValueError("should be a number")
    return value


def _whole(value: object) -> object:
    if isinstance(value, str | AsWritten) and _THOUSANDS.fullmatch(text := str(value).strip()):
        raise ValueError(f"{text} is ambiguous: write {re.sub('[.,]', '_', text)} for thousands")
    return _number(value)


def _listed(value: object) -> object:
    return [value] if isinstance(value, int | float | str) else value


def _with_counts(options: object) -> object:
    """1e3 does for a count. But 2.000 does not: it stays a fraction, which a count then refuses."""
    if not isinstance(options, Mapping):
        return options
    return {
        key: int(value) if type(value) is float and value.is_integer() else value
        for key, value in options.items()
    }


Whole = Annotated[int, Field(ge=0, lt=2**62), BeforeValidator(_whole)]
Count = Annotated[Whole, Field(ge=1)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_number)]
Positive = Annotated[Amount, Field(gt=0)]
Share = Annotated[Amount, Field(le=1)]
Seats = Annotated[Whole, Field(ge=2, le=4)]
Names = Annotated[list[str], BeforeValidator(_listed)]
Options = Annotated[dict[str, JsonValue], BeforeValidator(_with_counts)]


def read_settings(path: Path) -> dict[str, Any]:
    """The keys of a config file, not yet checked."""
    text = read_text(path, "a config")
    if all(re.search(rf"^{indent}+[^\s#]", text, re.MULTILINE) for indent in "\t "):
        raise ValueError(f"{path} indents some lines with tabs and others with spaces")
    return parse_mapping(text, path)


def _overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    replaced = BUDGETS if any(above.get(key) is not None for key in BUDGETS) else ()
    return {key: value for key, value in below.items() if key not in replaced} | dict(above)


class GameConfig(BaseModel):
    """The game of a run: a task, or the other four keys."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    task: str | None = None
    rules: str = "sabra"
    rule_options: Options = {}
    players: Annotated[list[Seats], Field(min_length=1), BeforeValidator(_listed)] = [2]
    reward: Literal["win", "score"] = "win"

    def game_rules(self, players: int | None = None) -> Rules:
        """The rules for `players` seats, by default for the largest table."""
        options: dict[str, Any] = self.rule_options
        if "players" in options:
            raise ValueError("rule_options.players: set `players` at the top level")
        return Rules.preset(self.rules, players=players or max(self.players), **options)

    @property
    def racks_grow(self) -> bool:
        """Whether drawing is free up to the racks of a late start, at every table."""
        rules = self.game_rules(min(self.players))
        largest = -(-(len(rules.tiles) - 1) // rules.players)
        return not rules.discards and largest <= (rules.limit_in_force or largest)

    @property
    def nearest_task(self) -> Task:
        """The one whose tuned settings suit this game best."""
        rules = self.game_rules()
        fits = {
            "american-v0": rules.discards,
            "duel-v0": not self.racks_grow,
            "tiny-v0": len(rules.tiles) <= TINY_TILES,
            "table-v1": rules.players > 2,
            "hoard-v0": True,
        }
        return TASKS[next(filter(fits.get, fits))]


class RunConfig(GameConfig):
    """A run's settings. Sizes are totals, shared out among the processes."""

    model_config = ConfigDict(extra="forbid")
    tuned: ClassVar[Path] = Path(__file__).parents[1] / "methods" / "tuned"

    method: str = "ppo"
    late_starts: Share = 0.0
    late_pool: Count = 12

    # The budget: one of the two, or the task's, or DEFAULT_MINUTES. A step is one decision.
    minutes: Positive | None = None
    steps: Count | None = None
    seed: Whole = 0

    # The network
    network: str = "grid"
    network_options: Options = {}
    critic_sees_state: bool = False
    init_from: str | None = None

    # Whom the learner meets, by weight
    opponents: dict[str, Amount] = {SELF: 8, "greedy": 1, "hoarder": 2}
    mixed_tables: bool = False
    hurried_games: Share = 0.0
    hurried_pool: Annotated[Count, Field(ge=2)] = 8
    pool_size: Annotated[Count, Field(le=1000)] = 8
    snapshot_every: Count = 20

    # The batch of one update
    num_games: Count = 1024
    rollout_steps: Count = 8

    # Learning from it
    optimiser: Literal["adam", "muon"] = "adam"
    update_epochs: Count = 1
    num_minibatches: Count = 8
    learning_rate: Positive = 3e-3
    final_learning_rate: Amount = 1e-4
    max_grad_norm: Positive = 0.5

    # Evaluation: `evaluations` times on tuning deals, and once at the end on reserved ones
    eval_opponents: Names = ["random", "greedy", "joker-saver", "hoarder", "counter"]
    evaluations: Whole = 5
    eval_deals: Annotated[Count, Field(le=1_000_000)] = 100
    final_deals: Annotated[Whole, Field(le=1_000_000)] = 500

    # The machine
    device: Literal["auto", "cpu", "cuda"] = "auto"
    bfloat16: bool = True
    processes: Annotated[Count, Field(le=1024)] | None = None
    threads: Annotated[Count, Field(le=1024)] = 1
    checkpoint_seconds: Amount = 30
    keep_checkpoints: Count = 2

    @classmethod
    def of(cls, settings: Mapping[Any, Any]) -> Self:
        """Check `settings`. The first fault is raised as one line that names its key."""
        for key in settings.keys() & (Rules().to_dict().keys() - cls.model_fields.keys()):
            raise ValueError(f"unknown key {key!r}; did you mean 'rule_options.{key}'?")
        require_known("key", settings, cls.model_fields)
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(part for part in fault["loc"] if isinstance(part, str))
            why = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
            message = f"{key}: {why} (got {fault['input']!r:.60})" if key else why
            raise ValueError(message) from None

    @classmethod
    def load(
        cls,
        path: str | Path | None,
        overrides: Iterable[str],
        base: Mapping[str, Any] | None,
        class_of: Callable[[str], type["RunConfig"]] | None = None,
    ) -> "RunConfig":
        """The defaults or a task's, overlaid in turn by `base`, the file and the overrides.

        A key replaces its whole value, while `opponents.greedy=0` changes one entry of it.
        A budget replaces the one beneath it, whether that is in minutes or in steps, and a task
        replaces the game of `base`. `class_of` gives the config class of the method that is named.
        """
        written = {} if path is None else read_settings(Path(path))
        parsed = [parse_setting(text, text.lstrip().startswith("opponents.")) for text in overrides]
        replaced = GAME_KEYS if (written | dict(parsed)).get("task") is not None else ()
        settings = _overlay({k: v for k, v in (base or {}).items() if k not in replaced}, written)
        if class_of and "method" in (given := settings | dict(parsed)):
            cls = class_of(str(cls._name_of_class(given["method"])).strip())
        # The overrides may change the game, and so which tuned entries they lie over.
        tuned = cls.task_settings(settings | cls._whole_values(parsed, settings))
        return cls.of(_overlay(settings, cls._whole_values(parsed, tuned | settings)))

    @classmethod
    def _whole_values(
        cls, overrides: Iterable[tuple[str, Any]], below: dict[str, Any]
    ) -> dict[str, Any]:
        """An override of one entry takes the key's other entries from `below`."""
        changes: dict[str, Any] = {}
        for name, value in overrides:
            key, dot, entry = name.partition(".")
            if dot and key in cls.model_fields:
                entries = (below | changes).get(key, cls.model_fields[key].default)
                if not isinstance(entries, dict):
                    raise ValueError(f"{key} has no entry {entry!r}: write {key}=VALUE")
                value = {**entries, entry: value}
            changes[key] = value
        return changes

    @classmethod
    def task_settings(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """What `given`'s task puts in place of the defaults: game, budget, scorecard, tuning."""
        if not (task := Task.of(given.get("task"))):
            return cls._tuned_for(given)[0]
        return cls._tuned_for(given)[0] | {
            "task": task.name,
            "rules": task.rules.name,
            "rule_options": task.rules.changes,
            "players": [task.rules.players],
            "reward": task.reward,
            "steps": task.budget,
            "eval_opponents": list(task.opponents),
            "eval_deals": task.deals // 10,
            "final_deals": task.deals,
        }

    @classmethod
    def _tuned_for(cls, given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """The nearest task's tuned settings, and those left out since the network lacks them.

        A task's file has a section for each config class, such as `run` and `ppo`. It lies over
        the defaults of that class, and under those that a subclass declares.
        """
        if not (task := Task.of(given.get("task"))):
            try:
                task = GameConfig.model_validate(given).nearest_task
            except ValueError:  # The whole config's check then names the fault.
                return {}, []
        sections, tuned = read_settings(cls.tuned / f"{task.newest.name}.yaml"), dict[str, Any]()
        for base in reversed(cls.__mro__):
            tuned = {key: tuned[key] for key in tuned if key not in inspect.get_annotations(base)}
            if base.__module__.startswith("agents."):
                tuned |= sections.get(base.__name__.removesuffix("Config").lower(), {})
        tuned |= implied_network(given.get("network_options"))
        if not isinstance(network := given.get("network"), str):
            network = tuned.get("network", cls.model_fields["network"].default)
        options = tuned.get("network_options", {})
        asked = [*options, *["critic_sees_state"] * tuned.get("critic_sees_state", False)]
        dropped = [name for name in asked if not accepts_option(network.strip(), name)]
        if options:
            tuned["network_options"] = {key: options[key] for key in options if key not in dropped}
        return {key: tuned[key] for key in tuned if key not in dropped}, dropped

    def dropped_settings(self) -> list[str]:
        """The task's tuned options that this network does not take."""
        return self._tuned_for(dict(self))[1]

    def departures(self, steps: int) -> list[str]:
        """Why weights with so many steps of this training are no standard result of the task."""
        if not (task := Task.of(self.task)):
            return ["it was not trained on a task"]
        found, budget = [], f"the task's budget is {task.budget:,} steps"
        if self.steps is None:
            found.append(f"its budget is in minutes, and {budget}")
        elif self.steps != task.budget or not 0 <= steps - task.budget < 2 * self.batch_size:
            found.append(f"it has {steps:,} steps, and {budget}")  # The last batch may pass it.
        if self.init_from:
            found.append(f"it starts from {self.init_from}")
        met = [name for name, weight in self.opponents.items() if weight]
        return found + [
            f"it trains against {name}" for name in met if name not in STANDARD_OPPONENTS
        ]

    def at_every_table(self, agent: str) -> str:
        """An agent's name. With tables of several sizes, `pretrained` must know them all."""
        if len(set(self.players)) > 1 and agent.rpartition(":")[2].strip() == PRETRAINED:
            return f"{agent}:{generalist(self.game_rules())}"
        return agent

    @property
    def all_network_options(self) -> dict[str, Any]:
        return self.network_options | (
            {"critic_sees_state": True} if self.critic_sees_state else {}
        )

    @property
    def batch_size(self) -> int:
        """Decisions in one update."""
        return self.num_games * self.rollout_steps

    @property
    def final_setting(self) -> Setting:
        """The games of the closing table, at the largest size."""
        return Setting(self.game_rules(), self.final_deals, 0, False, Task.of(self.task))

    def progress(self, steps: int, seconds: float) -> float:
        """The share of the budget that is spent."""
        if self.steps is not None:
            return min(steps / self.steps, 1.0)
        return min(seconds / 60 / (self.minutes or DEFAULT_MINUTES), 1.0)

    @field_validator("method", mode="before")
    @classmethod
    def _name_of_class(cls, value: object) -> object:
        return name_class(value) if isinstance(value, type) else value

    @field_validator("opponents", mode="before")
    @classmethod
    def _names_do_for_equal_weights(cls, value: object) -> object:
        names = [value] if isinstance(value, str) else value
        return {str(name): 1 for name in names} if isinstance(names, list) else value

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.minutes is not None and self.steps is not None:
            raise ValueError("minutes, steps: give one budget, not both")
        if not any(self.opponents.values()):
            raise ValueError("opponents: at least one weight must be above zero")
        if self.num_games < max(len(self.players), self.processes or 1):
            raise ValueError("num_games: every player count and every process needs a game")
        if self.num_games // (self.processes or 1) * self.rollout_steps < self.num_minibatches:
            raise ValueError("num_minibatches: more than a process has decisions in an update")
        for players in self.players:
            try:
                self.game_rules(players)
            except ValueError as error:
                keys = "rules, rule_options" if self.rule_options else "rules"
                raise ValueError(f"{keys}: {error}") from None
        if self.hurried_games and self.game_rules().discards:
            raise ValueError("hurried_games: in a game with discards, every turn takes a tile")
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _lies_over_its_task(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        if not isinstance(given, Mapping):
            return validate(given)
        own = dict(given)
        if Task.of(given.get("task"), **{key: given.get(key) for key in GAME_KEYS}):
            own = {key: value for key, value in own.items() if key not in ("task", *GAME_KEYS)}
        below = cls.task_settings(given)
        if all(own.get(key) is None for key in BUDGETS):
            own.pop("steps", None)
        else:
            below.pop("steps", None)
        config = validate(below | own)
        # The task's settings count as defaults, which `init_from` may replace.
        config.model_fields_set.intersection_update({*own, *given.keys() & {"task"}})
        return config

    @model_serializer(mode="wrap")
    def _task_stands_for_its_game(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        """So that what is written can be read again."""
        omitted = GAME_KEYS if self.task else ()
        return {key: value for key, value in dump(self).items() if key not in omitted}

"""The named problems on which results are compared. A released task never changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Final

from rummikub_env.rulebook.rules import Rules
from rummikub_env.support.checks import require_known


@dataclass(frozen=True)
class Task:
    """A game, and how agents are trained and measured on it.

    Attributes:
        reward: `"win"` or `"score"`, which is also the measure of its scorecard.
        budget: The decisions that a learner may train on.
        opponents: The baselines of its scorecard, a table of each.
        deals: The scorecard's deals against each opponent.
    """

    name: str
    rules: Rules
    reward: str
    budget: int
    opponents: tuple[str, ...]
    deals: int
    purpose: str

    @property
    def newest(self) -> "Task":
        """Itself, or the task that supersedes it: the same game and reward, scored otherwise."""
        return next(t for t in TASKS.values() if (t.rules, t.reward) == (self.rules, self.reward))

    @staticmethod
    def of(task: "str | Task | None", **fixed: object) -> "Task | None":
        """The task that a name stands for, or None for none.

        `fixed` holds the settings that a task decides, under the names that the user knows them
        by. With a task, each must be None.
        """
        if task is None:
            return None
        name = task.name if isinstance(task, Task) else task
        name = name.strip().lower() if isinstance(name, str) else name
        require_known("task", [name], TASKS)
        if isinstance(task, Task) and task != TASKS[name]:
            raise ValueError(f"this is not the task {name}: for a changed game, give its rules")
        if given := [key for key, value in fixed.items() if value is not None]:
            raise ValueError(
                f"the task {name} fixes {', '.join(given)}: with a setting of your own the result "
                "would not be that task, so leave out one or the other"
            )
        return TASKS[name]


def resolve(
    task: str | Task | None, rules: Rules | str | None, players: object, reward: str | None
) -> tuple[Task | None, Rules | str | None, str]:
    """An environment's task, rules and reward. The rules are None if nothing names them."""
    if found := Task.of(task, rules=rules, players=players, reward=reward):
        return found, found.rules, found.reward
    return None, rules, "win" if reward is None else reward


_TINY: Final = Rules(numbers=5, colours=3, jokers=1, rack_size=5, opening_points=9)
_TASKS: Final = (
    Task(
        name="duel-v0",
        rules=Rules(hold_limit=14),
        reward="win",
        budget=4_000_000,
        opponents=("greedy", "hoarder", "tactician"),
        deals=2500,
        purpose="the headline: zero-sum, with tiles hidden to the end",
    ),
    Task(
        name="table-v1",
        rules=Rules(players=4),
        reward="score",
        budget=4_000_000,
        opponents=("greedy", "joker-saver", "counter", "tactician"),
        deals=1000,
        purpose="the rule book's game for four, played for points",
    ),
    Task(
        name="american-v0",
        rules=Rules.preset("american"),
        reward="win",
        budget=4_000_000,
        opponents=("greedy", "hoarder", "tactician"),
        deals=2500,
        purpose="discards, and reading the rival",
    ),
    Task(
        name="hoard-v0",
        rules=Rules(),
        reward="win",
        budget=4_000_000,
        opponents=("hoarder", "counter", "tactician"),
        deals=1000,
        purpose="free drawing: a long wait, then an exact endgame",
    ),
    Task(
        name="tiny-v0",
        rules=_TINY,
        reward="win",
        budget=200_000,
        opponents=("greedy", "hoarder", "tactician"),
        deals=2500,
        purpose="trying an idea in seconds",
    ),
    # Superseded tasks come last.
    Task(
        name="table-v0",
        rules=Rules(players=4),
        reward="score",
        budget=4_000_000,
        opponents=("greedy", "joker-saver", "hoarder", "counter", "tactician"),
        deals=1000,
        purpose="superseded by table-v1, since the column of hoarder swamps this scorecard",
    ),
)
TASKS: Final[Mapping[str, Task]] = MappingProxyType({task.name: task for task in _TASKS})

"""A task's scorecard: one agent against a table of each of the task's opponents."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import rummikub_env as rk
from agents.arena import export
from agents.arena.evaluation import Evaluation, play_tables
from agents.arena.figures import Figures, Setting
from agents.loading import AgentSpec, load

if TYPE_CHECKING:
    import pandas as pd

OVERALL = "overall"  # in a table, the opponent of the row that sums up the others


class Scorecard(Figures):
    """The overall statistics: the mean over the opponents, deal by deal.

    `results` has the evaluation against each opponent. `departures` are the reasons why it is not
    a `standard` result of the task: its deals, or the agent's training.
    """

    def __init__(self, results: Sequence[Evaluation]) -> None:
        self.results = {result.opponents[0]: result for result in results}
        setting, task = results[0].setting, results[0].setting.task
        super().__init__(results[0].agent, [*self.results], setting, [r.played for r in results])
        self.measure, self.departures = setting.measure, [*results[0].table[0].departures]
        if task and (setting.deals, setting.seed, setting.tuning) != (task.deals, 0, False):
            self.departures.append(f"the scorecard has {task.deals:,} reserved deals (seed 0)")
        self.standard = not self.departures

    def to_dict(self) -> dict[str, Any]:
        results = [result.to_dict() for result in self.results.values()]
        own = {"measure": self.measure, "standard": self.standard, "departures": self.departures}
        return super().to_dict() | own | {"results": results}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each opponent, and one for them all."""
        figures = self.to_dict()
        frame = export.figures_frame([*figures["results"], figures])
        frame = frame.assign(opponents=[*self.opponents, OVERALL], standard=self.standard)
        return frame.assign(departures="; ".join(self.departures))


def scorecard(
    agent: AgentSpec,
    task: str | rk.Task,
    deals: int | None = None,
    seed: int = 0,
    *,
    tuning: bool = False,
    progress: bool = False,
) -> Scorecard:
    """Evaluate `agent` against each of the task's opponents, by default on the task's own deals."""
    if not (found := rk.Task.of(task)):
        raise ValueError(f"a scorecard needs a task: choose from {', '.join(rk.TASKS)}")
    deals = found.deals if deals is None else deals
    setting = Setting.of(agent, None, None, deals, seed, tuning, found)
    player, others = load(agent, found.rules), found.rules.players - 1
    tables = [[player, *[load(name, found.rules)] * others] for name in found.opponents]
    return Scorecard(play_tables(tables, setting, progress))

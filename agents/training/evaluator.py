"""Measuring the learner in the arena."""

from collections.abc import Iterable, Mapping
from typing import Any

import rummikub_env as rk
from agents.arena.evaluation import assembled, batches
from agents.arena.figures import Figures, Setting
from agents.arena.protocol import MAX_SEED
from agents.arena.scorecards import OVERALL, Scorecard
from agents.base import Agent
from agents.loading import load
from agents.training.distributed import Ranks
from rummikub_env.support.checks import printable

Row = dict[str, Any]


class Evaluator:
    """Plays `agent` against a table of each opponent, at each number of players.

    `opponents` gives what to load for each label.
    """

    def __init__(
        self,
        agent: Agent,
        opponents: Mapping[str, str],
        players: Iterable[int],
        task: str | None,
        ranks: Ranks,
    ) -> None:
        self._agent, self._task, self._ranks = agent, rk.Task.of(task), ranks
        self._rules = [rk.Rules.of(agent.rules, players=seats) for seats in sorted(set(players))]
        try:
            self._opponents = {label: load(spec, agent.rules) for label, spec in opponents.items()}
        except ValueError as error:
            raise ValueError(f"eval_opponents: {error}") from error

    def evaluate(self, deals: int, steps: int, tuning: bool = False, seed: int = 0) -> list[Row]:
        """A row for each table, and one for them all if they make a task's scorecard.

        The ranks share the games, so all must call this.
        """
        plans = []
        for rules in self._rules:
            setting = Setting(rules, deals, seed % (MAX_SEED + 1), tuning, self._task)
            for label, opponent in self._opponents.items():
                table = [self._agent, *[opponent] * (rules.players - 1)]
                plans.append((label, table, setting, batches(table, setting)))
        played = iter(self._ranks.map([batch for *_, own in plans for batch in own]))
        labels = [printable(label) for label, *_ in plans]
        results = [
            assembled(table, setting, [next(played) for _ in own])
            for _, table, setting, own in plans
        ]

        figures: list[Figures] = [*results]
        departures = ["it was not measured on a task's whole scorecard"]
        if self._task and set(self._opponents) == set(self._task.opponents):
            card = Scorecard(results)
            labels, figures, departures = [*labels, OVERALL], [*figures, card], card.departures
        shared: Row = {"standard": not departures, "steps": steps}
        if not tuning:
            shared["departures"] = "; ".join(departures)
        return [_row(*each) | shared for each in zip(labels, figures, strict=True)]


def _row(opponent: str, figures: Figures) -> Row:
    found = figures.to_dict()
    row = {"players": figures.setting.rules.players, "opponent": opponent, "games": figures.games}
    for name in "win_rate", "mean_score":
        low, high = found[f"{name}_ci"]
        row |= {name: found[name], f"{name}_low": low, f"{name}_high": high}
    return row | {"task": found["task"]}

"""Measuring the learner against `eval_opponents`, and the closing table."""

import itertools
from typing import Any

from rich.table import Table
from rich.text import Text
from torch import nn

import agents
import rummikub_env as rk
from agents.arena.figures import Figures, pooled
from agents.arena.report import course, estimate, figure_names
from agents.arena.scorecards import OVERALL
from agents.networks.agent import NetworkAgent
from agents.training.config import Config
from agents.training.ranks import Ranks

Row = dict[str, Any]
_OWN_DEALS = 300


class Examiner:
    """Plays a network against a table of each opponent, for each player count."""

    def __init__(self, config: Config, network: nn.Module, ranks: Ranks) -> None:
        rules = config.game_rules()
        self._config, self._ranks = config, ranks
        self._learner = NetworkAgent(rules, 0, network, "learner")
        try:
            self._opponents = {name: agents.load(name, rules) for name in config.eval_opponents}
        except ValueError as error:
            raise ValueError(f"eval_opponents: {error}") from error

    def examine(self, deals: int, tuning: bool) -> list[Figures]:
        """Each meeting, and last their sum if they make a task's scorecard.

        The ranks share the meetings, so all must call this.
        """
        meetings = list(itertools.product(sorted(set(self._config.players)), self._opponents))
        mine = meetings[self._ranks.rank :: self._ranks.size]
        met = {meeting: self._meet(*meeting, deals, tuning) for meeting in mine}
        for theirs in self._ranks.gather(met):
            met = met | theirs
        results = [met[meeting] for meeting in meetings]
        task = rk.Task.of(self._config.task)
        if task and set(self._opponents) == set(task.opponents):
            results.append(Figures(*pooled(results)))
        return results

    def own_games(self) -> str:
        """How the learner's games against itself end, on a task."""
        deals = min(_OWN_DEALS, self._config.final_deals or _OWN_DEALS)
        result = agents.evaluate(
            self._learner, self._learner, task=self._config.task, deals=deals, tuning=True
        )
        return f"Against itself, on {deals} tuning deals: {course(result)}"

    def _meet(self, players: int, name: str, deals: int, tuning: bool) -> Figures:
        task, opponent = self._config.task, self._opponents[name]
        rules = None if task else self._config.game_rules(players)
        played = agents.evaluate(
            self._learner, opponent, rules, deals=deals, task=task, tuning=tuning
        )
        result = Figures(*pooled([played]))  # without the agents, to send to other ranks
        result.opponents = [name]
        return result


def is_overall(result: Figures) -> bool:
    return len(result.opponents) > 1


def as_row(result: Figures, steps: int) -> Row:
    return {
        "players": result.setting.rules.players,
        "opponent": _opponent(result),
        "games": result.games,
        "win_rate": result.win_rate,
        "win_rate_low": result.win_rate_ci[0],
        "win_rate_high": result.win_rate_ci[1],
        "mean_score": result.mean_score,
        "mean_score_low": result.mean_score_ci[0],
        "mean_score_high": result.mean_score_ci[1],
        "task": result.setting.task_name,
        "standard": result.setting.standard,
        "steps": steps,
    }


def label(row: Row) -> str:
    plain = row["task"] or row["players"] == 2
    return str(row["opponent"]) if plain else f"{row['opponent']}-{row['players']}p"


def in_brief(rows: list[Row], measure: str) -> str:
    style = "+.1f" if measure == "mean_score" else ".0%"
    return ", ".join(f"{label(row)} {row[measure]:{style}}" for row in rows)


def closing_table(results: list[Figures]) -> Table:
    task, figures = results[0].setting.task_name, figure_names(results)
    title = f"{f'{task}, on' if task else 'On'} reserved deals, seats rotated, with 95% intervals"
    table = Table("opponent", title=title)
    table.columns[0].overflow = "fold"
    for heading in ("players", "games", *figures):
        table.add_column(heading.replace("_", " "), justify="right", no_wrap=True)
    for result in results:
        table.add_row(
            Text(_opponent(result)),
            str(result.setting.rules.players),
            f"{result.games:,}",
            *(estimate(result, figure) for figure in figures),
        )
    return table


def _opponent(result: Figures) -> str:
    return OVERALL if is_overall(result) else result.opponents[0]

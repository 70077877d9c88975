"""Measuring the learner's network in the arena."""

import itertools
from typing import Any, NamedTuple

from torch import nn

import rummikub_env as rk
from agents.arena.evaluation import assembled, batches, evaluate
from agents.arena.figures import Figures, Setting, joined
from agents.arena.scorecards import OVERALL
from agents.loading import load
from agents.networks.agent import NetworkAgent
from agents.training.config import RunConfig
from agents.training.ranks import Ranks
from rummikub_env.support.checks import printable

Row = dict[str, Any]
_OWN_DEALS = 300


class Meeting(NamedTuple):
    """The learner's figures against a table of one opponent, or against `OVERALL`."""

    opponent: str
    figures: Figures

    @property
    def label(self) -> str:
        setting = self.figures.setting
        plain = setting.task or setting.rules.players == 2
        return self.opponent if plain else f"{self.opponent}-{setting.rules.players}p"

    def as_row(self, steps: int) -> Row:
        figures, setting = self.figures, self.figures.setting
        row = {"players": setting.rules.players, "opponent": self.opponent, "games": figures.games}
        for name in "win_rate", "mean_score":
            low, high = getattr(figures, f"{name}_ci")
            row |= {name: getattr(figures, name), f"{name}_low": low, f"{name}_high": high}
        return row | {"task": setting.task_name, "standard": setting.standard, "steps": steps}


class Examiner:
    """Plays a network against a table of each of `eval_opponents`, for each player count."""

    def __init__(self, config: RunConfig, network: nn.Module, ranks: Ranks) -> None:
        rules = config.game_rules()
        self._config, self._ranks = config, ranks
        self._learner = NetworkAgent(rules, 0, network, "learner")
        try:
            self._opponents = {
                name: load(config.at_every_table(name), rules) for name in config.eval_opponents
            }
        except ValueError as error:
            raise ValueError(f"eval_opponents: {error}") from error

    def examine(self, deals: int, tuning: bool) -> list[Meeting]:
        """Each meeting, and last their sum if they make a task's scorecard.

        The ranks share the games, so all must call this.
        """
        meetings, plans = [], []
        for players, name in itertools.product(sorted(set(self._config.players)), self._opponents):
            table = [self._learner, *[self._opponents[name]] * (players - 1)]
            setting = self._setting(players, deals, tuning)
            plans.append((name, table, setting, batches(table, setting)))
        played = iter(self._ranks.share_out([batch for *_, own in plans for batch in own]))
        for name, table, setting, own in plans:
            met = assembled(table, setting, [next(played) for _ in own])
            meetings.append(Meeting(printable(name), met))
        task = rk.Task.of(self._config.task)
        if task and set(self._opponents) == set(task.opponents):
            outcomes = joined([figures for _, figures in meetings])
            overall = Figures("learner", [*self._opponents], meetings[0].figures.setting, outcomes)
            meetings.append(Meeting(OVERALL, overall))
        return meetings

    def own_games(self) -> Figures:
        """The learner's games against itself, on a task."""
        deals = min(_OWN_DEALS, self._config.final_deals or _OWN_DEALS)
        learner, task = self._learner, self._config.task
        return evaluate(learner, learner, task=task, deals=deals, tuning=True)

    def _setting(self, players: int, deals: int, tuning: bool) -> Setting:
        task = self._config.task
        rules = None if task else self._config.game_rules(players)
        return Setting.of(self._learner, rules, None, deals, 0, tuning, task, 1)

"""The setting of an evaluation, and the summary statistics of its games."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

import rummikub_env as rk
from agents.arena import export, protocol
from agents.arena.games import Games
from agents.arena.intervals import rate_interval, score_interval
from agents.base import Agent
from agents.loading import AgentSpec

if TYPE_CHECKING:
    import pandas as pd

ENDINGS = (rk.Ending.WENT_OUT, rk.Ending.POOL_EMPTY, rk.Ending.ALL_PASSED, rk.Ending.CUT_OFF)
STYLES = {"win_rate": ".1%", "mean_score": "+.1f"}
ENDS = ("", "_low", "_high")  # of the three columns that a figure has in a table


@dataclass(frozen=True)
class Setting:
    """Which games are played."""

    rules: rk.Rules
    deals: int
    seed: int
    tuning: bool
    task: rk.Task | None = None

    @property
    def task_name(self) -> str | None:
        return self.task.name if self.task else None

    @property
    def measure(self) -> str:
        """The main metric: the task's own, or the win rate if there is no task."""
        return "mean_score" if self.task and self.task.reward == "score" else "win_rate"

    @property
    def measures(self) -> list[str]:
        """Both metrics, the main one first."""
        return sorted(STYLES, key=lambda name: name != self.measure)

    @property
    def top_score(self) -> float:
        return float(sum(tile.value for tile in self.rules.tiles))

    def to_dict(self) -> dict[str, Any]:
        return {
            "deals": int(self.deals),
            "seed": int(self.seed),
            "tuning": bool(self.tuning),
            "protocol": protocol.VERSION,
            "rules": self.rules.to_dict(),
            "task": self.task_name,
        }

    @staticmethod
    def of(
        agent: AgentSpec,
        rules: rk.Rules | str | None,
        players: int | None,
        deals: int,
        seed: int,
        tuning: bool,
        task: str | rk.Task | None,
        opponents: int = 1,
    ) -> "Setting":
        """With no task or `players`, two or more `opponents` have a seat each."""
        protocol.deal_seeds(deals, seed)  # Refuses bad values before any agent is loaded.
        if found := rk.Task.of(task, rules=rules, players=players):
            return Setting(found.rules, deals, seed, tuning, found)
        if players is None and opponents > 1:
            players = opponents + 1
        if rules is None:
            rules = agent.rules if isinstance(agent, Agent) else "sabra"
        return Setting(rk.Rules.of(rules, players=players), deals, seed, tuning)


class Figures:
    """Summary statistics of one agent's games, at one or more tables and on the same deals.

    `wins` and `scores` have a row for each deal, and a column for each game of it.
    """

    def __init__(
        self, agent: str, opponents: list[str], setting: Setting, tables: Sequence[Games]
    ) -> None:
        self.agent, self.opponents, self.setting = agent, opponents, setting
        # The agent has seat i in a deal's game i, so its own results lie on the diagonal.
        seats = setting.rules.players
        by_deal = [played.scores.reshape(-1, seats, seats) for played in tables]
        self.wins = np.hstack([protocol.win_shares(each).diagonal(0, 1, 2) for each in by_deal])
        self.scores = np.hstack([each.diagonal(0, 1, 2) for each in by_deal])
        self.games, played = self.wins.size, Games.join(tables)
        self.win_rate = float(self.wins.mean())
        self.win_rate_ci = rate_interval(self.wins.mean(axis=1))
        self.mean_score = float(self.scores.mean())
        self.mean_score_ci = score_interval(self.scores.mean(axis=1), setting.top_score)
        self.mean_turns = float(played.turns.mean())
        self.endings = {end.name.lower(): float(np.mean(played.endings == end)) for end in ENDINGS}

    def to_dict(self) -> dict[str, Any]:
        """The statistics and the setting that reproduces them, ready for JSON."""
        return {
            "agent": self.agent,
            "opponents": self.opponents,
            "games": self.games,
            "win_rate": self.win_rate,
            "win_rate_ci": list(self.win_rate_ci),
            "mean_score": self.mean_score,
            "mean_score_ci": list(self.mean_score_ci),
            "mean_turns": self.mean_turns,
            "endings": self.endings,
            **self.setting.to_dict(),
        }

    def to_frame(self) -> "pd.DataFrame":
        """The statistics as one row."""
        return export.figures_frame([self.to_dict()])

    def __repr__(self) -> str:
        games = f"{self.agent} against {', '.join(self.opponents)} in {self.games:,} games"
        return f"{games}: wins {estimate(self, 'win_rate')}, scores {estimate(self, 'mean_score')}"


def estimate(result: object, name: str) -> str:
    """A result's figure of this name as text, with its interval. A difference shows its sign."""
    style = STYLES.get(name) or "+" + STYLES[name.removesuffix("_difference")].lstrip("+")
    return with_interval([getattr(result, name), *getattr(result, f"{name}_ci")], style)


def with_interval(figures: Iterable[float], style: str) -> str:
    """A figure, and the two ends of its interval unless they are absent or NaN."""
    figure, *ends = figures
    interval = ", ".join(f"{end:{style}}" for end in ends if not np.isnan(end))
    return f"{figure:{style}} ({interval})" if interval else f"{figure:{style}}"

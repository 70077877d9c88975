"""The setting of an evaluation, and the summary statistics of its games."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

import rummikub_env as rk
from agents.arena import export, protocol
from agents.arena.intervals import rate_interval, score_interval
from agents.base import Agent
from agents.loading import AgentSpec

if TYPE_CHECKING:
    import pandas as pd

ENDINGS = (rk.Ending.WENT_OUT, rk.Ending.POOL_EMPTY, rk.Ending.ALL_PASSED, rk.Ending.CUT_OFF)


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

    def progress_bar(self, evaluations: int, shown: bool) -> "tqdm[Any]":
        games = evaluations * self.deals * self.rules.players
        return tqdm(total=games, unit="game", desc=self.task_name, disable=not shown, leave=False)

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


class Outcomes(NamedTuple):
    """One agent's games: a row for each deal, and a column for each game of it."""

    wins: NDArray[np.float64]
    scores: NDArray[np.float64]
    turns: NDArray[np.int64]
    endings: NDArray[np.int64]


class Figures:
    """Summary statistics of one agent's games. `wins` and `scores` have an entry for each game."""

    def __init__(
        self, agent: str, opponents: list[str], setting: Setting, outcomes: Outcomes
    ) -> None:
        self.agent, self.opponents, self.setting = agent, opponents, setting
        wins, scores, turns, endings = self._outcomes = outcomes
        self.games, self.wins, self.scores = wins.size, wins, scores
        self.win_rate = float(wins.mean())
        self.win_rate_ci = rate_interval(wins.mean(axis=1))
        self.mean_score = float(scores.mean())
        self.mean_score_ci = score_interval(scores.mean(axis=1), setting.top_score)
        self.mean_turns = float(turns.mean())
        self.endings = {end.name.lower(): float(np.mean(endings == end)) for end in ENDINGS}
        """The share of the games that ended in each way."""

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
        (low, high), (least, most) = self.win_rate_ci, self.mean_score_ci
        return (
            f"{self.agent} against {', '.join(self.opponents)} in {self.games:,} games: wins "
            f"{self.win_rate:.1%} ({low:.1%} to {high:.1%}), scores {self.mean_score:+.1f} "
            f"({least:+.1f} to {most:+.1f})"
        )


def joined(parts: Sequence[Figures]) -> Outcomes:
    """One agent's games against several tables, on the same deals."""
    return Outcomes(*map(np.hstack, zip(*(part._outcomes for part in parts), strict=True)))

"""Measuring the learner against `eval_opponents`, and the closing table."""

import itertools
from typing import Any

from rich.table import Table
from rich.text import Text
from torch import nn

import agents
from agents.ppo.config import Config
from agents.ppo.policy import NetworkAgent
from agents.ppo.ranks import Ranks

Row = dict[str, Any]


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

    def examine(self, deals: int, tuning: bool) -> list[Row]:
        """One row for each meeting. The ranks share the meetings, so all must call this."""
        meetings = list(itertools.product(sorted(set(self._config.players)), self._opponents))
        mine = meetings[self._ranks.rank :: self._ranks.size]
        rows = {meeting: self._meet(*meeting, deals, tuning) for meeting in mine}
        for theirs in self._ranks.gather(rows):
            rows = rows | theirs
        return [rows[meeting] for meeting in meetings]

    def _meet(self, players: int, name: str, deals: int, tuning: bool) -> Row:
        rules = self._config.game_rules(players)
        opponent = self._opponents[name]
        result = agents.evaluate(self._learner, opponent, rules, deals=deals, tuning=tuning)
        return {
            "players": players,
            "opponent": name,
            "games": result.games,
            "win_rate": result.win_rate,
            "win_rate_low": float(result.win_rate_ci[0]),
            "win_rate_high": float(result.win_rate_ci[1]),
            "mean_score": result.mean_score,
            "mean_score_low": float(result.mean_score_ci[0]),
            "mean_score_high": float(result.mean_score_ci[1]),
        }


def label(row: Row) -> str:
    return str(row["opponent"]) if row["players"] == 2 else f"{row['opponent']}-{row['players']}p"


def closing_table(rows: list[Row]) -> Table:
    table = Table("opponent", title="On reserved deals, seats rotated, with 95% intervals")
    table.columns[0].overflow = "fold"
    for heading in ("players", "games", "win rate", "mean score"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(
            Text(row["opponent"]),
            str(row["players"]),
            f"{row['games']:,}",
            "{win_rate:.1%} ({win_rate_low:.1%}, {win_rate_high:.1%})".format_map(row),
            "{mean_score:+.1f} ({mean_score_low:+.1f}, {mean_score_high:+.1f})".format_map(row),
        )
    return table

"""Every agent against every other: the cross table, its ratings and its Nash mixture."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import rummikub_env as rk
from agents.arena import export
from agents.arena.evaluation import Evaluation, play_tables
from agents.arena.figures import Setting
from agents.arena.ratings import nash_mixture, rating_bounds, ratings_with_intervals
from agents.loading import AgentSpec, load

if TYPE_CHECKING:
    import pandas as pd


class RoundRobin:
    """`results[a, b]` is the evaluation of the agent named a against a table of b.

    `bounds[a]` is "" if the games determine a's rating. After one-sided matchups it is "at least",
    "at most" or "unsettled". `nash[a]` is a's share of a mixture that no agent of the table beats.
    """

    def __init__(
        self, names: list[str], results: dict[tuple[str, str], Evaluation], setting: Setting
    ) -> None:
        self.names, self.results, self.setting = names, results, setting
        # With two players, b against a is the same games as a against b, and must not count twice.
        pairs = np.array(_matchups(len(names), setting.rules.players))
        wins = np.stack([results[names[a], names[b]].wins.mean(axis=1) for a, b in pairs])
        self._ratings = ratings_with_intervals(pairs, wins, setting.rules.players)
        self.bounds = dict(zip(names, rating_bounds(pairs, wins), strict=True))
        rates = [[results[a, b].win_rate if a != b else 0 for b in names] for a in names]
        self.nash = dict(zip(names, nash_mixture(np.array(rates)).tolist(), strict=True))

    @property
    def caveat(self) -> str:
        """In words, which ratings are only bounds; empty if none is."""
        listed = ", ".join(f"{name} ({bound})" for name, bound in self.bounds.items() if bound)
        return listed and (
            f"Some matchups were one-sided, so these ratings are only bounds: {listed}. They "
            "move with the number of deals, and their intervals are too narrow."
        )

    def cross_table(self) -> "pd.DataFrame":
        """The win rate of each row's agent against a table of each column's."""
        import pandas as pd

        rates = pd.Series({pair: result.win_rate for pair, result in self.results.items()})
        table = rates.rename_axis(["agent", "against"]).unstack()
        return table.reindex(index=self.names, columns=self.names)

    def ratings(self) -> "pd.DataFrame":
        """Ratings on the Elo scale, with a mean of zero and 95% intervals, the best first."""
        import pandas as pd

        index = pd.Index(self.names, name="agent")
        frame = pd.DataFrame(self._ratings, index, ["rating", "rating_low", "rating_high"])
        return frame.sort_values("rating", ascending=False, kind="stable")

    def to_dict(self) -> dict[str, Any]:
        ratings = zip(self.names, self._ratings.tolist(), strict=True)
        return {
            "cross_table": {
                a: {b: self.results[a, b].win_rate for b in self.names if b != a}
                for a in self.names
            },
            "ratings": {
                name: {"rating": row[0], "rating_ci": row[1:], "bound": self.bounds[name]}
                for name, row in ratings
            },
            "nash": self.nash,
            "results": [result.to_dict() for result in self.results.values()],
            "task": self.setting.task_name,
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row for each cell of the cross table, with its agent's rating and Nash share."""
        frame = export.figures_frame(self.to_dict()["results"])
        rows = [self.names.index(a) for a, _ in self.results]
        frame[["rating", "rating_low", "rating_high"]] = self._ratings[rows]
        frame = frame.assign(rating_bound=[self.bounds[a] for a, _ in self.results])
        return frame.assign(nash=[self.nash[a] for a, _ in self.results])

    def __repr__(self) -> str:
        ratings = self.ratings().round()
        ratings["nash"] = [round(self.nash[name], 3) for name in ratings.index]
        return f"{self.cross_table().round(3)}\n\n{ratings}\n{self.caveat}".rstrip()


def round_robin(
    agents: Sequence[AgentSpec],
    rules: rk.Rules | str | None = None,
    players: int | None = None,
    deals: int = 500,
    seed: int = 0,
    *,
    task: str | rk.Task | None = None,
    tuning: bool = False,
    progress: bool = False,
) -> RoundRobin:
    """Evaluate each agent against a table of each other one, all on the same deals."""
    if isinstance(agents, str) or len(agents) < 2:
        raise ValueError("a round robin needs a list of at least two agents")
    setting = Setting.of(agents[0], rules, players, deals, seed, tuning, task)
    entrants = [load(spec, setting.rules) for spec in agents]
    names = [entrant.name for entrant in entrants]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} agents are called {name}; a round robin needs distinct names")
    seats = setting.rules.players
    matchups = _matchups(len(names), seats)
    tables = [[entrants[a], *[entrants[b]] * (seats - 1)] for a, b in matchups]
    results = dict(zip(matchups, play_tables(tables, setting, progress), strict=True))
    if seats == 2:
        results |= {(b, a): result.for_opponent() for (a, b), result in results.items()}
    by_name = {(names[a], names[b]): results[a, b] for a, b in sorted(results)}
    return RoundRobin(names, by_name, setting)


def _matchups(agents: int, seats: int) -> list[tuple[int, int]]:
    pairs = itertools.combinations if seats == 2 else itertools.permutations
    return list(pairs(range(agents), 2))

"""One agent against a table of others, and two agents against the same table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

import rummikub_env as rk
from agents.arena import export, protocol
from agents.arena.figures import STYLES, Figures, Setting, estimate
from agents.arena.games import Games, play
from agents.arena.intervals import rate_interval, score_interval
from agents.base import Agent
from agents.loading import AgentSpec, load
from rummikub_env.support.seeds import checked_seed

if TYPE_CHECKING:
    import pandas as pd

Opponents = AgentSpec | Sequence[AgentSpec]
Table = Sequence[Agent]
Side = TypeVar("Side", bound=Figures, covariant=True)


class Evaluation(Figures):
    """How one agent did. Game `deal * players + seat` is that deal with the agent in that seat."""

    def __init__(self, table: Table, setting: Setting, played: Games) -> None:
        super().__init__(table[0].name, [other.name for other in table[1:]], setting, [played])
        self.table, self.played, self._seats = table, played, np.arange(self.games) % len(table)

    def games_frame(self) -> "pd.DataFrame":
        """One row for each game, from the agent's side."""
        import pandas as pd

        columns = {
            "deal": np.arange(self.games) // len(self.table),
            "seed": self.played.seeds,
            "seat": self._seats,
            "win": self.wins.ravel(),
            "score": self.scores.ravel(),
            "turns": self.played.turns,
            "ending": [rk.Ending(ending).name.lower() for ending in self.played.endings],
        }
        return pd.DataFrame(columns).rename_axis("game")

    def record(self, game: int = 0) -> rk.Record:
        """One game, with the probabilities and values of the agents that are policies."""
        if not 0 <= game < self.games:
            raise ValueError(f"game must be from 0 to {self.games - 1}, not {game}")
        seated = _seated(self.table, self._seats[game])
        seed, actions = int(self.played.seeds[game]), self.played.actions[game]
        return export.record(self.setting.rules, seed, actions, seated)

    def arrays(self, racks: bool = False, *, reserved: bool = False) -> dict[str, NDArray[Any]]:
        """Every step of every game, with the keys that docs/evaluation.md lists."""
        if (self.setting.task or racks) and not (self.setting.tuning or reserved):
            raise ValueError(
                "these are the reserved deals, which must stay out of training data: evaluate "
                "with tuning=True, or call arrays(reserved=True) if you only want to study them"
            )
        return export.arrays(self.setting.rules, self.played, self._seats, racks)

    def for_opponent(self) -> "Evaluation":
        """The same games from the side of the opponent who plays after the agent."""
        table = [*self.table[1:], self.table[0]]
        order = np.roll(np.arange(self.games).reshape(-1, len(table)), 1, axis=1).ravel()
        return Evaluation(table, self.setting, self.played.select(order))


class Comparison(Generic[Side]):
    """Two agents on the same deals and opponents. Differences are the first minus the second."""

    def __init__(self, first: Side, second: Side) -> None:
        self.first, self.second = first, second
        wins = (first.wins - second.wins).mean(axis=1)
        scores = (first.scores - second.scores).mean(axis=1)
        self.win_rate_difference = float(wins.mean())
        self.win_rate_difference_ci = rate_interval(wins, low=-1.0)
        self.mean_score_difference = float(scores.mean())
        self.mean_score_difference_ci = score_interval(scores, 2 * first.setting.top_score)

    def to_dict(self) -> dict[str, Any]:
        return {
            "win_rate_difference": self.win_rate_difference,
            "win_rate_difference_ci": list(self.win_rate_difference_ci),
            "mean_score_difference": self.mean_score_difference,
            "mean_score_difference_ci": list(self.mean_score_difference_ci),
            "first": self.first.to_dict(),
            "second": self.second.to_dict(),
            "task": self.first.setting.task_name,
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row for each agent, and one for the difference."""
        figures = self.to_dict()
        first, second = figures.pop("first"), figures.pop("second")
        difference = {key.replace("_difference", ""): value for key, value in figures.items()}
        blank: dict[str, Any] = {"agent": "difference", "mean_turns": None, "endings": {}}
        return export.figures_frame([first, second, first | blank | difference])

    def __repr__(self) -> str:
        wins, scores = (estimate(self, f"{name}_difference") for name in STYLES)
        agents = f"{self.first.agent} less {self.second.agent}"
        return f"{agents}, deal by deal: wins {wins}, scores {scores}"


def evaluate(
    agent: AgentSpec,
    opponent: Opponents,
    rules: rk.Rules | str | None = None,
    players: int | None = None,
    deals: int = 500,
    seed: int = 0,
    *,
    task: str | rk.Task | None = None,
    tuning: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Play every deal once with `agent` in each seat.

    `opponent` is one agent for all the other seats, or a list in order of play. Without `rules`
    or a `task`, an agent that is already loaded brings its own rules. docs/evaluation.md has more.
    """
    opponents = _listed(opponent)
    setting = Setting.of(agent, rules, players, deals, seed, tuning, task, len(opponents))
    return play_tables(_tables([agent], opponents, setting.rules), setting, progress)[0]


def compare(
    first: AgentSpec,
    second: AgentSpec,
    opponent: Opponents,
    rules: rk.Rules | str | None = None,
    players: int | None = None,
    deals: int = 500,
    seed: int = 0,
    *,
    task: str | rk.Task | None = None,
    tuning: bool = False,
    progress: bool = False,
) -> Comparison[Evaluation]:
    """Evaluate two agents against one opponent, and pair their results so that luck cancels."""
    opponents = _listed(opponent)
    setting = Setting.of(first, rules, players, deals, seed, tuning, task, len(opponents))
    tables = _tables([first, second], opponents, setting.rules)
    return Comparison(*play_tables(tables, setting, progress))


def play_deal(agent: AgentSpec, opponent: Opponents, rules: rk.Rules, deal: int) -> rk.Record:
    """The game of `rk.Game(seed=deal)` with `agent` in seat 0, as an evaluation would play it."""
    seeds = np.array([checked_seed(deal)], np.uint64)
    (table,) = _tables([agent], _listed(opponent), rules)
    return export.record(rules, deal, play(table, rules, seeds).actions[0], table)


def play_tables(tables: Sequence[Table], setting: Setting, progress: bool) -> list[Evaluation]:
    """Evaluate the first agent of each table against the rest of it."""
    games, name = len(tables) * setting.deals * setting.rules.players, setting.task_name
    with tqdm(total=games, unit="game", desc=name, disable=not progress, leave=False) as bar:
        return [
            assembled(table, setting, [batch(bar.update) for batch in batches(table, setting)])
            for table in tables
        ]


def batches(table: Table, setting: Setting) -> list[Callable[..., Games]]:
    """An evaluation's games as independent jobs, which several ranks can share."""
    seeds = protocol.deal_seeds(setting.deals, setting.seed, setting.tuning)
    return [
        partial(play, _seated(table, seat), setting.rules, some)
        for seat in range(len(table))
        for some in np.split(seeds, range(0, len(seeds), protocol.DEALS_AT_ONCE)[1:])
    ]


def assembled(table: Table, setting: Setting, played: Sequence[Games]) -> Evaluation:
    by_deal = np.arange(len(table) * setting.deals).reshape(len(table), -1).T.ravel()
    return Evaluation(table, setting, Games.join(played).select(by_deal))


def _seated(table: Table, seat: int) -> list[Agent]:
    """The table rotated so that its first agent has the given seat."""
    return [table[(other - seat) % len(table)] for other in range(len(table))]


def _listed(opponent: Opponents) -> list[AgentSpec]:
    if isinstance(opponent, Sequence) and not isinstance(opponent, str):
        return list(opponent)
    return [opponent]


def _tables(specs: list[AgentSpec], opponents: list[AgentSpec], rules: rk.Rules) -> list[Table]:
    seats = rules.players - 1
    if len(opponents) not in (1, seats):
        raise ValueError(
            f"{len(opponents)} opponents do not fit a game of {rules.players} players: "
            "name one for all the other seats, or one for each"
        )
    agents, others = ([load(spec, rules) for spec in some] for some in (specs, opponents))
    return [[agent, *others * (seats // len(others))] for agent in agents]

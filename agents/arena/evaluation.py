"""One agent against a table of others, and two agents against the same table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

import rummikub_env as rk
from agents.arena import export, protocol
from agents.arena.figures import Figures, Outcomes, Setting
from agents.arena.games import Games, play
from agents.arena.intervals import Interval, rate_interval, score_interval
from agents.base import Agent
from agents.loading import AgentSpec, load
from rummikub_env.support.seeds import checked_seed

if TYPE_CHECKING:
    import pandas as pd

Opponents = AgentSpec | Sequence[AgentSpec]
Side = TypeVar("Side", bound=Figures, covariant=True)


class Evaluation(Figures):
    """How one agent did. Game `deal * players + seat` is that deal with the agent in that seat.

    `wins` and `scores` are `[deals, seats]`.
    """

    def __init__(self, table: Sequence[Agent], setting: Setting, played: Games) -> None:
        games = np.arange(len(played.seeds))
        self.table, self._played, self._seats = table, played, games % len(table)
        own, by_deal = (games, self._seats), (-1, len(table))
        wins = protocol.win_shares(played.scores)
        columns = wins[own], played.scores[own], played.turns, played.endings
        outcomes = Outcomes._make(column.reshape(by_deal) for column in columns)
        super().__init__(table[0].name, [other.name for other in table[1:]], setting, outcomes)

    def games_frame(self) -> "pd.DataFrame":
        """One row for each game, from the agent's side."""
        import pandas as pd

        columns = {
            "deal": np.arange(self.games) // len(self.table),
            "seed": self._played.seeds,
            "seat": self._seats,
            "win": self.wins.ravel(),
            "score": self.scores.ravel(),
            "turns": self._played.turns,
            "ending": [rk.Ending(ending).name.lower() for ending in self._played.endings],
        }
        return pd.DataFrame(columns).rename_axis("game")

    def record(self, game: int = 0) -> rk.Record:
        """One game, with the probabilities and values of the agents that are policies."""
        if not 0 <= game < self.games:
            raise ValueError(f"game must be from 0 to {self.games - 1}, not {game}")
        seated = _seated(self.table, self._seats[game])
        seed, actions = int(self._played.seeds[game]), self._played.actions[game]
        return export.record(self.setting.rules, seed, actions, seated)

    def arrays(self, racks: bool = False, *, reserved: bool = False) -> dict[str, NDArray[Any]]:
        """Every step of every game, with the keys that docs/evaluation.md lists.

        `racks` adds the hidden racks as labels. `reserved` allows arrays of the reserved deals.
        """
        if (self.setting.task or racks) and not (self.setting.tuning or reserved):
            raise ValueError(
                "these are the reserved deals, which must stay out of training data: evaluate "
                "with tuning=True, or call arrays(reserved=True) if you only want to study them"
            )
        return export.arrays(self.setting.rules, self._played, self._seats, racks)

    def for_opponent(self) -> "Evaluation":
        """The same games from the side of the opponent who plays after the agent."""
        table = [*self.table[1:], self.table[0]]
        order = np.roll(np.arange(self.games).reshape(-1, len(table)), 1, axis=1).ravel()
        return Evaluation(table, self.setting, self._played.select(order))


class Comparison(Generic[Side]):
    """Two agents on the same deals and opponents. Differences are the first minus the second."""

    def __init__(self, first: Side, second: Side) -> None:
        self.first, self.second = first, second
        wins = (first.wins - second.wins).mean(axis=1)
        scores = (first.scores - second.scores).mean(axis=1)
        self.win_rate_difference = float(wins.mean())
        self.win_rate_difference_ci: Interval = rate_interval(wins, low=-1.0)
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
        low, high = self.win_rate_difference_ci
        least, most = self.mean_score_difference_ci
        return (
            f"{self.first.agent} less {self.second.agent}, deal by deal: wins "
            f"{self.win_rate_difference:+.1%} ({low:+.1%} to {high:+.1%}), scores "
            f"{self.mean_score_difference:+.1f} ({least:+.1f} to {most:+.1f})"
        )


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

    Args:
        agent: Anything that `load` takes. The games are played by copies.
        opponent: One for all the other seats, or a list with one for each, in order of play.
        rules: By default those of `agent` if it is already loaded, and otherwise `sabra`.
        players: Overrides the rules' number.
        deals: There are `deals * players` games.
        seed: Chooses the deals and the agents' random numbers.
        task: One of `rk.TASKS`, or its name, in place of `rules` and `players`.
        tuning: Play the tuning deals instead of the reserved ones.
        progress: Show a progress bar on standard error.
    """
    opponents = _listed(opponent)
    setting = Setting.of(agent, rules, players, deals, seed, tuning, task, len(opponents))
    table = [load(agent, setting.rules), *_load_opponents(opponents, setting.rules)]
    with setting.progress_bar(1, progress) as bar:
        return play_rotations(table, setting, bar)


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
    rivals = [load(spec, setting.rules) for spec in (first, second)]
    others = _load_opponents(opponents, setting.rules)
    with setting.progress_bar(2, progress) as bar:
        return Comparison(*(play_rotations([rival, *others], setting, bar) for rival in rivals))


def play_deal(agent: AgentSpec, opponent: Opponents, rules: rk.Rules, deal: int) -> rk.Record:
    """The game of `rk.Game(seed=deal)` with `agent` in seat 0, as an evaluation would play it."""
    seeds = np.array([checked_seed(deal)], np.uint64)
    table = [load(agent, rules), *_load_opponents(_listed(opponent), rules)]
    return export.record(rules, deal, play(table, rules, seeds).actions[0], table)


def play_rotations(table: Sequence[Agent], setting: Setting, bar: "tqdm[Any]") -> Evaluation:
    return assembled(table, setting, [batch(bar.update) for batch in batches(table, setting)])


def batches(table: Sequence[Agent], setting: Setting) -> list[Callable[..., Games]]:
    """An evaluation's games as independent jobs, which several ranks can share."""
    seeds = protocol.deal_seeds(setting.deals, setting.seed, setting.tuning)
    return [
        partial(play, _seated(table, seat), setting.rules, some)
        for seat in range(len(table))
        for some in np.split(seeds, range(0, len(seeds), protocol.DEALS_AT_ONCE)[1:])
    ]


def assembled(table: Sequence[Agent], setting: Setting, played: Sequence[Games]) -> Evaluation:
    by_deal = np.arange(len(table) * setting.deals).reshape(len(table), -1).T.ravel()
    return Evaluation(table, setting, Games.join(played).select(by_deal))


def _seated(table: Sequence[Agent], seat: int) -> list[Agent]:
    """The table rotated so that its first agent has the given seat."""
    return [table[(other - seat) % len(table)] for other in range(len(table))]


def _listed(opponent: Opponents) -> list[AgentSpec]:
    if isinstance(opponent, Sequence) and not isinstance(opponent, str):
        return list(opponent)
    return [opponent]


def _load_opponents(opponents: list[AgentSpec], rules: rk.Rules) -> list[Agent]:
    seats = rules.players - 1
    if len(opponents) not in (1, seats):
        raise ValueError(
            f"{len(opponents)} opponents do not fit a game of {rules.players} players: "
            "name one for all the other seats, or one for each"
        )
    return [load(spec, rules) for spec in opponents] * (seats // len(opponents))

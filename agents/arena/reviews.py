"""Reviews of one game and of an evaluation, as frames, words and a marked replay."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from tqdm import tqdm

import rummikub_env as rk
from agents.arena.evaluation import Evaluation
from agents.arena.intervals import score_interval
from agents.arena.protocol import win_shares
from agents.loading import AgentSpec, load
from agents.pretrained import PRETRAINED
from agents.search.review import ROLLOUTS, Reviewer, Verdict, decisions_in

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = {
    **dict.fromkeys(("game", "seat", "turn", "move"), int),
    **dict.fromkeys(("phase", "kind", "played", "better"), str),
    **{"cost": float, "error": float, "mistake": bool},
}


def review(
    games: rk.Record | rk.Game | Evaluation,
    reviewer: AgentSpec = PRETRAINED,
    *,
    rollouts: int = ROLLOUTS,
    progress: bool = False,
) -> "pd.DataFrame":
    """A row for each decision: of every seat in a game, or of the agent in an evaluation.

    `cost` is the chance of winning that it lost, or points if `attrs["reward"]` is "score".
    docs/review.md has the other columns.
    """
    if isinstance(games, rk.Record | rk.Game):
        record = games.record() if isinstance(games, rk.Game) else games
        return GameReview(record, reviewer, rollouts).judged(progress).to_frame()
    if not isinstance(games, Evaluation):
        raise ValueError(
            f"review needs a Record, a Game or an evaluation, not a {type(games).__name__}; "
            "Record.load reads a file"
        )
    rules, played = games.setting.rules, games.played
    judge = Reviewer(load(reviewer, rules), rules, rollouts)
    verdicts = []
    for game in tqdm(range(games.games), unit="game", disable=not progress, leave=False):
        record = rk.Record.from_actions(rules, int(played.seeds[game]), played.actions[game])
        own = (each for each in decisions_in(record) if each.seat == game % rules.players)
        verdicts.append([*map(judge, own)])
    return _frame(verdicts, judge)


def summary(evaluation: Evaluation, frame: "pd.DataFrame") -> dict[str, Any]:
    """An evaluation's review, summed for a game, in all and by kind and phase. Ready for JSON."""
    setting = evaluation.setting

    def per_game(rows: "pd.DataFrame") -> dict[str, Any]:
        seats = setting.rules.players
        by_deal = np.bincount(rows.game // seats, rows.cost, setting.deals) / seats
        return {
            "decisions": len(rows),
            "mistakes": int(rows.mistake.sum()),
            "cost_per_game": float(by_deal.mean()),
            "cost_per_game_ci": [*score_interval(by_deal, np.inf)] if setting.deals > 1 else None,
        }

    groups = {
        f"by_{column}": {name: per_game(rows) for name, rows in frame.groupby(column)}
        for column in ("kind", "phase")
    }
    judge = {key: frame.attrs[key] for key in ("reviewer", "reward")}
    return {**evaluation.to_dict(), **judge, **per_game(frame), **groups}


def amount(cost: float, reward: str, sign: str = "") -> str:
    """A chance of winning, or points."""
    return f"{cost:{sign}z.1%}" if reward == "win" else f"{cost:{sign}z.1f}"


class GameReview:
    """The `verdicts` on the `decisions` of all the seats of a game, as far as they are `judged`."""

    def __init__(
        self, record: rk.Record, reviewer: AgentSpec = PRETRAINED, rollouts: int = ROLLOUTS
    ) -> None:
        self.record, self.decisions = record, [*decisions_in(record)]
        self.reviewer = Reviewer(load(reviewer, record.rules), record.rules, rollouts)
        self.verdicts: list[Verdict] = []

    def judged(self, progress: bool = False, seconds: float = np.inf) -> Self:
        """Goes on to the last decision, or until these `seconds` have passed."""
        until, left = time.monotonic() + seconds, self.decisions[len(self.verdicts) :]
        for decision in tqdm(left, unit="turn", disable=not progress, leave=False):
            self.verdicts.append(self.reviewer(decision))
            if time.monotonic() > until:
                break
        return self

    def to_frame(self) -> "pd.DataFrame":
        return _frame([self.verdicts], self.reviewer)

    def mistakes(self, seat: int) -> list[Verdict]:
        """The costliest first."""
        own = (each for each in self.verdicts if each.is_mistake and each.decision.seat == seat)
        return sorted(own, key=lambda verdict: -verdict.cost)

    def splits(self) -> list[dict[str, float]]:
        """By seat, the parts of its result. A game that is not over has no result and no luck."""
        game, players = self.record.replay(), self.record.rules.players
        costs, variances = np.zeros((2, players))
        for verdict in self.verdicts:
            costs[verdict.decision.seat] += verdict.cost
            variances[verdict.decision.seat] += verdict.error**2
        # What one seat gives away is taken to be shared evenly by the others.
        gifts = (costs.sum() - costs) / (players - 1)
        parts = {"own_play": -costs, "own_play_error": np.sqrt(variances), "rivals_play": gifts}
        if game.over:
            by_wins, scores = self.reviewer.reward == "win", np.array(game.scores)
            result = win_shares(scores) if by_wins else scores
            even = np.full(players, by_wins / players)
            parts |= {"even": even, "luck": result - even + costs - gifts, "result": result}
        return [
            {name: float(part[seat]) for name, part in parts.items()} for seat in range(players)
        ]

    def describe_seats(self) -> list[str]:
        """By seat, a sentence to follow its name."""
        reward, lines = self.reviewer.reward, []
        rest = "luck and penalties" if any(move.penalty for move in self.record.moves) else "luck"
        for seat, split in enumerate(self.splits()):
            words = {name: amount(part, reward, "+") for name, part in split.items()}
            count = len(self.mistakes(seat))
            parts = (
                f"own play {words['own_play']} ± {amount(split['own_play_error'], reward)}, "
                f"rivals' play {words['rivals_play']}"
            )
            if "result" not in split:
                course = "So far"
            elif reward == "win":
                course = f"From a chance of {split['even']:.0%} to {split['result']:.0%}"
            else:
                course = f"From 0 to {words['result']} points"
            parts += f", {rest} {words['luck']}." if "luck" in words else "."
            if reward == "win" and max(-split["own_play"], split["rivals_play"]) > 1:
                parts += " Parts pass 100% because chances were given away and given back."
            lines.append(f"{count or 'no'} mistake{'s' * (count != 1)}. {course}: {parts}")
        return lines

    def describe(self, verdict: Verdict) -> list[str]:
        """A mistake's cost, the turn that was played, and the better one."""
        reward = self.reviewer.reward
        cost = f"{amount(verdict.cost, reward)} ± {amount(verdict.error, reward)}"
        unit = "in chance of winning" if reward == "win" else "points"
        melds = rk.render.changed_melds(verdict.better.table, verdict.decision.position)
        return [
            f"Turn {verdict.decision.turn} ({verdict.kind}) cost {cost} {unit}.",
            f"Played: {verdict.decision.played.deeds}",
            f"Better: {verdict.better.deeds}" + f", making {melds}" * bool(verdict.better.laid),
        ]

    def replay(self, seat: int | None = None) -> rk.Replay:
        """With the mistakes marked, on curves of the reviewer's values."""
        values = {verdict.decision.move: verdict.value for verdict in self.verdicts}
        moves = [replace(move, value=values.get(n)) for n, move in enumerate(self.record.moves)]
        notes = {v.decision.move: self.describe(v) for v in self.verdicts if v.is_mistake}
        record = replace(self.record, moves=moves)
        unit: Any = "chance" if self.reviewer.reward == "win" else "points"
        return rk.Replay(record, seat, mistakes=notes, summaries=self.describe_seats(), unit=unit)


def _frame(games: Sequence[Sequence[Verdict]], reviewer: Reviewer) -> "pd.DataFrame":
    import pandas as pd

    rows = [
        {
            "game": game,
            "seat": verdict.decision.seat,
            "turn": verdict.decision.turn,
            "move": verdict.decision.move,
            "phase": verdict.decision.phase,
            "kind": verdict.kind,
            "played": verdict.decision.played.deeds,
            "better": verdict.better.deeds,
            "cost": verdict.cost,
            "error": verdict.error,
            "mistake": verdict.is_mistake,
        }
        for game, verdicts in enumerate(games)
        for verdict in verdicts
    ]
    frame = pd.DataFrame(rows, columns=[*_COLUMNS]).astype(_COLUMNS)
    frame.attrs = {"reviewer": reviewer.name, "reward": reviewer.reward}
    return frame

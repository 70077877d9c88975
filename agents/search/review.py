"""What each decision of a game cost, against the one that a search would have made."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Agent, Observations, Policy, in_units
from agents.baselines.planner import Plan
from agents.baselines.tactics import JOKER, KINDS
from agents.search.agent import DEPTH, LOOKAHEAD_ROLLOUTS, Search
from agents.search.candidates import Candidates

ROLLOUTS = LOOKAHEAD_ROLLOUTS
# Comparisons look further than the search, which chose its turn partly for the value's errors.
# Those are largest late in a game, so a rollout that would stop there plays on.
TURNS, LATE_TURNS = 6, 24
BATCHES = 4  # the most that a comparison gets, each of half the search's rollouts
CLEAR_COST = 2.0  # in standard errors
SMALL_COST = {"win": 0.03, "score": 3.0}  # The value function's own errors are about this large.
LATE_POOL, LATE_RACK = 8, 3
_WINNING = (rk.Action.GO_OUT, rk.Action.TAKE_TRUMP)


@dataclass(frozen=True)
class Decision:
    """A turn, or one of its parts: a take, or an opening after which the turn goes on.

    `move` is the index of its first move in the record, and `position` is the one before that.
    """

    move: int
    position: rk.Position
    observation: Observations
    plan: Plan
    played: rk.Turn
    ends_turn: bool

    @property
    def seat(self) -> int:
        return self.position.player

    @property
    def turn(self) -> int:
        return self.position.turns + 1

    @property
    def phase(self) -> str:
        position = self.position
        if len(position.pool) <= LATE_POOL or min(map(len, position.racks)) <= LATE_RACK:
            return "late"
        return "middle" if position.opened[position.player] else "early"


@dataclass(frozen=True)
class Verdict:
    """How much more the `better` turn earns than the one played, as a chance or in points.

    `plan` makes that turn. `cost` is below zero where the one played proved better. `value` is the
    reviewer's own for the position, in that unit, and None where the first step was forced.
    """

    decision: Decision
    plan: Plan
    better: rk.Turn
    kind: str
    value: float | None
    cost: float
    error: float
    is_mistake: bool


def decisions_in(record: rk.Record) -> Iterator[Decision]:
    """All but those that ended in a penalty, which no action can repeat."""
    start = None
    for index, (game, move) in enumerate(record.walk()):
        if move is None:
            return
        if start is None:  # In a game of its own, a turn leaves out its earlier parts.
            start, trial = (index, game.position, game.observe()), rk.Game(position=game.position)
        played = trial.apply(move)
        if move.action is None or move.action >= KINDS:
            if not move.penalty:
                yield Decision(*start, _plan_of(move, played, trial), played, bool(trial.history))
            start = None


def _plan_of(last: rk.Move, played: rk.Turn, after: rk.Game) -> Plan:
    if after.ending is rk.Ending.WENT_OUT:
        return (rk.Action.TAKE_TRUMP if played.took_trump else rk.Action.GO_OUT,)
    ending = rk.Action.DISCARD + last.discard if last.discard else rk.Action.END_TURN
    return (*played.laid, ending if last.action is None else last.action)


class Reviewer:
    """Judges a decision from the mover's observation alone, which also seeds the rollouts."""

    def __init__(self, policy: Agent, rules: rk.Rules, rollouts: int = ROLLOUTS) -> None:
        if not isinstance(policy, Policy) or policy.deterministic or policy.needs_context:
            raise ValueError(
                f"{policy.name} cannot review: that takes a policy that samples its actions and "
                "has no memory, such as pretrained"
            )
        self.name, self.reward = policy.name, policy.values_in
        self._policy, self._rules = policy, rules
        self._search = Search(rules, base=policy, rollouts=rollouts, depth=DEPTH)
        self._candidates = Candidates(rules)

    def __call__(self, decision: Decision) -> Verdict:
        seen = self._candidates.tactics.without_picks(decision.observation[None])
        masks = self._candidates.tactics.analyst.action_masks(seen)
        self._search.seed(zlib.crc32(seen.tobytes()))
        (plan,) = self._candidates.of_agent(self._search, seen)
        better, cost, error = decision.played, 0.0, 0.0
        if plan != decision.plan:
            trial = rk.Game(position=replace(decision.position, picks=()))
            better = [*map(trial.act, plan)][-1]
            cost, error = self._gain(decision, seen, plan)
        _, values = self._policy.explain(seen, masks)
        value = self._in_units(values).item() if masks.sum() > 1 else None
        kind = "going out" if plan[-1] in _WINNING else _kind(decision, better)
        is_mistake = cost > max(CLEAR_COST * error, SMALL_COST[self.reward])
        if kind == "going out" and self.reward == "win":
            # Only another way to win in this turn is as sure, even if no rollout loses.
            is_mistake = decision.plan[-1] not in _WINNING and (decision.ends_turn or cost != 0)
        return Verdict(decision, plan, better, kind, value, cost, error, is_mistake)

    def _gain(self, decision: Decision, seen: Observations, plan: Plan) -> tuple[float, float]:
        """With its standard error. It deals anew, since the search's deals flatter its choice."""
        gains, budget = np.empty(0), self._search.rollouts // 2
        turns = LATE_TURNS if len(decision.position.pool) - TURNS <= LATE_POOL else TURNS
        for _ in range(BATCHES):
            (returns,) = self._search.simulate(
                seen, [[plan, decision.plan]], budget, turns, bootstrap=True
            )
            gains = np.append(gains, np.subtract(*self._in_units(returns)))
            gain, error = gains.mean(), gains.std(ddof=1) / np.sqrt(len(gains))
            if abs(gain) >= 2 * CLEAR_COST * error or abs(gain) + error <= SMALL_COST[self.reward]:
                break  # More would hardly change the verdict.
        return float(gain), float(error)

    def _in_units(self, rewards: NDArray[Any]) -> Any:
        return in_units(rewards, self.reward, self._rules.players)


def _kind(decision: Decision, better: rk.Turn) -> str:
    """The first thing in which the two turns differ, or if they agree, what they do."""
    position, played = decision.position, decision.played
    jokers = [(turn.laid.count(JOKER), turn.discarded == JOKER) for turn in (played, better)]
    kinds = {
        "take": position.must_take,
        "discard": played.laid == better.laid and played.discarded != better.discarded,
        "opening": not position.opened[position.player] and bool(played.laid or better.laid),
        "draw or play": bool(played.laid) != bool(better.laid),
        "jokers": jokers[0] != jokers[1],
        "which tiles": bool(played.laid),
    }
    laying_nothing = "discard" if played.discarded else "draw or play"
    return next((kind for kind, applies in kinds.items() if applies), laying_nothing)

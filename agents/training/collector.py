"""Playing a batch of games for a learner's decisions."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn

import rummikub_env as rk
from agents.base import Actions
from agents.networks.agent import UNDECIDED, automatic_actions, infer, sample
from agents.networks.registry import features_of
from agents.training.decisions import Decisions, Indices, Rollout
from agents.training.league import LEARNER, League
from agents.training.stopwatch import Stopwatch

Restart = Callable[[rk.BatchEnv, Indices, np.random.Generator], rk.Step | None]
"""May start the given new games otherwise, and then returns the step that comes of it."""

_MAX_IDLE_STEPS = 10_000


class Collector:
    """Plays `network` against a league. All games move together, so each player gets one call.

    Args:
        env: The games, which deal themselves again as they end.
        batch_size: The closed decisions that `collect` gathers, at least.
        with_states: Show the network `env.state()` too, and keep it.
    """

    def __init__(
        self,
        env: rk.BatchEnv,
        network: nn.Module,
        league: League,
        batch_size: int,
        with_states: bool = False,
        restart: Restart | None = None,
    ) -> None:
        self.env, self.network, self.league, self.batch_size = env, network, league, batch_size
        self.rollouts, self.watch = 0, Stopwatch()
        self.step = env.reset()
        self._with_states, self._restart = with_states, restart
        self._rollout = Rollout(batch_size, env.num_games, env.rules.players)
        self._seating = rk.Seating(
            league.named, np.full_like(self._rollout.open, rk.Seating.NOBODY)
        )

    def collect(self, rng: np.random.Generator) -> Decisions:
        rollout = self._rollout
        self.step = self.env.current()  # as a resumed run sees it: no game has just ended
        rollout.carry_over()
        self.league.begin_rollout(self.network, self.rollouts, rng)
        if (self._seating.occupants == rk.Seating.NOBODY).any():
            self._seating.occupants = self.league.seat(self.env.players, rng)
        finished: dict[str, list[float]] = defaultdict(list)
        idle_steps = 0
        while rollout.closed < self.batch_size:
            size = rollout.size
            actions = self._choose(rng)
            with self.watch.timing("environment"):
                self.step = self.env.step(actions)
                if len(self.step.ended):
                    self._end_games(self.step.ended, finished, rng)
            idle_steps = idle_steps + 1 if rollout.size == size else 0
            if idle_steps > _MAX_IDLE_STEPS:
                raise ValueError("these rules leave the learner nothing to decide")
        self.rollouts += 1
        return rollout.decisions({name: float(np.mean(each)) for name, each in finished.items()})

    def _choose(self, rng: np.random.Generator) -> Actions:
        step, league, watch = self.step, self.league, self.watch
        movers = self._seating.movers(step.player)
        with watch.timing("opponents"):
            named = self._seating.act(step.player, step.observation, step.action_mask)
        actions = np.where(named == rk.Seating.NOBODY, automatic_actions(step.action_mask), named)

        # The learner and its snapshots share one call for features, sorted to slice it by network.
        games = np.flatnonzero(actions == UNDECIDED)
        if not len(games):
            return actions
        games = games[np.argsort(movers[games], kind="stable")]
        masks = step.action_mask[games]
        with watch.timing("features"):
            features = features_of(self.network, step.observation[games], masks)
        groups = np.unique(movers[games], return_index=True, return_counts=True)
        for occupant, start, count in zip(*groups, strict=True):
            rows = slice(start, start + count)
            if occupant == LEARNER:
                with watch.timing("inference"):
                    actions[games[rows]] = self._decide(games[rows], features[rows], rng)
            else:
                with watch.timing("opponents"):
                    snapshot = league.snapshots[occupant - league.first_snapshot]
                    probabilities, _ = infer(snapshot, features[rows], masks[rows])
                    actions[games[rows]] = sample(probabilities, rng)
        return actions

    def _decide(self, games: Indices, features: Any, rng: np.random.Generator) -> Actions:
        """The learner's moves, which go into the rollout."""
        masks = self.step.action_mask[games]
        extra = {"states": self.env.state()[games]} if self._with_states else {}
        probabilities, values = infer(self.network, features, masks, extra.get("states"))
        actions = sample(probabilities, rng)
        self._rollout.add(
            games,
            self.step.player[games],
            features=features,
            masks=masks,
            actions=actions,
            log_probs=np.log(probabilities[np.arange(len(games)), actions]),
            values=values,
            # Just after a reset the count is the old game's, so that turn goes unnumbered.
            turns=np.where(self.step.ending[games], -1, self.step.turns[games]),
            **extra,
        )
        return actions

    def _end_games(
        self, games: Indices, finished: dict[str, list[float]], rng: np.random.Generator
    ) -> None:
        step, occupants = self.step, self._seating.occupants[games]
        self._rollout.end_games(games, step.rewards[games], step.truncated[games])
        self.league.record(occupants, step.scores[games])
        returns = step.rewards[games, 0].tolist()
        finished["charts/episodic_return"] += returns
        finished["charts/episodic_length"] += step.turns[games].tolist()
        for opponent, reward in zip(occupants[:, 1].tolist(), returns, strict=True):
            finished[f"return_against/{self.league.labels[opponent]}"].append(reward)
        self._seating.start(games, self.league.seat(self.env.players[games], rng))
        if self._restart:
            self.step = self._restart(self.env, games, rng) or step

    def state_dict(self) -> dict[str, Any]:
        """The games under way, in a form that a checkpoint can hold."""
        states = self.env.get_states()
        return {
            "layout": _layout_of(states),
            "states": torch.from_numpy(np.frombuffer(states.tobytes(), np.uint8).copy()),
            "occupants": torch.from_numpy(self._seating.occupants),
            "beaten": torch.from_numpy(self.league.beaten),
            "open": {k: torch.from_numpy(v) for k, v in self._rollout.open_decisions().items()},
        }

    def load_state_dict(self, stored: dict[str, Any]) -> bool:
        """Go on with stored games. False if they are of another release."""
        like = self.env.get_states()
        # The byte that held must_play means the same as a hold limit of 0 or 1.
        layout = stored["layout"].replace("('must_play', '|b1')", "('hold_limit', '|i1')")
        if layout != _layout_of(like):
            return False
        self.step = self.env.set_states(
            stored["states"].numpy().view(like.dtype).reshape(like.shape)
        )
        self._seating.occupants = stored["occupants"].numpy()
        self.league.beaten = stored["beaten"].numpy()
        self._rollout.restore({name: column.numpy() for name, column in stored["open"].items()})
        return True


def _layout_of(states: Any) -> str:
    """States are opaque, and mean the same only to the release that made them."""
    return f"{rk.__version__} {states.shape} {states.dtype.descr}"

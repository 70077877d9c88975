"""Playing a batch of games to fill a rollout."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from torch import nn

import rummikub_env as rk
from agents.asking import ask
from agents.base import Actions, Agent
from agents.networks.agent import UNDECIDED, automatic_actions, infer, sample
from agents.networks.registry import features_of
from agents.training.config import Config
from agents.training.folder import version_of
from agents.training.league import LEARNER, League
from agents.training.rollout import Indices, Rollout
from agents.training.stopwatch import Stopwatch

_MAX_IDLE_STEPS = 10_000
_UNSEATED = -1


class SelfPlay:
    """One process's games. All move together, so each player gets one call for all its rows."""

    def __init__(self, config: Config, network: nn.Module, games: Indices, seed: int) -> None:
        """`games` numbers this process's share of the run's games."""
        seats = max(config.players)
        self.config = config
        self.network = network
        self.league = League(config)
        self.players = np.array(config.players)[games % len(config.players)]
        self.env = rk.BatchEnv(
            len(games),
            config.game_rules(),
            players=self.players,
            seed=seed,
            threads=config.threads,
            reward=config.reward,
            skip_forced=True,
        )
        self.step = self.env.reset()
        self.batch_size = len(games) * config.rollout_steps
        self.rollout = Rollout(self.batch_size, len(games), seats)
        self.occupants = np.full((len(games), seats), _UNSEATED)
        self._has_acted = np.zeros((len(games), seats), bool)
        self._late_starts = config.late_starts if config.racks_grow else 0.0

    def collect(self, updates: int, rng: np.random.Generator, watch: Stopwatch) -> dict[str, float]:
        """Play until the rollout holds a batch of closed decisions, and return what to log."""
        self.step = self.env.current()  # as a resumed run sees it: no game has just ended
        self.rollout.carry_over()
        self.league.begin_rollout(self.network, updates, rng)
        if (self.occupants == _UNSEATED).any():
            self.occupants = self.league.seat(self.players, rng)
        finished: dict[str, list[float]] = defaultdict(list)
        idle_steps = 0
        while self.rollout.closed < self.batch_size:
            size = self.rollout.size
            actions = self._choose(rng, watch)
            with watch.timing("environment"):
                self.step = self.env.step(actions)
                if len(self.step.ended):
                    self._end_games(self.step.ended, finished, rng)
            idle_steps = idle_steps + 1 if self.rollout.size == size else 0
            if idle_steps > _MAX_IDLE_STEPS:
                raise ValueError("rule_options: these rules leave the learner nothing to decide")
        return {name: float(np.mean(values)) for name, values in finished.items()}

    def _choose(self, rng: np.random.Generator, watch: Stopwatch) -> Actions:
        step, league = self.step, self.league
        movers = self.occupants[np.arange(len(self.occupants)), step.player]
        actions = automatic_actions(step.action_mask)

        with watch.timing("opponents"):
            for occupant, agent in enumerate(league.named, start=LEARNER + 1):
                if len(games := np.flatnonzero(movers == occupant)):
                    actions[games] = self._ask(agent, games)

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

    def _ask(self, agent: Agent, games: Indices) -> Actions:
        """A named agent's moves."""
        seats = self.step.player[games].astype(np.int64)
        context = rk.Context(games, seats, ~self._has_acted[games, seats])
        self._has_acted[games, seats] = True
        return ask(agent, self.step.observation[games], self.step.action_mask[games], context)

    def _decide(self, games: Indices, features: Any, rng: np.random.Generator) -> Actions:
        """The learner's moves, which go into the rollout."""
        masks = self.step.action_mask[games]
        extra = {"states": self.env.state()[games]} if self.config.critic_sees_state else {}
        probabilities, values = infer(self.network, features, masks, extra.get("states"))
        actions = sample(probabilities, rng)
        self.rollout.add(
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
        step, occupants = self.step, self.occupants[games]
        self.rollout.end_games(games, step.rewards[games], step.truncated[games])
        self.league.record(occupants, step.scores[games])
        returns = step.rewards[games, 0].tolist()
        finished["charts/episodic_return"] += returns
        finished["charts/episodic_length"] += step.turns[games].tolist()
        for opponent, reward in zip(occupants[:, 1].tolist(), returns, strict=True):
            finished[f"return_against/{self.league.labels[opponent]}"].append(reward)
        self.occupants[games] = self.league.seat(self.players[games], rng)
        self._has_acted[games] = False
        if self._late_starts:
            self._start_late(games[rng.random(len(games)) < self._late_starts], rng)

    def _start_late(self, games: Indices, rng: np.random.Generator) -> None:
        """Restart these games as if everyone had drawn until the pool was nearly gone."""
        rules, positions = self.env.rules, []
        for players in self.players[games].tolist():
            spare = len(rules.tiles) - players * rules.rack_size
            drawn = spare - int(rng.integers(min(self.config.late_pool, spare)) + 1)
            mover = int(rng.integers(players))
            draws = [(drawn + (seat - mover) % players) // players for seat in range(players)]
            positions.append(
                {
                    "racks": [rules.rack_size + count for count in draws],
                    "opened": (rng.random(players) < 0.5).tolist(),
                    "player": mover,
                }
            )
        if positions:
            self.step = self.env.reset(positions=positions, where=games)

    def state_dict(self) -> dict[str, Any]:
        """The games under way, in a form that a checkpoint can hold."""
        states = self.env.get_states()
        return {
            "layout": _layout_of(states),
            "states": torch.from_numpy(np.frombuffer(states.tobytes(), np.uint8).copy()),
            "occupants": torch.from_numpy(self.occupants),
            "beaten": torch.from_numpy(self.league.beaten),
            "open": {k: torch.from_numpy(v) for k, v in self.rollout.open_decisions().items()},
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
        self.occupants = stored["occupants"].numpy()
        self.league.beaten = stored["beaten"].numpy()
        self.rollout.restore({name: column.numpy() for name, column in stored["open"].items()})
        return True


def _layout_of(states: Any) -> str:
    """States are opaque, and mean the same only to the release that made them."""
    return f"{version_of('rummikub-env')} {states.shape} {states.dtype.descr}"

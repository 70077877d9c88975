"""Playing a batch of games for a learner's decisions."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import nn

import rummikub_env as rk
from agents.base import Actions, Masks
from agents.baselines.tactics import UNDECIDED, automatic_actions
from agents.networks.agent import Floats, infer, sample
from agents.networks.memory import Memories, Past
from agents.networks.outputs import features_of, state_features_of
from agents.networks.protocols import HasLosses, HasRecipe, memory_window
from agents.training.decisions import Columns, Decisions, Indices, Rollout
from agents.training.league import LEARNER, SELF, League, copies_with
from agents.training.logging import Stopwatch
from rummikub_env.support.checks import whole_number
from rummikub_env.support.seeds import checked_seed

Behave = Callable[[Indices, Indices, Columns], tuple[Floats, Floats]]
Explore = Callable[[Floats, Masks], Any]
Restart = Callable[[rk.BatchEnv, Indices, np.random.Generator], rk.Step | None]
"""May start the given new games otherwise, and then returns the step that comes of it."""
Restrict = Callable[[rk.BatchEnv, rk.Step], Masks]

NOBODY = rk.Seating.NOBODY
_MAX_IDLE_STEPS = 10_000


class Collector:
    """Plays `network` against opponents. All games move together, so each player gets one call.

    The network decides wherever a seat of its own has a choice, and goes out whenever it can.

    Args:
        games: A task or its name, or anything that behaves like a `BatchEnv` that deals again.
        opponents: A `League`, or the weights for one. By default it plays itself.
        batch_size: The closed decisions that `collect` gathers, at least.
        num_games: How many of a task's games are played at once.
        seed: Decides a task's deals, and every choice.
        whole_games: Hold decisions back until their game is over, so that all have `returns`.
        all_seats: Chain the decisions of all seats of a game, with rewards and values for each.
        behave: Gives the learner's probabilities and values, from its games, seats and inputs.
        explore: Turns the network's probabilities, and the masks, into those to play by.
        with_states: Pass `env.state()` to the network, for a critic.
        restart: Lets new games begin from positions of its choosing.
        restrict: Gives narrower masks for the network's seats other than seat 0.
    """

    def __init__(
        self,
        games: str | rk.Task | rk.BatchEnv,
        network: nn.Module,
        opponents: Mapping[Any, float] | League | None = None,
        *,
        batch_size: int = 8192,
        num_games: int = 512,
        seed: int = 0,
        whole_games: bool = False,
        all_seats: bool = False,
        behave: Behave | None = None,
        explore: Explore | None = None,
        with_states: bool = False,
        restart: Restart | None = None,
        restrict: Restrict | None = None,
    ) -> None:
        task = rk.Task.of(games) if isinstance(games, str | rk.Task) else None
        env: Any = games
        rules = task.rules if task else env.rules
        if isinstance(network, HasRecipe) and network.recipe.rules.discards != rules.discards:
            raise ValueError(f"the network was made for {network.recipe.rules.misfit(rules)}")
        if not isinstance(opponents, League):
            opponents = League({SELF: 1} if opponents is None else opponents, rules)
        every_turn = opponents.needs_every_turn(network)
        if task:
            env = rk.BatchEnv(num_games, task=task, seed=seed, skip_forced=not every_turn)
        elif every_turn and getattr(env, "skip_forced", False):
            raise ValueError("a player with a memory must see every turn: turn skip_forced off")

        self.env: rk.BatchEnv = env
        self.network, self.league = network, opponents
        self.batch_size = whole_number("batch_size", batch_size, 1, 2**40)
        self.steps, self.rollouts, self.watch = 0, 0, Stopwatch()
        self._step = self.env.reset()
        self._behave, self._explore, self._with_states = behave, explore, with_states
        self._restart, self._restrict = restart, restrict
        self._with_racks = isinstance(network, HasLosses)
        self._rng = np.random.default_rng(checked_seed(seed))
        self._rollout = Rollout(env.num_games, rules.players, whole_games, all_seats)
        self._all_seats, seats = all_seats, (env.num_games, rules.players)
        self._seating = rk.Seating(opponents.named, np.full(seats, NOBODY))
        self._earned = np.zeros(env.num_games)  # by seat 0 in each game so far, to log
        window = memory_window(network)
        self._memories = Memories(network, rules, env.num_games, window) if window else None

    def collect(self, rng: np.random.Generator | None = None) -> Decisions:
        """Play on until a batch is closed, and add it to `steps`. `rng` stands in for its own."""
        rollout, rng = self._rollout, rng or self._rng
        self._step = self.env.current()  # as a resumed run sees it: no game has just ended
        rollout.carry_over()
        self.league.begin_rollout(self.network, self.rollouts, self._seating.occupants, rng)
        if (self._seating.occupants == NOBODY).any():
            self._seating.occupants = self.league.seat(self.env.players, rng)
        finished: dict[str, list[float]] = defaultdict(list)
        idle_steps = 0
        while rollout.closed < self.batch_size:
            size = rollout.size
            actions = self._choose(rng)
            with self.watch.timing("environment"):
                self._step = self.env.step(actions)
                rollout.pay(self._step.rewards)
                self._earned += self._step.rewards[:, 0]
                if len(self._step.ended):
                    self._end_games(self._step.ended, finished, rng)
            idle_steps = idle_steps + 1 if rollout.size == size else 0
            if idle_steps > _MAX_IDLE_STEPS:
                raise ValueError("these rules leave the learner nothing to decide")
        self.steps, self.rollouts = self.steps + rollout.closed, self.rollouts + 1
        return rollout.decisions({name: float(np.mean(each)) for name, each in finished.items()})

    def _choose(self, rng: np.random.Generator) -> Actions:
        step, watch = self._step, self.watch
        movers = self._seating.movers(step.player)
        with watch.timing("opponents"):
            named = self._seating.act(step.player, step.observation, step.action_mask)
        if self._restrict:
            is_rival = (named == NOBODY) & (step.player > 0)
            masks = np.where(is_rival[:, None], self._restrict(self.env, step), step.action_mask)
            step = self._step = replace(step, action_mask=masks)
        actions = np.where(named == NOBODY, automatic_actions(step.action_mask), named)
        if self._memories:
            with watch.timing("inference"):
                for occupant in np.unique(movers[named == NOBODY]):
                    games = np.flatnonzero(movers == occupant)
                    seen = games, step.player[games], step.observation[games]
                    self._memories.see(self._network_of(occupant), *seen)

        # The learner and its snapshots share one call for features, sorted to slice it by network.
        games = np.flatnonzero(actions == UNDECIDED)
        if not len(games):
            return actions
        games = games[np.argsort(movers[games], kind="stable")]
        with watch.timing("features"):
            features = features_of(self.network, step.observation[games], step.action_mask[games])
        groups = np.unique(movers[games], return_index=True, return_counts=True)
        for occupant, start, count in zip(*groups, strict=True):
            rows = slice(start, start + count)
            with watch.timing("inference" if occupant == LEARNER else "opponents"):
                actions[games[rows]] = self._decide(occupant, games[rows], features[rows], rng)
        return actions

    def _network_of(self, occupant: int) -> nn.Module:
        return self.network if occupant == LEARNER else self.league.snapshot(occupant)

    def _decide(
        self, occupant: int, games: Indices, features: Any, rng: np.random.Generator
    ) -> Actions:
        """One network's moves. The learner's go into the rollout."""
        step, seats = self._step, self._step.player[games]
        inputs = {"features": features, "masks": step.action_mask[games]}
        if self._memories:
            inputs |= self._memories.of(games, seats)._asdict()
        needs_states = occupant == LEARNER and (self._with_states or self._with_racks)
        states: Any = self.env.state()[games] if needs_states else None
        if needs_states and self._with_states:
            inputs["states"] = state_features_of(self.network, states, inputs["masks"])
        if self._behave and occupant == LEARNER:
            probabilities, values = self._behave(games, seats, inputs)
        else:
            probabilities, values = infer(self._network_of(occupant), **inputs)
        if self._explore:
            probabilities = _explored(self._explore, probabilities, inputs["masks"])
        actions = sample(probabilities, rng)
        if occupant != LEARNER:
            return actions
        if self._with_racks:
            inputs["racks"] = self.env.layout.view(states).counts("racks")
        if self._all_seats:
            values, inputs["seat_order"] = _by_seat(values, seats, self.env, games)
        self._rollout.add(
            games,
            seats,
            actions=actions,
            log_probs=np.log(probabilities[np.arange(len(games)), actions]),
            values=values if self._all_seats else values[:, 0],
            # Just after a reset the count is the old game's, so that turn goes unnumbered.
            turns=np.where(step.ending[games], -1, step.turns[games]),
            **inputs,
        )
        return actions

    def _end_games(
        self, games: Indices, finished: dict[str, list[float]], rng: np.random.Generator
    ) -> None:
        step, occupants = self._step, self._seating.occupants[games]
        if step.done.any():
            raise ValueError("a collector's games must be dealt again as they end: set auto_reset")
        self._rollout.end_games(games, step.truncated[games])
        if self._memories:
            self._memories.forget(games)
        self.league.record(occupants, step.scores[games])
        returns, self._earned[games] = self._earned[games].tolist(), 0
        finished["charts/episodic_return"] += returns
        finished["charts/episodic_length"] += step.turns[games].tolist()
        for opponent, reward in zip(occupants[:, 1].tolist(), returns, strict=True):
            finished[f"return_against/{self.league.label(opponent)}"].append(reward)
        self._seating.start(games, self.league.seat(self.env.players[games], rng))
        if self._restart:
            self._step = self._restart(self.env, games, rng) or step

    def decision_bytes(self) -> int:
        """About what a stored decision takes."""
        step, layout = self._step, rk.Layout(self.env.rules)
        features = features_of(self.network, step.observation[:1], step.action_mask[:1])
        more = layout.state_size * self._with_states + layout.size * memory_window(self.network)
        return int(features.nbytes + step.action_mask[0].nbytes + more)

    def state_dict(self) -> dict[str, Any]:
        """The games in progress, their opponents and their open decisions."""
        states = self.env.get_states()
        return {
            "layout": _layout_of(states),
            "states": torch.from_numpy(np.frombuffer(states.tobytes(), np.uint8).copy()),
            "occupants": torch.from_numpy(self._seating.occupants),
            "beaten": torch.from_numpy(self.league.beaten),
            "retired": [snapshot.state_dict() for snapshot in self.league.retired],
            "open": {k: torch.from_numpy(v) for k, v in self._rollout.open_decisions().items()},
            "past": [*map(torch.from_numpy, self._memories.past if self._memories else ())],
        }

    def load_state_dict(self, stored: dict[str, Any]) -> bool:
        """Go on with stored games. False if they are of another release."""
        like = self.env.get_states()
        if stored["layout"] != _layout_of(like):
            return False
        self._step = self.env.set_states(
            stored["states"].numpy().view(like.dtype).reshape(like.shape)
        )
        self._seating.occupants = stored["occupants"].numpy()
        self.league.beaten = stored["beaten"].numpy()
        self.league.retired = copies_with(self.network, stored["retired"])
        self._rollout.restore({name: column.numpy() for name, column in stored["open"].items()})
        if self._memories:
            self._memories.past = Past._make(part.numpy() for part in stored["past"])
        return True


def _by_seat(
    values: Floats, movers: Indices, env: rk.BatchEnv, games: Indices
) -> tuple[Floats, Indices]:
    """Values by absolute seat, and the seats in the network's order, from the mover on."""
    places, players = np.arange(env.rules.players), env.players[games, None]
    order = np.where(places < players, (movers[:, None] + places) % players, places)
    if values.shape[1] == 1:  # The rivals share the mover's loss or gain.
        values = values * np.where(places > 0, (places < players) / (1 - players), 1)
    return np.take_along_axis(values, order.argsort(), 1).astype(np.float32), order


def _explored(explore: Explore, probabilities: Floats, masks: Masks) -> Floats:
    changed = np.asarray(explore(probabilities, masks), np.float32)
    fits = changed.shape == masks.shape and (changed >= 0).all() and not changed[masks == 0].any()
    if not (fits and np.allclose(changed.sum(axis=1), 1, atol=1e-3)):
        raise ValueError("explore must return probabilities over each row's legal actions")
    return changed


def _layout_of(states: Any) -> str:
    """States are opaque, and mean the same only to the release that made them."""
    return f"{rk.__version__} {states.shape} {states.dtype.descr}"

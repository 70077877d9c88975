"""PPO with a policy that is shown the hidden tiles, to tell what they are worth.

    python -m benchmarks.hidden_tiles --task duel-v0 seed=0

It trains by self-play, in which only seat 0 is shown them. A rival that saw them too would teach
it a game with no secrets, and the scorecard's rivals see nothing. It is no fair agent, so its
weights are never saved: the folder gets a run's config, curve and results, and no more.
"""

from pathlib import Path
from typing import Annotated, Any, Literal
from unittest import mock

import numpy as np
import torch
import typer
from torch import Tensor

import rummikub_env as rk
from agents.base import Actions, Agent, Masks, Observations
from agents.baselines.tactics import UNDECIDED, automatic_actions
from agents.methods import PPO, PPOConfig
from agents.networks.agent import infer, sample
from agents.networks.grid import network as grid
from agents.networks.grid.inputs import ONE, Bytes
from agents.networks.grid.trunk import Trunk
from agents.support.tables import to_csv
from agents.training import report
from agents.training.evaluator import Evaluator, Row
from agents.training.folder import RunFolder, fresh_path
from agents.training.machine import keep_freed_memory
from benchmarks.references import SHOWN_HIDDEN
from rummikub_env.support.files import write_whole

_FLAG = 8  # bytes that say whether the mover is shown, since `grid` moves eight at a time
_BLIND = 0  # in a state's first entry of `seated`, which is the mover's and otherwise always 1


class ShownGrid(grid.GridNetwork):
    """`grid`, whose policy also reads what its critic reads, unless the mover is blind."""

    def __init__(self, rules: rk.Rules, critic_sees_state: bool = True, **options: Any) -> None:
        super().__init__(rules, critic_sees_state=True, **options)
        given, blocks = self.inputs, len(self.trunk.blocks)
        planes = len(given.planes) + len(given.hidden_planes)
        vector = given.vector + given.hidden_vector + _FLAG
        sizes = planes, vector, self.tile_head.in_features, self.head.in_features, blocks
        self.trunk, self.critic, self._layout = Trunk(*sizes), Trunk(*sizes), rk.Layout(rules)

    def state_features(self, states: Bytes, action_masks: Masks) -> Bytes:
        seated = self._layout.view(states := states.copy()).seated
        flag = np.repeat((seated[:, :1] != _BLIND) * ONE, _FLAG, axis=1)
        seated[:, 0] = 1
        return np.hstack([super().state_features(states, action_masks), flag])

    def forward(
        self, features: Tensor, state: Tensor | None = None
    ) -> tuple[Tensor, Tensor, grid.SideOutputs]:
        if state is None:
            raise ValueError("this network needs the hidden tiles, so it cannot play as an agent")
        shown = state * (state[:, -1:] > 0)
        hidden = grid._joined(grid._split(shown, len(self.inputs.hidden_planes)))
        with self.trunk.register_forward_pre_hook(
            lambda _, seen: tuple(torch.cat(pair, -1) for pair in zip(seen, hidden, strict=True))
        ):
            return super().forward(features, state)


class ShownConfig(PPOConfig):
    method: str = "benchmarks.hidden_tiles:ShownPPO"
    network: str = "benchmarks.hidden_tiles:ShownGrid"
    critic_sees_state: Literal[True] = True
    sees_hidden_tiles: Literal[True] = True  # by which plots and reports mark the run
    processes: Literal[1] = 1

    def departures(self, steps: int) -> list[str]:
        return [*super().departures(steps), SHOWN_HIDDEN]


class ShownPPO(PPO):
    config_class = ShownConfig

    def make_env(self, skip_forced: bool) -> rk.BatchEnv:
        env = super().make_env(skip_forced)

        def state() -> Bytes:
            states = rk.BatchEnv.state(env)
            env.layout.view(states).seated[env.current().player > 0, 0] = _BLIND
            return states

        env.state = state  # type: ignore[method-assign]
        return env


class _Overlooked(rk.BatchEnv):
    """Stands in for the arena's games, since the arena rightly has no way to show a state."""

    latest: rk.BatchEnv

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        _Overlooked.latest = self


class _ShownAgent(Agent):
    needs_context = True

    def __init__(self, rules: rk.Rules, network: Any) -> None:
        super().__init__(rules)
        self.network = network

    def act(self, observations: Observations, action_masks: Masks, context: Any = None) -> Actions:
        actions = automatic_actions(action_masks)
        if len(rows := np.flatnonzero(actions == UNDECIDED)):
            masks, states = action_masks[rows], _Overlooked.latest.state()[context.game[rows]]
            features = self.network.features(observations[rows], masks)
            states = self.network.state_features(states, masks)
            chances, _ = infer(self.network, features=features, masks=masks, states=states)
            actions[rows] = sample(chances, self.rng)
        return actions


def main(
    task: Annotated[str, typer.Option()],
    overrides: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...")] = None,
    out: Annotated[Path | None, typer.Option(help="By default a new folder in runs/.")] = None,
) -> None:
    config = ShownConfig.load(None, overrides or [], {"task": task})
    folder = RunFolder(out or fresh_path(f"shown-{task}"))
    if not (config.steps and config.evaluations and config.final_deals):
        raise ValueError("this needs a budget in steps, a curve and a scorecard")
    keep_freed_memory()
    torch.set_num_threads(config.threads)
    method = ShownPPO(config)
    agent = _ShownAgent(method.rules, method.network)
    opponents = {name: name for name in config.eval_opponents}
    evaluator = Evaluator(agent, opponents, config.players, config.task, method.ranks)

    def evaluate(deals: int, steps: int, **which: Any) -> list[Row]:
        agent.departures = config.departures(method.steps)
        with mock.patch.object(rk, "BatchEnv", _Overlooked):
            return evaluator.evaluate(deals, steps, **which)

    with folder.locked(resuming=False):
        folder.begin(config.model_dump(mode="json"), [])
        curve: list[Row] = []
        for part in range(config.evaluations + 1):
            due = part * config.steps // config.evaluations
            while method.steps < due:
                method.run_iteration(method.steps / config.steps)
            rows = evaluate(config.eval_deals, due, tuning=True, seed=config.seed)
            curve += [{"seconds": method.watch.seconds} | row for row in rows]
            write_whole(folder.curve, to_csv(curve))
            print(f"{method.steps:,} steps: {report.in_brief(config, rows)}", flush=True)
        write_whole(folder.results, to_csv(rows := evaluate(config.final_deals, method.steps)))
        report.show_results(config, rows, "On reserved deals, seats rotated")
    print(f"The curve and the results are in {folder}")


if __name__ == "__main__":
    typer.run(main)

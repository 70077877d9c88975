"""`rummikub train` and `rummikub exploit`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agents.apps.cli.options import TaskName

if TYPE_CHECKING:
    from agents.training.run import Outcome

# Numbers come in as text, so that the config reads and checks them: 1e6 is a count there.
Overrides = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE]...", help="Config keys, such as method=mmd or seed=1."),
]
ConfigFile = Annotated[Path | None, typer.Option(help="A YAML file of config keys.")]
Out = Annotated[Path | None, typer.Option(help="The run's folder. Default: a new one in runs/.")]
Minutes = Annotated[
    str | None, typer.Option(metavar="M", help="Budget in minutes. Default: 5, or a task's steps.")
]
Steps = Annotated[str | None, typer.Option(metavar="N", help="Budget in decisions instead.")]
Seed = Annotated[str | None, typer.Option(metavar="S", help="Seeds the weights and the games.")]
Seeds = Annotated[
    str | None, typer.Option(metavar="S,S,...", help="A sweep: a run for each seed, in one folder.")
]
Device = Annotated[str | None, typer.Option(metavar="D", help="auto, cpu or cuda.")]
RuleSet = Annotated[str | None, typer.Option(metavar="NAME", help="sabra, modern or american.")]
Players = Annotated[str | None, typer.Option(metavar="N", help="2, 3 or 4.")]


def train(
    overrides: Overrides = None,
    config: ConfigFile = None,
    out: Out = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = None,
    task: TaskName = None,
    rules: RuleSet = None,
    players: Players = None,
    device: Device = None,
    resume: Annotated[Path | None, typer.Option(help="Go on with this run or sweep.")] = None,
    seeds: Seeds = None,
) -> None:
    """Train an agent by self-play. With no arguments: PPO on two-player sabra for five minutes."""
    from agents import ppo

    changes = _with_options(
        overrides,
        minutes=minutes,
        steps=steps,
        seed=seed,
        task=task,
        rules=rules,
        players=players,
        device=device,
    )
    listed = None if seeds is None else _parse_seeds(seeds, changes)
    if resume is None:
        settings = ppo.load_config(config, changes)
        outcome = ppo.train(settings, out) if listed is None else ppo.sweep(settings, listed, out)
    elif out is None or out.resolve() == resume.resolve():
        outcome = ppo.resume(resume, config, changes, listed)
    else:
        raise ValueError("a resumed run stays in its folder: leave out --out")
    _exit_if_stopped(outcome)


def exploit(
    agent: Annotated[str, typer.Argument(help="The agent to beat: anything that eval takes.")],
    overrides: Overrides = None,
    config: ConfigFile = None,
    out: Out = None,
    minutes: Annotated[
        str | None,
        typer.Option(metavar="M", help="The reply's budget. Default: the protocol's, or 5."),
    ] = None,
    steps: Steps = None,
    seed: Seed = None,
    task: TaskName = None,
    rules: RuleSet = None,
    players: Players = None,
) -> None:
    """Measure what can be won against an agent, as a lower bound, into exploitability.json.

    The baselines, the shipped networks and a trained reply attack it, and the best is reported.
    --task alone gives the standard result. train --resume goes on after a stop.
    """
    from agents import ppo

    changes = _with_options(
        overrides, minutes=minutes, steps=steps, seed=seed, task=task, rules=rules, players=players
    )
    _exit_if_stopped(ppo.exploit(agent, ppo.load_config(config, changes), out))


def _with_options(overrides: list[str] | None, **options: str | None) -> list[str]:
    """The overrides, and then each option that was given, written as one."""
    given = [f"{key}={value}" for key, value in options.items() if value is not None]
    return [*(overrides or []), *given]


def _parse_seeds(text: str, changes: list[str]) -> list[int]:
    if any(change.partition("=")[0].strip() == "seed" for change in changes):
        raise ValueError("choose one of --seed and --seeds")
    parts = text.strip().removeprefix("[").removesuffix("]").split(",")
    if not all(re.fullmatch(r"\s*[0-9]{1,30}\s*", part) for part in parts):
        raise ValueError(f"--seeds takes whole numbers and commas, as in 0,1,2, not {text!r:.60}")
    return [int(part) for part in parts]


def _exit_if_stopped(outcome: "Outcome") -> None:
    """Use the shell's status for a signal, so that a loop over runs stops too."""
    if outcome.signal:
        raise typer.Exit(128 + outcome.signal)

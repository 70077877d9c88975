"""`rummikub play`: a person against agents, in the terminal or in a browser."""

import importlib.util
import os
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

import rummikub_env as rk
from agents.apps.cli import options
from agents.apps.cli.play_terminal import play_in_terminal
from agents.apps.person.runner import MatchRunner


def play(
    opponents: Annotated[
        list[str] | None,
        typer.Argument(help="One agent for all the other seats (by default greedy), or one each."),
    ] = None,
    task: options.TaskName = None,
    rules: options.RulesName = None,
    players: options.Players = None,
    overrides: options.Overrides = None,
    games: Annotated[int, typer.Option(help="More than one makes a match.")] = 1,
    seed: Annotated[int | None, typer.Option(help="Chooses the deals; random by default.")] = None,
    deal: options.Deal = None,
    clock: Annotated[
        bool, typer.Option("--clock", help="A turn that takes too long costs a tile.")
    ] = False,
    penalties: Annotated[
        bool, typer.Option("--penalties", help="A play that breaks a rule costs three tiles.")
    ] = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="Save each game for `rummikub replay`."),
    ] = None,
    colour: Annotated[
        bool | None, typer.Option("--colour/--no-colour", help="By default on in a terminal.")
    ] = None,
    web: Annotated[bool, typer.Option("--web", help="Play in a browser.")] = False,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="For --web; by default 8642, or else any free one."),
    ] = None,
) -> None:
    """Play a game or a match against agents."""
    if port is not None and not web:
        raise ValueError("--port is for --web")
    if web and not importlib.util.find_spec("flask"):
        raise ValueError('--web needs Flask: run make play, or pip install ".[web]" in a clone')
    specs = opponents or ["greedy"]
    rule_set = options.rules_from(task, rules, players, overrides, specs)
    if seed is None and deal is not None:
        seed = 0  # so that the agents' choices repeat too
    match = rk.Match(
        rule_set, games=games, seed=seed, clock=time.monotonic if clock else None, first_deal=deal
    )
    files = [] if save is None else [save]
    if save and games > 1:
        files = [save.with_stem(f"{save.stem}-{number}") for number in range(1, games + 1)]
    for file in files:
        options.require_new(file)
    runner = MatchRunner(match, specs, penalties, files)
    if colour is None:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    with runner.saving():
        rivals = ", ".join(match.names[1:])
        print(f"Rummikub ({task or rule_set.name}, --seed {match.seed}) against {rivals}")
        try:
            if clock:
                rk.solve([], "r1", rule_set)  # loads the solver for hints before the clock starts
            if web:
                from agents.apps.web.server import serve  # Only now, since Flask is an extra.

                serve(runner, port, has_clock=clock)
            else:
                play_in_terminal(runner, colour, clock)
        except (EOFError, KeyboardInterrupt):
            print("\nGoodbye.")

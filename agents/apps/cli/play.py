"""`rummikub play`: a person against agents, in the terminal or in a browser."""

import importlib.util
import os
import sys
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

import rummikub_env as rk
from agents.apps.cli import options
from agents.apps.cli.play_terminal import play_in_terminal
from agents.apps.person.setup import Setup


def play(
    opponents: Annotated[
        list[str] | None,
        typer.Argument(
            help="One agent for all the other seats, or one each. Without any, it is greedy, and "
            "--web opens on its start page."
        ),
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
    specs, found = tuple(opponents or ()), rk.Task.of(task)
    rule_set = options.rules_from(task, rules, players, overrides, specs)
    if seed is None and deal is not None:
        seed = 0  # so that the agents' choices repeat too
    task = found.name if found else None
    setup = Setup(rule_set, task, specs, games, clock, penalties, seed, deal, save)
    for file in islice(setup.file_names(), games):
        options.require_new(file)
    if colour is None:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    with ExitStack() as saving:
        try:
            if web:
                from agents.apps.web.server import serve  # Only now, since Flask is an extra.

                serve(setup, saving, port)
            else:
                play_in_terminal(saving.enter_context(setup.started()), colour, clock)
        except (EOFError, KeyboardInterrupt):
            print("\nGoodbye.")

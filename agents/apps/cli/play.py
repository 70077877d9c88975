"""`rummikub play`: a person against agents, in the terminal or in a browser."""

import importlib.util
import os
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

import rummikub_env as rk
from agents.apps.cli.options import (
    Deal,
    Overrides,
    Players,
    RulesName,
    TaskName,
    require_new,
    rules_from,
    seats_for,
)
from agents.apps.cli.play_help import instructions
from agents.apps.cli.play_prompt import read_line
from agents.apps.cli.play_terminal import TerminalPlayer
from agents.apps.person.human import SEAT
from agents.apps.person.runner import MatchRunner


def play(
    opponents: Annotated[
        list[str] | None,
        typer.Argument(help="One agent for all the other seats (by default greedy), or one each."),
    ] = None,
    task: TaskName = None,
    rules: RulesName = None,
    players: Players = None,
    overrides: Overrides = None,
    games: Annotated[int, typer.Option(help="More than one makes a match.")] = 1,
    seed: Annotated[int | None, typer.Option(help="Chooses the deals; random by default.")] = None,
    deal: Deal = None,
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
    rule_set = rules_from(task, rules, players, overrides, seats_for(specs))
    if seed is None and deal is not None:
        seed = 0  # so that the agents' choices repeat too
    match = rk.Match(
        rule_set, games=games, seed=seed, clock=time.monotonic if clock else None, first_deal=deal
    )
    files = [] if save is None else [save]
    if save and games > 1:
        files = [save.with_stem(f"{save.stem}-{number}") for number in range(1, games + 1)]
    for file in files:
        require_new(file)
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
                _play_in_terminal(runner, colour, clock)
        except (EOFError, KeyboardInterrupt):
            print("\nGoodbye.")


def _play_in_terminal(runner: MatchRunner, colour: bool, clock: bool) -> None:
    match = runner.match
    print(instructions(match.rules))
    if clock:
        read_line("\nPress Enter to start the clock. ")
    while not match.over:
        game = runner.deal()
        which = f"Game {len(match.games)} of {match.length}. " if match.length > 1 else ""
        print(f"\n{which}The deal is --deal {game.seed}.")
        player = TerminalPlayer(game, match.names, colour, runner.penalties)
        while not game.over:
            if game.player == SEAT:
                player.move()
            else:
                print(runner.rival_turn().describe(match.names))
            runner.save()
        print(f"\n{rk.render.Viewer(names=match.names).text(game.position, colour, 'game over')}")
        print(f"\n{game.outcome(match.names)}\n\n{match}")
        if not match.over:
            print(*runner.unsaved.values(), sep="\n")
            read_line("Press Enter for the next game. ")
    if match.length > 1:
        print(f"\nThe match goes to: {', '.join(match.names[seat] for seat in match.winners)}")

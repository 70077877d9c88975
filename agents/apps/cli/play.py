"""`rummikub play`: a person against agents, in the terminal or in a browser."""

import importlib.util
import os
import secrets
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
from agents.apps.cli.play_advice import instructions
from agents.apps.cli.play_person import Person, Quit
from agents.apps.cli.play_prompt import read_line
from agents.apps.person.hand import SEAT
from agents.apps.person.sitting import Sitting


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
    if seed is None:
        seed = secrets.randbelow(1_000_000) if deal is None else 0
    match = rk.Match(
        rule_set, games=games, seed=seed, clock=time.monotonic if clock else None, first_deal=deal
    )
    files = [] if save is None else _files(save, games)
    for file in files:
        require_new(file)
    sitting = Sitting(match, specs, penalties, files)
    if colour is None:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    print(f"Rummikub ({task or rule_set.name}, --seed {seed}) against {', '.join(match.names[1:])}")
    try:
        if clock:
            rk.solve([], "r1", rule_set)  # loads the hints' solver before time counts
        if web:
            from agents.apps.web.server import serve  # Only now, since Flask is an extra.

            serve(sitting, port, has_clock=clock)
        else:
            _play_in_terminal(sitting, colour, clock)
    except (Quit, EOFError, KeyboardInterrupt):
        print("\nGoodbye.")


def _play_in_terminal(sitting: Sitting, colour: bool, clock: bool) -> None:
    match = sitting.match
    print(instructions(match.rules))
    if clock:
        read_line("\nPress Enter to start the clock. ")
    while not match.over:
        game = sitting.deal()
        which = f"Game {len(match.games)} of {match.length}. " if match.length > 1 else ""
        print(f"\n{which}The deal is --deal {game.seed}.")
        person = Person(game, match.names, colour, sitting.penalties)
        try:
            while not game.over:
                if game.player == SEAT:
                    person.move()
                else:
                    print(sitting.rival_turn().describe(match.names))
        finally:
            if file := sitting.save():
                print(f"\nSaved. To watch it: rummikub replay {file}")
        _show_result(match, colour)
        if not match.over:
            read_line("\nPress Enter for the next game. ")


def _show_result(match: rk.Match, colour: bool) -> None:
    game = match.games[-1]
    print(f"\n{rk.render.Viewer(names=match.names).text(game.position, colour, 'game over')}")
    print(f"\n{game.outcome(match.names)}\n\n{match}")
    if match.over and match.length > 1:
        print(f"\nThe match goes to: {', '.join(match.names[seat] for seat in match.winners)}")


def _files(save: Path, games: int) -> list[Path]:
    if games == 1:
        return [save]
    return [save.with_stem(f"{save.stem}-{number}") for number in range(1, games + 1)]

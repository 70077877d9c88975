"""`rummikub play`: a person against agents, in the terminal."""

import os
import secrets
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import agents
import rummikub_env as rk
from agents.base import act_explained
from agents.cli.options import (
    Deal,
    Overrides,
    Players,
    RulesName,
    TaskName,
    require_new,
    rules_from,
    seats_for,
)
from agents.cli.play_advice import instructions
from agents.cli.play_person import SEAT, Person, Quit
from agents.cli.play_prompt import read_line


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
) -> None:
    """Play a game or a match against agents."""
    specs = opponents or ["greedy"]
    rule_set = rules_from(task, rules, players, overrides, seats_for(specs))
    if len(specs) not in (1, rule_set.players - 1):
        raise ValueError(
            f"{len(specs)} opponents make {len(specs) + 1} players, not {rule_set.players}"
        )
    if seed is None:
        seed = secrets.randbelow(1_000_000) if deal is None else 0
    match = rk.Match(
        rule_set, games=games, seed=seed, clock=time.monotonic if clock else None, first_deal=deal
    )
    bots = {
        seat: agents.load(specs[(seat - 1) % len(specs)], rule_set, seed + seat)
        for seat in range(1, rule_set.players)
    }
    match.names = ("human", *_numbered([bot.name for bot in bots.values()]))
    files = [] if save is None else _files(save, games)
    for file in files:
        require_new(file)
    if colour is None:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    print(f"Rummikub ({task or rule_set.name}, --seed {seed}) against {', '.join(match.names[1:])}")
    print(instructions(rule_set))
    try:
        if clock:
            rk.solve([], "r1", rule_set)  # loads the hints' solver before time counts
            read_line("\nPress Enter to start the clock. ")
        for number, game in enumerate(match, start=1):
            which = f"Game {number} of {games}. " if games > 1 else ""
            print(f"\n{which}The deal is --deal {game.seed}.")
            try:
                _play_game(game, Person(game, match.names, colour, penalties), bots, match.names)
            finally:
                if files:
                    game.record(match.names).save(files[number - 1])
                    print(f"\nSaved. To watch it: rummikub replay {files[number - 1]}")
            _show_result(match, colour)
            if not match.over:
                read_line("\nPress Enter for the next game. ")
    except (Quit, EOFError, KeyboardInterrupt):
        print("\nGoodbye.")


def _play_game(
    game: rk.Game, person: Person, bots: dict[int, agents.Agent], names: Sequence[str]
) -> None:
    seating = rk.Seating(bots, [range(game.rules.players)])
    while not game.over:
        seat, turns = game.player, len(game.history)
        if seat == SEAT:
            person.move()
            continue
        _bot_move(game, seating)
        if len(game.history) > turns:
            print(game.history[-1].describe(names))


def _bot_move(game: rk.Game, seating: rk.Seating) -> None:
    seen = game.observe()[None], game.action_mask()[None]
    (action,) = seating.act(np.array([game.player]), *seen)
    act_explained(game, seating.agents[game.player], action)


def _show_result(match: rk.Match, colour: bool) -> None:
    game = match.games[-1]
    print(f"\n{rk.render.Viewer(names=match.names).text(game.position, colour, 'game over')}")
    print(f"\n{game.outcome(match.names)}\n\n{match}")
    if match.over and match.length > 1:
        print(f"\nThe match goes to: {', '.join(match.names[seat] for seat in match.winners)}")


def _numbered(names: Sequence[str]) -> list[str]:
    """Tells like-named opponents apart by their seats."""
    return [
        f"{name} {seat}" if names.count(name) > 1 else name for seat, name in enumerate(names, 1)
    ]


def _files(save: Path, games: int) -> list[Path]:
    if games == 1:
        return [save]
    return [save.with_stem(f"{save.stem}-{number}") for number in range(1, games + 1)]

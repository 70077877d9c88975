"""Options and checks that several subcommands share."""

import os
from collections.abc import Sized
from pathlib import Path
from typing import Annotated

import typer

import rummikub_env as rk
from agents.support.yaml_files import parse_setting

TaskName = Annotated[
    str | None,
    typer.Option("--task", metavar="NAME", help="One of `rummikub tasks`. It fixes the game."),
]
RulesName = Annotated[
    str | None, typer.Option("--rules", help="sabra (the default), modern or american.")
]
Players = Annotated[int | None, typer.Option(help="Seats at the table, 2 to 4.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="RULE=VALUE", help="Change a rule, as in must_play=true."),
]
Deal = Annotated[
    int | None,
    typer.Option(metavar="SEED", help="Repeat a deal that was printed: that of Game(seed=SEED)."),
]


def rules_from(
    task: str | None,
    name: str | None,
    players: int | None,
    overrides: list[str] | None,
    opponents: Sized = (),
) -> rk.Rules:
    """The game that the options name. Several `opponents` have a seat each; one fills any table."""
    fixed = {"--rules": name, "--players": players, "--set": overrides or None}
    if found := rk.Task.of(task, **fixed):
        return found.rules
    if players is None and len(opponents) > 1:
        players = len(opponents) + 1
    changes: dict[str, object] = {} if players is None else {"players": players}
    for override in overrides or []:
        rule, value = parse_setting(override) if "=" in override else (override, None)
        if value is None:
            raise ValueError(f"--set takes RULE=VALUE, as in must_play=true, not {override!r}")
        changes[rule.replace("-", "_")] = value
    return rk.Rules.preset("sabra" if name is None else name, **changes)


def require_saved_game(path: str, *game_options: object) -> None:
    """For a command that was given one source. The options are those that would choose a game."""
    if not Path(path).is_file():
        raise ValueError(f"there is no file {path}; name a saved game, or two or more agents")
    if any(option not in (None, []) for option in game_options):
        raise ValueError("a saved game has its own rules and deal, so it takes no such options")


def require_new(path: Path) -> None:
    """Checked before playing, so that a long run is not lost to a mistyped path."""
    if path.exists():
        raise ValueError(f"{path} already exists; choose another name")
    _require_writable(path)


def require_replaceable(path: Path, what: str, mark: str, within: int) -> None:
    """Overwrite only an earlier output, which can be made again. It has `mark` near its start."""
    _require_writable(path)
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if mark.encode() not in file.read(within):
                raise ValueError(f"{path} exists and is not a {what}; choose another with --out")


def require_replaceable_replay(path: Path) -> None:
    require_replaceable(path, "replay", "<title>Rummikub replay: ", within=1024)


def _require_writable(path: Path) -> None:
    if path.is_dir():
        raise ValueError(f"cannot write {path}: it is a folder")
    if not path.exists() and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise ValueError(f"cannot write {path}: {path.parent} is not a folder open to writing")

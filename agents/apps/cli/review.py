"""`rummikub review`: what each turn cost, in a saved game or over many games of an agent."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.text import Text

import rummikub_env as rk
from agents import AgentError, arena, load
from agents.apps.cli import options
from agents.arena import reviews
from agents.arena.export import save_failure
from agents.arena.report import plain_table, report
from agents.pretrained import PRETRAINED
from agents.search.review import ROLLOUTS, Reviewer
from rummikub_env.support.checks import whole_number

DEALS = 10
MISTAKES_SHOWN = 5


def review(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="RECORD | AGENT OPPONENT...",
            help="A saved game, or the agent to review and those that it is to play.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="A saved game's replay. By default NAME-review.html."),
    ] = None,
    seat: Annotated[
        int | None, typer.Option(help="Show only this seat of a saved game, counting from 0.")
    ] = None,
    task: options.TaskName = None,
    rules: options.RulesName = None,
    players: options.Players = None,
    overrides: options.Overrides = None,
    deals: Annotated[
        int | None, typer.Option(help=f"Each is played once from each seat. Default: {DEALS}.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="Chooses the tuning deals; 0 by default.")
    ] = None,
    reviewer: Annotated[str, typer.Option(help="The network that judges.")] = PRETRAINED,
    rollouts: Annotated[int, typer.Option(help="For the search of each decision.")] = ROLLOUTS,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Find the turns that cost most: in a saved game, or by kind over an agent's games."""
    first, *opponents = sources
    if not opponents:
        options.require_saved_game(first, task, rules, players, overrides, deals, seed)
        return _review_game(Path(first), out, seat, reviewer, rollouts, as_json)
    if out or seat is not None:
        raise ValueError("--out and --seat go with a saved game")
    rule_set = options.rules_from(task, rules, players, overrides, opponents)
    games: dict[str, Any] = {"task": task} if task else {"rules": rule_set}
    games |= {"deals": DEALS if deals is None else deals, "seed": seed or 0, "tuning": True}
    try:
        with redirect_stdout(sys.stderr):  # What a bot prints must not end up inside the JSON.
            judge = load(reviewer, rule_set)
            Reviewer(judge, rule_set, rollouts)  # refuses a bad one before the games are played
            evaluation = arena.evaluate(first, opponents, **games)
            frame = reviews.review(
                evaluation, judge, rollouts=rollouts, progress=sys.stderr.isatty()
            )
    except AgentError as error:
        raise save_failure(error) from error
    summary = reviews.summary(evaluation, frame)
    if as_json:
        print(json.dumps(summary))
    else:
        Console().print(report(evaluation))
        _print_costs(summary)


def _review_game(
    path: Path, out: Path | None, seat: int | None, reviewer: str, rollouts: int, as_json: bool
) -> None:
    record = rk.Record.load(path)
    seats = [*range(record.rules.players)]
    if seat is not None:
        seats = [whole_number("seat", seat, 0, seats[-1])]
    out = out or path.with_name(f"{path.stem}-review.html")
    options.require_replaceable_replay(out)
    with redirect_stdout(sys.stderr):
        game = reviews.GameReview(record, reviewer, rollouts).judged(sys.stderr.isatty())
    game.replay(seat).save(out)
    if as_json:
        frame = game.to_frame()
        found = {
            "seats": [{"seat": n} | split for n, split in enumerate(game.splits()) if n in seats],
            "decisions": frame[frame.seat.isin(seats)].drop(columns="game").to_dict("records"),
        }
        print(json.dumps({**frame.attrs, "replay": str(out), **found}))
        return
    lines, names = game.describe_seats(), rk.render.seat_labels(record.names, record.rules.players)
    for each in seats:
        print(f"{names[each]}: {lines[each]}")
        for verdict in game.mistakes(each)[:MISTAKES_SHOWN]:
            print("  " + "\n    ".join(game.describe(verdict)))
    print(f"Open {out.resolve().as_uri()}")


def _print_costs(summary: dict[str, Any]) -> None:
    reward = summary["reward"]
    unit = "chance of winning" if reward == "win" else "points"
    table = plain_table([""], ["decisions", "mistakes", "cost a game (95%)"])
    for group in summary["by_kind"], summary["by_phase"], {"in all": summary}:
        for name, row in sorted(group.items(), key=lambda item: -item[1]["cost_per_game"]):
            cost = reviews.amount(row["cost_per_game"], reward)
            if interval := row["cost_per_game_ci"]:
                cost += f" ({', '.join(reviews.amount(end, reward) for end in interval)})"
            table.add_row(name, f"{row['decisions']:,}", f"{row['mistakes']:,}", cost)
        table.add_section()
    heading = f"\nWhat {summary['agent']} gave away, in {unit}, as {summary['reviewer']} sees it"
    Console().print(Text(heading), table)

"""`rummikub solve`: the best play in a position, or an agent's turn."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

import rummikub_env as rk
from agents.apps.cli.options import Overrides, RulesName, TaskName, rules_from
from agents.apps.cli.position_file import read_position_file
from agents.apps.person.advice import Advice, advise
from agents.apps.person.human import without
from agents.loading import load
from rummikub_env.support.black import with_black_hint

_DEFAULTS: dict[str, Any] = {"table": [], "opened": True, "objective": "tiles"}
_OPTIONS_SHOWN = 5


def solve(
    file: Annotated[
        Path | None,
        typer.Argument(help="A position as JSON or YAML. Options override what it says."),
    ] = None,
    table: Annotated[
        list[str] | None,
        typer.Option(help='The melds: "r4 j r6, k8 b8 o8". Repeat it to add more.'),
    ] = None,
    rack: Annotated[
        list[str] | None, typer.Option(help='Your tiles: "r5 k9 k11". Repeat it to add more.')
    ] = None,
    opened: Annotated[
        bool | None,
        typer.Option("--opened/--not-opened", help="Whether you have opened; by default you have."),
    ] = None,
    objective: Annotated[
        str | None, typer.Option(help="Lay the most 'tiles' (the default) or 'points'.")
    ] = None,
    task: TaskName = None,
    rules: RulesName = None,
    overrides: Overrides = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Show this agent's turn, with its probabilities."),
    ] = None,
) -> None:
    """Print the best play for a rack, or an agent's turn, and the table that it leaves."""
    if agent is not None and objective is not None:
        raise ValueError("choose one of --agent and --objective: an agent has its own aims")
    written = read_position_file(file) if file else {}
    options = {
        "table": "; ".join(table) if table else None,
        "rack": "; ".join(rack) if rack else None,
        "opened": opened,
        "objective": objective,
        "rules": rules,
    }
    asked = _DEFAULTS | written
    asked |= {key: value for key, value in options.items() if value is not None}
    racks = asked.get("racks")
    rivals = racks[1:] if isinstance(racks, list) else []
    rk.Task.of(task, **{"the file's rules": written.get("rules")})
    rule_set = rules_from(task, asked.pop("rules", None), None, overrides, rivals)
    goal = asked.pop("objective")

    before, held, has_opened = with_black_hint(_movers_view, asked, rule_set, agent is not None)
    if agent is not None:
        _print_agents_turn(agent, *_game_at(asked, before, rule_set), as_json)
        return
    play = rk.solve(before, held, rule_set, has_opened, goal, whole_turn=True)
    answer = _answer(before, play.table, play.tiles, without(held, play.tiles))
    if play.opening:
        answer["opening"] = _names(play.opening)
    if as_json:
        print(json.dumps(answer))
    elif play.tiles:
        print(_format_play(answer, rule_set))
    else:
        print(f"No play: {_why_no_play(before, held, rule_set, has_opened)}.")


def _game_at(
    spec: dict[str, Any], table: Sequence[rk.Meld], rules: rk.Rules
) -> tuple[rk.Game, list[str]]:
    """The game for a position, and a list of what was assumed where the position was silent."""
    game = rk.Game(rules, position=spec)
    mover, opened = game.player, spec["opened"]
    rivals = [seat for seat in range(rules.players) if seat != mover]
    assumed = []
    if isinstance(opened, bool):
        others = opened or bool(table)  # someone laid those melds
        by_seat = [opened if seat == mover else others for seat in range(rules.players)]
        game = rk.Game(rules, position=spec | {"opened": by_seat})
        who = "the rival has" if len(rivals) == 1 else "the rivals have"
        assumed.append(f"{who} {'opened' if others else 'not opened'}")

    position, racks = game.position, spec.get("racks") or [None] * rules.players
    assumed += [
        f"seat {seat} holds {len(position.racks[seat])} tiles"
        for seat in rivals
        if racks[seat] is None
    ]
    if "pool" not in spec:
        assumed.append(f"the pool holds {len(position.pool)}")
    if rules.discards and "trump" not in spec:
        assumed.append(f"the trump is {position.trump}")
    if position.dead and "dead" not in spec:
        assumed.append(f"{len(position.dead)} random tiles are out of the game")
    if rules.discards and not spec.keys() & {"must_take", "discard"}:
        assumed.append("this turn's tile is already in the rack")
    return game, [*assumed, "no earlier turn was seen"]


def _print_agents_turn(spec: str, game: rk.Game, assumed: list[str], as_json: bool) -> None:
    agent = load(spec, game.rules)
    advice, position = advise(game, agent), game.position
    turn = advice.turn
    held = [*position.rack, *filter(None, [turn.took])]
    left = without(held, [*turn.laid, *filter(None, [turn.discarded])])
    answer = _answer(position.table, turn.table, turn.laid, left)
    if as_json:
        answer |= {
            "agent": agent.name,
            "draws": bool(turn.drawn),
            "takes": turn.took and str(turn.took),
            "discard": turn.discarded and str(turn.discarded),
            "steps": [
                {"move": s["move"], "probabilities": dict(s["options"]), "value": s["value"]}
                for s in advice.steps
            ],
            "assumed": assumed,
        }
        print(json.dumps(answer))
        return
    print(turn.describe([agent.name] * game.rules.players), "", sep="\n")
    if turn.laid:
        print(*_format_table(answer), "", sep="\n")
    print(*_format_steps(advice), sep="\n")
    print(f"\nAssumed: {'; '.join(assumed)}.")


def _answer(
    before: Sequence[rk.Meld],
    after: Sequence[rk.Meld],
    laid: Sequence[rk.Tile],
    left: Sequence[rk.Tile],
) -> dict[str, Any]:
    old, new = _names(before), _names(after)
    return {
        "tiles": _names(laid),
        "points": sum(tile.value for tile in laid),
        "table": new,
        # A meld has changed if the old table has too few copies of it.
        "changed": [new[: i + 1].count(meld) > old.count(meld) for i, meld in enumerate(new)],
        "rack": _names(left),
    }


def _movers_view(
    spec: dict[str, Any], rules: rk.Rules, may_take: bool
) -> tuple[Sequence[rk.Meld], Sequence[rk.Tile], bool]:
    """The table, rack and opening of the seat to move, from either form of a position."""
    rack, opened = spec.get("rack"), spec["opened"]
    if spec.keys() - {"table", "rack", "opened"} or not isinstance(opened, bool):
        position = rk.Position.from_spec(spec, rules)
        if position.must_take and not may_take:
            raise ValueError(
                "this turn's tile is still to be taken; put the one you take in the rack, and "
                "leave out 'must_take' and 'discard'"
            )
        opened = position.opened[position.player]
        if rack is None and "racks" in spec:
            # Not from `position`, which deals random tiles to a rack that is only a size.
            rack = spec["racks"][position.player]
    if rack is None:
        raise ValueError('there is no rack: give --rack "r5 k9 k11", or a position file with one')
    table, held = rk.parse_table(spec["table"], rules, arrange=True), rk.parse_tiles(rack, rules)
    rules.require_in_set([*(tile for meld in table for tile in meld), *held])
    return table, held, opened


def _names(things: Iterable[object]) -> list[str]:
    return [str(thing) for thing in things]


def _why_no_play(
    table: Sequence[rk.Meld], rack: Sequence[rk.Tile], rules: rk.Rules, opened: bool
) -> str:
    if rules.discards and rk.solve(table, rack, rk.Rules.of(rules, discards=False), opened).tiles:
        return "only the whole rack could be laid, and one tile must be kept back to discard"
    if opened:
        return "no tile of this rack can be laid"
    return f"this rack has no opening of {rules.opening_points} points"


def _format_play(answer: dict[str, Any], rules: rk.Rules) -> str:
    tiles, rack = answer["tiles"], answer["rack"]
    count = "1 tile" if len(tiles) == 1 else f"{len(tiles)} tiles"
    lines = [f"Lay {' '.join(tiles)} ({count}, worth {answer['points']})", ""]
    if "opening" in answer:
        lines.insert(1, f"Open with {', '.join(answer['opening'])}, then play on")
    lines += _format_table(answer)
    if not rack:
        outcome = "That empties the rack and wins."
    elif rules.discards and len(rack) == 1:
        outcome = f"Discard {rack[0]} to win."
    else:
        outcome = f"Left in the rack: {' '.join(rack)}"
    return "\n".join([*lines, "", outcome])


def _format_table(answer: dict[str, Any]) -> list[str]:
    melds = zip(answer["table"], answer["changed"], strict=True)
    return ["Table (* new or changed)", *(f"{'*' if new else ' '} {meld}" for meld, new in melds)]


def _format_steps(advice: Advice) -> list[str]:
    if not any(step["options"] for step in advice.steps):
        return ["It has no probabilities and no value."]
    lines = [f"{'Step':<14}{'Value':<7}Probabilities"]
    for step in advice.steps:
        value = "" if step["value"] is None else f"{step['value']:+.2f}"
        options = [
            f"{move} {probability:.1%}"
            for rank, (move, probability) in enumerate(step["options"])
            if rank < _OPTIONS_SHOWN or move == step["move"]
        ]
        lines.append(f"{step['move']:<14}{value:<7}{', '.join(options)}")
    return lines

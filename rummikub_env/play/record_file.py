"""A record's JSON, which docs/games.md describes."""

import dataclasses
import json
import reprlib
from collections.abc import Iterator, Mapping
from typing import Any, Final

from rummikub_env.play.history import Move, Penalty
from rummikub_env.rulebook.notation import parse_table, parse_tile
from rummikub_env.rulebook.rules import Rules
from rummikub_env.support.checks import flag, require_known, whole_number

FORMAT: Final = "rummikub-record"
VERSION: Final = 1
MAX_BYTES: Final = 32 * 2**20

_KEYS: Final = ("format", "version", "rules", "seed", "names", "position", "moves", "result")
_MOVE_DEFAULTS: Final = {field.name: field.default for field in dataclasses.fields(Move)}


def write(record: Mapping[str, Any], result: dict[str, Any]) -> str:
    """A record's fields as JSON, with one key on each line."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "rules": record["rules"].to_dict(),
        "seed": record["seed"],
        "names": record["names"],
        "position": record["position"] and record["position"].to_dict(),
        "moves": [_write_move(move) for move in record["moves"]],
        "result": result,
    }
    lines = [f'  "{key}": {json.dumps(value)}' for key, value in document.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def parse(text: str | bytes) -> dict[str, Any]:
    """The document, if it claims to be a record of a version that this release reads."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not a record, or a damaged one: invalid JSON ({error})") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'not a record: it does not say "format": "{FORMAT}"')
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"the record has format version {version}, newer than the {VERSION} that this "
            "release reads; upgrade rummikub-env"
        )
    return document


def _write_move(move: Move) -> int | dict[str, Any]:
    given = {key: value for key, value in vars(move).items() if value != _MOVE_DEFAULTS[key]}
    for key in given.keys() & {"table", "before"}:
        given[key] = [str(meld) for meld in given[key]]
    if move.discard:
        given["discard"] = str(move.discard)
    return move.action if move.action is not None and len(given) == 1 else given


def read_start(document: dict[str, Any]) -> dict[str, Any]:
    require_known("key", document, _KEYS)
    whole_number("version", document.get("version"), 1, VERSION)
    return {
        "rules": Rules.from_dict(_typed(document, "rules", dict)),
        "seed": _typed(document, "seed", int),
        "names": document.get("names", ()),
        "position": document.get("position"),
    }


def read_moves(document: dict[str, Any], rules: Rules) -> Iterator[Move]:
    for number, entry in enumerate(_typed(document, "moves", list), start=1):
        try:
            yield _read_move(entry if isinstance(entry, dict) else {"action": entry}, rules)
        except ValueError as error:
            raise ValueError(f"move {number}: {error}") from error


def require_result(document: dict[str, Any], result: dict[str, Any]) -> None:
    stated = _typed(document, "result", dict)
    for key, value in result.items():
        if stated.get(key) != value:
            raise ValueError(
                f"its moves lead to {key} {value}, but it states {reprlib.repr(stated.get(key))}"
            )


def _read_move(entry: dict[str, Any], rules: Rules) -> Move:
    require_known("key", entry, _MOVE_DEFAULTS)
    fields = dict(entry)
    last_action = rules.num_actions - 1
    if "action" in entry:
        whole_number("an action", entry["action"], 0, last_action)
    for key in entry.keys() & {"table", "before"}:
        fields[key] = parse_table(entry[key], rules)
    if "discard" in entry:
        fields["discard"] = parse_tile(entry["discard"], rules)
    if "trump" in entry:
        fields["trump"] = flag("trump", entry["trump"])
    if "penalty" in entry:
        require_known("penalty", [entry["penalty"]], [penalty.value for penalty in Penalty])
    if "fault" in entry:
        _typed(entry, "fault", str)
    if "value" in entry:
        _typed(entry, "value", int, float)
    if "probabilities" in entry:
        by_action = _typed(entry, "probabilities", dict)
        for action in by_action:
            whole_number("an action", int(action), 0, last_action)
            _typed(by_action, action, int, float)
    return Move(**fields)


def _typed(entries: dict[str, Any], key: str, *types: type) -> Any:
    if key not in entries:
        raise ValueError(f"{key!r} is missing")
    if type(entries[key]) not in types:
        raise ValueError(f"{key!r} cannot be {reprlib.repr(entries[key])}")
    return entries[key]

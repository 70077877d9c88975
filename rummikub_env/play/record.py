"""A game written down, so that it replays exactly. docs/games.md describes the file."""

import json
import os
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from rummikub_env.play.game import Game
from rummikub_env.play.history import Move, Penalty
from rummikub_env.rulebook.notation import parse_table, parse_tile
from rummikub_env.rulebook.position import Position
from rummikub_env.rulebook.rules import Rules
from rummikub_env.support.checks import flag, require_known, seat_names, whole_number
from rummikub_env.support.seeds import checked_seed

FORMAT: Final = "rummikub-record"
VERSION: Final = 1
MAX_BYTES: Final = 32 * 2**20

_KEYS: Final = ("format", "version", "rules", "seed", "names", "position", "moves", "result")
_MOVE_KEYS: Final = (
    *("action", "table", "before", "discard", "trump", "penalty", "fault"),
    *("probabilities", "value"),
)


@dataclass(frozen=True, init=False, repr=False)
class Record:
    """The rules, the start and the moves of a game, finished or not.

    The game starts from `position` if there is one, and otherwise from the deal of `seed`.
    """

    rules: Rules
    seed: int
    moves: tuple[Move, ...]
    names: tuple[str, ...]
    position: Position | None

    def __init__(
        self,
        rules: Rules | str,
        seed: int,
        moves: Iterable[Move | int],
        names: Sequence[str] = (),
        position: Mapping[str, Any] | Position | None = None,
    ) -> None:
        rules = Rules.of(rules)
        vars(self).update(
            rules=rules,
            seed=checked_seed(seed),
            moves=tuple(move if isinstance(move, Move) else Move(move) for move in moves),
            names=seat_names(names, rules.players),
            position=None if position is None else Position.from_spec(position, rules, seed),
        )

    @staticmethod
    def from_actions(
        rules: Rules | str, seed: int, actions: Iterable[int], names: Sequence[str] = ()
    ) -> "Record":
        """The record of a game that an environment dealt from `seed` and played by `actions`."""
        return Record(rules, seed, actions, names)

    def __repr__(self) -> str:
        return f"<Record of {self.rules.name}, seed {self.seed}, {len(self.moves)} moves>"

    def walk(self) -> Iterator[tuple[Game, Move | None]]:
        """The game before each move, with that move, and lastly the game with None.

        It is one game that moves on, so keep its `position` or a `copy()`.
        """
        game = Game(self.rules, seed=self.seed, position=self.position)
        for number, move in enumerate(self.moves, start=1):
            yield game, move
            try:
                game.apply(move)
            except ValueError as error:
                raise ValueError(f"move {number} cannot be made: {error}") from error
        yield game, None

    def replay(self) -> Game:
        """The game after the last move."""
        return next(game for game, move in self.walk() if move is None)

    def to_json(self) -> str:
        document = {
            "format": FORMAT,
            "version": VERSION,
            "rules": self.rules.to_dict(),
            "seed": self.seed,
            "names": self.names,
            "position": self.position and self.position.to_dict(),
            "moves": [_write_move(move) for move in self.moves],
            "result": _result(self.replay()),
        }
        lines = [f'  "{key}": {json.dumps(value)}' for key, value in document.items()]
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @staticmethod
    def from_json(text: str | bytes) -> "Record":
        """Read a record and replay it. Raises ValueError if it is damaged, or of a newer format."""
        try:
            document = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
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
        try:
            return _read_record(document)
        except (ValueError, OverflowError) as error:
            raise ValueError(f"the record is damaged: {error}") from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON. A file already there is replaced only once the new one is whole."""
        text, target = self.to_json(), Path(path)
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            draft.write_text(text, encoding="utf-8")
            draft.replace(target)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise OSError(error.errno, error.strerror, str(target)) from error

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Record":
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"{path}: over the limit of {MAX_BYTES // 2**20} MiB for a record")
        try:
            return Record.from_json(content)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error


def _result(game: Game) -> dict[str, Any]:
    """Where the moves lead. A file states it, so that a change to the file or the engine shows."""
    position = game.position.to_dict()
    return {
        "turns": game.turns,
        "ending": game.ending.name.lower(),
        "scores": [round(score, 3) for score in game.scores],
        "racks": position["racks"],
    }


def _write_move(move: Move) -> int | dict[str, Any]:
    entry = {
        "action": move.action,
        "table": None if move.table is None else [str(meld) for meld in move.table],
        "before": None if move.before is None else [str(meld) for meld in move.before],
        "discard": move.discard and str(move.discard),
        "trump": move.trump or None,
        "penalty": move.penalty,
        "fault": move.fault or None,
        "probabilities": move.probabilities,
        "value": move.value,
    }
    given = {key: value for key, value in entry.items() if value is not None}
    return move.action if move.action is not None and len(given) == 1 else given


def _read_record(document: dict[str, Any]) -> Record:
    require_known("key", document, _KEYS)
    whole_number("version", document.get("version"), 1, VERSION)
    rules = Rules.from_dict(_typed(document, "rules", dict))
    moves = []
    for number, entry in enumerate(_typed(document, "moves", list), start=1):
        try:
            moves.append(_read_move(entry if isinstance(entry, dict) else {"action": entry}, rules))
        except ValueError as error:
            raise ValueError(f"move {number}: {error}") from error
    seed = _typed(document, "seed", int)
    record = Record(rules, seed, moves, document.get("names", ()), document.get("position"))
    stated = _typed(document, "result", dict)
    for key, value in _result(record.replay()).items():
        if stated.get(key) != value:
            raise ValueError(
                f"its moves lead to {key} {value}, but it states {reprlib.repr(stated.get(key))}"
            )
    return record


def _read_move(entry: dict[str, Any], rules: Rules) -> Move:
    require_known("key", entry, _MOVE_KEYS)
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

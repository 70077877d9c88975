"""`rummikub play` in a terminal: from typed lines to moves."""

import math
import re
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import rummikub_env as rk
from agents.apps.cli.play_help import hint, instructions
from agents.apps.person.human import SEAT, Human, by_number, format_tiles, without
from agents.apps.person.runner import MatchRunner
from agents.apps.person.words import describe_penalty
from rummikub_env.support.black import with_black_hint
from rummikub_env.support.checks import require_known

_SHORT = {"d": "draw", "pass": "draw", "h": "hint", "s": "sort", "q": "quit", "exit": "quit"}
_SHORT |= {"?": "help", "end": "done", "": "show"}
_DISCARD = re.compile(r"\b(?:discard|x)\b")
_FIRST_WORD = re.compile(r"[a-z]+(?= [a-z]|$)")  # before a number, it would be a colour
# The display puts these marks around tiles. They are ignored, so a line can be pasted back.
_DECORATION = str.maketrans("{}", "[]", "+~^\ufeff")


def play_in_terminal(runner: MatchRunner, colour: bool, clock: bool) -> None:
    match = runner.match
    print(instructions(match.rules))
    if clock:
        _read_line("\nPress Enter to start the clock. ")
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
            _read_line("Press Enter for the next game. ")
    if match.length > 1:
        print(f"\nThe match goes to: {', '.join(match.names[seat] for seat in match.winners)}")


class TerminalPlayer:
    """Plays seat 0 of one game from the keyboard."""

    def __init__(self, game: rk.Game, names: Sequence[str], colour: bool, penalties: bool) -> None:
        self._game, self._colour = game, colour
        self._human = human = Human(game, penalties)
        self._viewer = rk.render.Viewer(SEAT, names)
        self._by_number = False
        self._commands: dict[str, Callable[[], object]] = {
            "draw": lambda: human.act(rk.Action.DRAW),
            "take": lambda: human.act(rk.Action.TAKE_DISCARD),
            "trump": lambda: human.act(rk.Action.TAKE_TRUMP),
            "out": lambda: human.act(rk.Action.GO_OUT),
            "done": human.end_turn,
            "table": self._edit_table,
            "hint": lambda: print(hint(game)),
            "sort": self._sort,
            "show": self._show,
            "help": lambda: print(instructions(game.rules)),
            "quit": self._quit,
        }

    def move(self) -> None:
        """Read commands until one makes a move: a whole turn, taking a tile, or an opening."""
        before = self._game.position
        self._show()
        while self._game.position == before:
            try:
                self._execute(self._ask(f"{_choices(before)}> "))
            except TimeoutError:
                print()
                self._game.call_time()
            except ValueError as mistake:
                print(f"Not played: {mistake}")
        self._report(before)

    def _ask(self, prompt: str, draft: str = "") -> str:
        seconds = self._game.seconds_left
        clock = "" if seconds is None else f"[{math.ceil(seconds)} s] "
        return _read_line(clock + prompt, seconds, draft).lower().translate(_DECORATION)

    def _execute(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        word = _SHORT.get(word, word)
        if word == "table" and rest:
            self._lay_table(rest)
        elif word in ("lay", "play"):
            self._lay_tiles(rest)
        elif word not in self._commands:
            self._lay_tiles(line)
        elif rest:
            raise ValueError(f"type {word} by itself")
        else:
            self._commands[word]()

    def _lay_tiles(self, line: str) -> None:
        text, *named = _DISCARD.split(line, maxsplit=1)
        try:
            tiles = with_black_hint(self._from_rack, text)
        except ValueError as error:
            word = _FIRST_WORD.match(line)
            if word and str(error).startswith(f"{word[0]!r} is not a tile;"):
                require_known("command", [word[0]], [*self._commands, "discard"])
            raise
        if not tiles and not named:
            raise ValueError("name the tiles to lay, or type help")
        discard = self._discard(named, tiles)
        if self._accepts_risk(tiles):
            self._human.lay_tiles(text, discard)

    def _from_rack(self, text: str) -> tuple[rk.Tile, ...]:
        tiles = rk.parse_tiles(text, self._game.rules)
        self._human.kept(tiles)
        return tiles

    def _edit_table(self) -> None:
        print("Write the whole table, with commas between melds. Change nothing to go back.")
        draft = ", ".join(map(str, self._game.position.table))
        if (line := self._ask("table> ", draft)) not in ("", draft):
            self._lay_table(line)

    def _lay_table(self, line: str) -> None:
        text, *named = _DISCARD.split(line, maxsplit=1)
        tiles = with_black_hint(self._added, text)
        discard = self._discard(named, tiles)
        if self._accepts_risk(tiles):
            self._human.lay_table(text, tiles, discard)

    def _added(self, table: str) -> tuple[rk.Tile, ...]:
        """The tiles that this new table takes from the rack."""
        written = rk.parse_tiles(table, self._game.rules)
        lying = [tile for meld in self._game.position.table for tile in meld]
        if missing := format_tiles(without(lying, written)):
            raise ValueError(f"write the whole table; you left out {missing}")
        return self._from_rack(format_tiles(without(written, lying)))

    def _discard(self, named: Sequence[str], laid: Sequence[rk.Tile]) -> rk.Tile | None:
        """The tile to discard, asked for if the turn needs one and none was `named`."""
        if not named and not self._human.must_discard:
            return None
        kept = self._human.discardable(laid)
        text = "".join(named).strip()
        if not text and len(kept) == 1:
            return kept[0]
        return with_black_hint(self._one_of, kept, text or self._ask("Discard which tile? "))

    def _one_of(self, kept: Sequence[rk.Tile], text: str) -> rk.Tile:
        tiles = rk.parse_tiles(text, self._game.rules)
        if len(tiles) != 1 or tiles[0] not in kept:
            raise ValueError(f"discard one of {format_tiles(set(kept))}")
        return tiles[0]

    def _accepts_risk(self, tiles: Sequence[rk.Tile]) -> bool:
        question = f"Lay {format_tiles(tiles)}, at the risk of three tiles?"
        return not self._human.risks_penalty(tiles) or self._agrees(question)

    def _agrees(self, question: str) -> bool:
        return self._ask(f"{question} [y/N] ") in ("y", "yes")

    def _quit(self) -> None:
        if self._agrees("Leave the game?"):
            raise EOFError  # as Ctrl-D does

    def _sort(self) -> None:
        self._by_number = not self._by_number
        self._show()

    def _show(self) -> None:
        print(f"\n{self._picture()}")

    def _picture(self) -> str:
        position = self._game.position
        if self._by_number:
            rack = sorted(position.racks[SEAT], key=by_number)
            position = replace(position, racks=(tuple(rack), *position.racks[1:]))
        return self._viewer.text(position, self._colour, status="your turn")

    def _report(self, before: rk.Position) -> None:
        game = self._game
        turn = game.history[-1] if game.over or game.player != SEAT else None
        if turn and turn.penalty:
            print(describe_penalty(turn))
        if gained := without(game.position.racks[SEAT], before.racks[SEAT]):
            print(f"You take {format_tiles(gained)}")
        if game.position.table != before.table and game.player != SEAT:
            self._picture()  # so that the next picture marks only what the others did


def _choices(position: rk.Position) -> str:
    if position.must_take:
        take = f"take ({position.discard}), " if position.discard else ""
        return f"draw, {take}hint or help"
    if position.rules.discards:
        return "tiles to lay, discard TILE, hint or help"
    otherwise = "done" if position.just_opened else "draw" if position.pool else "pass"
    return f"tiles to lay, {otherwise}, hint or help"


def _read_line(prompt: str, seconds: float | None = None, draft: str = "") -> str:
    """One line, with `draft` already typed in. Raises TimeoutError after `seconds`."""
    with suppress(ImportError):
        import readline  # importing it is also what gives `input` its history and arrow keys

        readline.set_startup_hook(lambda: readline.insert_text(draft))
    # Windows has no alarms. There the prompt waits, and the late move is penalised when it comes.
    if seconds is None or not hasattr(signal, "SIGALRM"):
        return input(prompt).strip()

    def ring(*_: object) -> None:
        raise TimeoutError

    handler = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, min(seconds + 0.01, 1e8))
    try:
        return input(prompt).strip()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)

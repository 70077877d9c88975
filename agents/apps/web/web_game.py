"""A sitting as the browser plays it: the person's draft, their commands, and advice."""

import sys
import time
from collections.abc import Sequence
from dataclasses import replace

import rummikub_env as rk
from agents.apps.person.advice import Advice, advise
from agents.apps.person.hand import SEAT, Hand, largest_play
from agents.apps.person.sitting import Sitting
from agents.apps.web.commands import Command
from agents.apps.web.draft import Draft
from agents.base import Agent
from agents.baselines import BASELINES
from agents.loading import load
from rummikub_env.support.checks import printable, require_known

_TAKING = {"draw": rk.Action.DRAW, "take": rk.Action.TAKE_DISCARD, "trump": rk.Action.TAKE_TRUMP}


class WebGame:
    """With a clock, nothing is dealt until the person asks.

    Attributes:
        moment: Changes with each move of the person's, so that no command can make one twice.
        previous: The position that the marks on the tiles are reckoned from.
        failure: Why a rival could not go on, which ends the match.
        unsaved: Why the game could not be saved, the last time that it was tried.
    """

    hand: Hand
    draft: Draft
    previous: rk.Position

    def __init__(self, sitting: Sitting, has_clock: bool = False) -> None:
        self.sitting = sitting
        self.moment = time.time_ns() // 1_000_000  # so that a page left from an earlier run is late
        self.advice: tuple[str, Advice] | None = None
        self.advisers = list(dict.fromkeys([*sitting.opponents, "pretrained", *BASELINES]))
        self.failure = self.unsaved = ""
        self._loaded: dict[str, Agent] = {}
        if not has_clock:
            self._deal()

    @property
    def is_under_way(self) -> bool:
        return bool(self.sitting.match.games) and not (self.sitting.game.over or self.failure)

    @property
    def is_persons_turn(self) -> bool:
        return self.is_under_way and self.sitting.game.player == SEAT

    @property
    def can_deal(self) -> bool:
        return not (self.is_under_way or self.failure or self.sitting.match.over)

    def obey(self, command: Command) -> None:
        """Raises ValueError, in words for the person, if it cannot be done."""
        if command.moment != self.moment:
            raise ValueError("the game has moved on, so nothing was done")
        if command.do == "deal" and self.can_deal:
            return self._deal()
        if command.do == "deal" or not self.is_under_way:
            raise ValueError("that cannot be done at this point of the match")
        ids = list(dict.fromkeys(command.tiles))
        if max(ids, default=0) >= len(self.draft.tiles):
            raise ValueError("there is no such tile")
        is_tidying = command.do == "sort" or (command.do, command.to) == ("move", "rack")
        if not (is_tidying or self.is_persons_turn):
            raise ValueError("it is not your turn")
        before = self.sitting.game.position
        self._do(command, ids)
        if self.sitting.game.position is not before:
            self._after_persons_move(before)

    def tick(self) -> bool:
        """Play a rival's turn, or call time on the person's. Says whether either was due."""
        if not self.is_under_way:
            return False
        before = self.sitting.game.position
        if self.is_persons_turn:
            if is_late := bool(self.sitting.game.call_time()):
                self._after_persons_move(before)
            return is_late
        try:
            self.sitting.rival_turn()
        except rk.AgentError as error:
            self.failure = printable(str(error))
            print("error:", self.failure, file=sys.stderr)
        self._after_any_move()
        return True

    def record(self, number: int) -> rk.Record | None:
        """Of a game that has ended, counting from 1. It holds every tile."""
        match = self.sitting.match
        if not 1 <= number <= len(match.games) - self.is_under_way:
            return None
        return match.games[number - 1].record(match.names)

    def _do(self, command: Command, ids: list[int]) -> None:
        draft = self.draft
        match command.do, ids:
            case "move", _:
                if command.to != "rack":
                    self.hand.kept(())  # which objects while the turn's tile is still to be taken
                draft.move(ids, command.to, command.near, command.after)
            case "joker", [id]:
                draft.turn_joker(id)
            case "undo", _:
                draft.undo()
            case "reset", _:
                draft.reset()
            case "sort", _:
                draft.sort("number" if draft.sorting == "colour" else "colour")
            case "arrange", _:
                self._arrange([*draft.laid, *(id for id in ids if id in draft.rack)])
            case "advise", _:
                self._advise(command.adviser)
            case "follow", _ if self.advice and not self.sitting.game.position.must_take:
                draft.adopt(self.advice[1].first_table)
            case "draw" | "take" | "trump", _:
                self.hand.act(_TAKING[command.do])
            case "play", _ if self.sitting.game.position.just_opened and not draft.is_changed:
                self.hand.end_turn()
            case "play", _:
                self.hand.lay_table(draft.table, draft.tiles_of(draft.laid), None)
            case "discard", [id] if id in draft.rack:
                self.hand.lay_table(draft.table, draft.tiles_of(draft.laid), draft.tiles[id])
            case "discard", _:
                raise ValueError("choose one tile of your rack to discard")
            case _:
                raise ValueError(f"there is nothing for {command.do!r} to work on")

    def _arrange(self, ids: Sequence[int]) -> None:
        """Let the engine lay out these rack tiles, or with none as many as it can."""
        game = self.sitting.game
        tiles = self.draft.tiles_of(ids)
        self.hand.kept(tiles)
        if not (tiles := tiles or largest_play(game.position).tiles):
            raise ValueError(f"you have no {'play' if game.position.opened[SEAT] else 'opening'}")
        trial = game.resample(SEAT)
        table = trial.play_tiles(tiles, self.hand.any_discard(tiles)).table
        self.draft.adopt(table, ids)

    def _advise(self, adviser: str) -> None:
        # Only from the list, since to load an agent is to run code. None of these is in the game,
        # so asking changes nothing that a rival does.
        require_known("adviser", [adviser], self.advisers)
        game = self.sitting.game
        if adviser not in self._loaded:
            self._loaded[adviser] = load(adviser, game.rules)
        self.advice = adviser, advise(game, self._loaded[adviser])

    def _deal(self) -> None:
        game = self.sitting.deal()
        self.hand = Hand(game, self.sitting.penalties)
        self.previous, self.draft = game.position, Draft(game.position)
        self.moment += 1
        print(f"Game {len(self.sitting.match.games)}: the deal is --deal {game.seed}.", flush=True)

    def _after_persons_move(self, before: rk.Position) -> None:
        game = self.sitting.game
        has_only_taken = before.must_take and self.is_persons_turn
        self.previous = replace(
            before, table=(self.previous if has_only_taken else game.position).table
        )
        self.moment += 1
        self.advice = None
        self._after_any_move()

    def _after_any_move(self) -> None:
        self.draft = Draft(self.sitting.game.position, self.draft)
        try:  # each time, since a remote machine's connection can take the process with it
            self.sitting.save()
            self.unsaved = ""
        except OSError as error:
            self.unsaved = f"The game is not saved: {error}"

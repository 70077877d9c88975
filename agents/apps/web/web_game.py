"""A match as the browser plays it: the draft of a turn, the commands, and advice."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import rummikub_env as rk
from agents.apps.person.advice import Advice, advise
from agents.apps.person.human import SEAT, Human, largest_play
from agents.apps.person.runner import MatchRunner
from agents.apps.person.words import describe_penalty
from agents.apps.web.commands import Command
from agents.apps.web.draft import Draft
from agents.base import Agent
from agents.baselines import BASELINES
from agents.loading import load
from agents.pretrained import PRETRAINED
from rummikub_env.support.checks import printable, require_known

YOU = "You"  # on the page; a saved game, which others may watch, says "human"
_TAKING = {"draw": rk.Action.DRAW, "take": rk.Action.TAKE_DISCARD, "trump": rk.Action.TAKE_TRUMP}


class WebGame:
    """Executes the page's commands. With a clock, nothing is dealt until the person asks.

    Attributes:
        moves: Counts the deals and the person's moves.
        previous: Tiles are marked as new or moved if they have changed since this position.
        penalty: That of the person's last move, in words.
        failure: The error of a rival that failed, which ends the match.
        adviser: The agent that was asked in this turn. It gave `advice`, or an `advice_failure`.
    """

    human: Human
    draft: Draft
    previous: rk.Position

    def __init__(self, runner: MatchRunner, has_clock: bool = False) -> None:
        self.runner, self.has_clock = runner, has_clock
        self.names = (YOU, *runner.match.names[1:])
        self.moves = 0
        self.advice: Advice | None = None
        self.adviser = self.advice_failure = self.penalty = self.failure = ""
        own = [name for name in runner.opponents if name not in BASELINES]
        self.advisers = list(dict.fromkeys([*own, PRETRAINED, *BASELINES]))
        self._loaded: dict[str, Agent] = {}
        if not has_clock:
            self._deal()

    @property
    def in_progress(self) -> bool:
        return bool(self.runner.match.games) and not (self.runner.game.over or self.failure)

    @property
    def is_humans_turn(self) -> bool:
        return self.in_progress and self.runner.game.player == SEAT

    @property
    def is_over(self) -> bool:
        return bool(self.failure) or self.runner.match.over

    @property
    def can_deal(self) -> bool:
        return not (self.in_progress or self.is_over)

    def execute(self, command: Command) -> None:
        """Raises a ValueError with a message for the person if the command is refused."""
        if command.do == "deal" and self.can_deal:
            return self._deal()
        if command.do in ("deal", "start", "rematch") or not self.in_progress:
            raise ValueError("that cannot be done at this point of the match")
        ids = list(dict.fromkeys(command.tiles))
        if max(ids, default=0) >= len(self.draft.tiles):
            raise ValueError("there is no such tile")
        is_tidying = command.do == "sort" or (command.do, command.to) == ("move", "rack")
        if not (is_tidying or self.is_humans_turn):
            raise ValueError("it is not your turn")
        before = self.runner.game.position
        self._do(command, ids)
        if self.runner.game.position is not before:
            self._after_human_move(before)

    def tick(self) -> bool:
        """Play a rival's turn, or end the person's if time is up. Returns whether it did either."""
        if not self.in_progress:
            return False
        before = self.runner.game.position
        if self.is_humans_turn:
            if is_late := bool(self.runner.game.call_time()):
                self._after_human_move(before)
            return is_late
        try:
            self.runner.rival_turn()
        except rk.AgentError as error:
            self.failure = printable(str(error))
            print("error:", self.failure, file=sys.stderr)
        self._after_any_move()
        return True

    def _do(self, command: Command, ids: list[int]) -> None:
        draft = self.draft
        match command.do, ids:
            case "move", _:
                if command.to != "rack":
                    self.human.kept(())  # raises if the turn's tile is still to be taken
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
                own = [*draft.laid, *(id for id in ids if id in draft.rack)]
                if ids and not own:
                    raise ValueError("choose the tiles of your rack that you want to lay")
                self._arrange(own)
            case "advise", _:
                # Loading an agent runs code, so only those on the list are allowed.
                require_known("adviser", [command.adviser], self.advisers)
                self._advise(command.adviser)
            case "follow", _ if self.advice and not self.runner.game.position.must_take:
                draft.adopt(self.advice.first_table)
            case "draw" | "take" | "trump", _:
                self.human.act(_TAKING[command.do])
            case "play", _ if self.runner.game.position.just_opened and not draft.laid:
                self.human.end_turn()
            case "play", _:
                self.human.lay_table(draft.table, draft.tiles_of(draft.laid), None)
            case "discard", [id] if id in draft.rack:
                # A table that was only tidied goes back, as it does at a draw.
                table = draft.table if draft.laid else self.runner.game.position.table
                self.human.lay_table(table, draft.tiles_of(draft.laid), draft.tiles[id])
            case "discard", _:
                raise ValueError("choose one tile of your rack to discard")
            case _:
                raise ValueError(f"there is nothing for {command.do!r} to work on")

    def _arrange(self, ids: Sequence[int]) -> None:
        """Let the engine lay out these rack tiles. With none given, it lays as many as it can."""
        game = self.runner.game
        tiles = self.draft.tiles_of(ids)
        self.human.kept(tiles)
        if not (tiles := tiles or largest_play(game.position).tiles):
            raise ValueError(f"you have no {'play' if game.position.opened[SEAT] else 'opening'}")
        trial = game.resample(SEAT)
        table = trial.play_tiles(tiles, self.human.any_discard(tiles)).table
        self.draft.adopt(table, ids)

    def _advise(self, adviser: str) -> None:
        """An adviser is a separate instance, so asking it changes nothing that a rival does."""
        game = self.runner.game
        self.adviser, self.advice, self.advice_failure = adviser, None, ""
        try:
            if adviser not in self._loaded:
                self._loaded[adviser] = load(adviser, game.rules)
            self.advice = advise(game, self._loaded[adviser])
        except ValueError as error:
            self.advice_failure = printable(str(error))

    def _deal(self) -> None:
        game = self.runner.deal()
        self.human = Human(game, self.runner.penalties)
        self.previous, self.draft = game.position, Draft(game.position)
        self.moves, self.penalty = self.moves + 1, ""
        print(f"Game {len(self.runner.match.games)}: the deal is --deal {game.seed}.", flush=True)

    def _after_human_move(self, before: rk.Position) -> None:
        game = self.runner.game
        has_only_taken = before.must_take and self.is_humans_turn
        self.previous = replace(
            before, table=(self.previous if has_only_taken else game.position).table
        )
        self.moves += 1
        has_ended = not self.is_humans_turn
        self.penalty = describe_penalty(game.history[-1]) if has_ended else ""
        self._after_any_move()
        if has_ended or not self.advice:
            self.advice, self.advice_failure = None, ""
        elif rest := self.advice.rest_from(game.position):
            self.advice = rest
        else:  # the person has drawn, or has gone another way
            self._advise(self.adviser)

    def _after_any_move(self) -> None:
        self.draft = Draft(self.runner.game.position, self.draft)
        self.runner.save()  # each time, since a dropped SSH connection kills the process

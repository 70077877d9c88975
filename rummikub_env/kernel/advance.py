"""The entry points that change games. Every environment, batch and `Game` goes through them."""

from typing import Annotated

from ..rulebook.rules import END_TURN, FAILED_ATTEMPT_TILES, MAX_PLAYERS
from . import observe
from .arrays import ByteRows, ByteRowSets, Bytes, Games, Ints, Reports, Tables, Workspaces
from .deal import deal, derived_seed, fill_racks, next_seed
from .faults import UNLIKE, view_fault
from .jit import Array, count_up, entry, kernel, overlay
from .legal import forced_action, is_legal, refresh
from .melds import get_meld, meld_tiles
from .moves.arrange import Table
from .moves.case import lock, unlock_all
from .plays import Workspace, update_table
from .score import Report, report_ending
from .state import Ending, State, forget_racks, move_to_table, mover, whole_table
from .step import act, finish_play, penalise
from .tiles import Tiles, minus, plus, put, single, size
from .whole_turn import take_trump

#: Commands beside the actions: only report; work out the mask of a game that was set or changed
#: from outside; deal the game's seed.
WAIT, REFRESH, DEAL = -1, -2, -3


class StepOptions:
    by_score: bool
    auto_reset: bool
    skip_forced: bool
    #: An illegal action costs the rule book's penalty, instead of the game.
    penalty: bool


@entry
def advance(
    workspace: Workspaces,
    thread: int,
    taken: Annotated[Array, int, 2],
    options: Annotated[Array, StepOptions],
    games: Games,
    commands: Ints,
    finished: Games,
    reports: Reports,
    observations: ByteRows,
    masks: ByteRows,
) -> None:
    """Carry out a command in each game. A game that ends is copied to `finished`.

    Threads may call this together. Each works through its own share of the games, which stay in
    its core's cache, and then helps with the others'. `taken` counts the games begun in each share.
    """
    threads = len(taken)
    for turn in range(threads):
        share = (thread + turn) % threads
        start, stop = len(games) * share // threads, len(games) * (share + 1) // threads
        row = start + count_up(taken[share])
        while row < stop:
            game, report = games[row], reports[row]
            _advance_game(workspace[0], options[0], game, commands[row], report, finished, row)
            observe.write_observation(game, game.player, observations[row])
            observe.write_mask(game, masks[row])
            row = start + count_up(taken[share])


@kernel
def _advance_game(
    work: Workspace,
    options: StepOptions,
    game: State,
    command: int,
    report: Report,
    finished: Array,
    row: int,
) -> None:
    report.ending, report.was_illegal = 0, False
    for seat in range(MAX_PLAYERS):
        report.scores[seat] = report.rewards[seat] = 0.0
    if command >= 0 and game.ending:
        command = WAIT
    while command != WAIT:
        _carry_out(work, options, game, command, report)
        if not game.ending:
            break
        finished[row] = game
        report_ending(game, report, options.by_score)
        command = DEAL if options.auto_reset else WAIT
        if options.auto_reset:
            game.seed = next_seed(game.seed)
    report.player, report.done = game.player, game.ending != 0
    if not report.ending:
        report.turns = game.turns


@kernel
def _carry_out(
    work: Workspace, options: StepOptions, game: State, command: int, report: Report
) -> None:
    """One command, and then the forced actions if those are skipped."""
    skip, is_new = options.skip_forced and command != REFRESH, command == DEAL
    while True:
        is_pick = False
        if command == DEAL:
            deal(game)
        elif command >= 0 and is_legal(game, command):
            act(work, game, command)
            is_pick = command < END_TURN
        elif command >= 0:
            report.was_illegal = True
            if options.penalty:
                penalise(game, FAILED_ATTEMPT_TILES)
            else:
                game.ending = Ending.FORFEIT.value
        refresh(work, game, is_pick, True)
        command = forced_action(game) if skip else WAIT
        if is_new and game.ending:  # forced from start to end: show it, or it would go unreported
            command, skip = DEAL, False
        if command == WAIT:
            return


@entry
def all_below(actions: Ints, limit: int) -> bool:
    """Whether each is from 0 up to the limit. NumPy's `min` and `max` cost a step far more."""
    fit = True
    for place in range(len(actions)):
        fit &= 0 <= actions[place] < limit
    return fit


@entry
def first_illegal(games: Games, commands: Ints) -> int:
    """The first game under way whose action is not legal, or -1."""
    for row in range(len(games)):
        if commands[row] >= 0 and not is_legal(games[row], commands[row]) and not games[row].ending:
            return row
    return -1


@entry
def seed_games(games: Games, seed: int) -> None:
    for row in range(len(games)):
        games[row].seed = derived_seed(seed, row)


@entry
def next_seeds(games: Games) -> None:
    for row in range(len(games)):
        games[row].seed = next_seed(games[row].seed)


@entry
def set_games(games: Games, rows: Ints, states: Games) -> None:
    """Copy games in, without what was worked out about them: an edit may have made it untrue."""
    for place in range(len(rows)):
        games[rows[place]] = states[place]
        game = games[rows[place]]
        game.actions = game.discardable = 0
        forget_racks(game)


@entry
def sample_games(
    games: Games, observations: ByteRows, held: ByteRowSets, shown: Bytes
) -> tuple[int, int]:
    """Make each game fit an observation. Its seed deals the unseen tiles that are not `held`.

    Returns the first row that fails, and its fault. If `UNLIKE`, its game looks like `shown`.
    """
    for row in range(len(games)):
        game, given = games[row], observations[row]
        observe.read_turn(game, given)
        is_new = row == 0 or _differ(given, shown)  # a search repeats each many times
        fault = view_fault(game, given) if is_new else 0
        if fault:
            return row, fault
        observe.read_history(game, given)
        rest = _hand_out(game, held[row])
        fill_racks(game, 0, rest, overlay(given, observe.OBSERVATION).rack_size)
        if is_new:
            observe.write_observation(game, 0, shown)
            if _differ(given, shown):
                return row, UNLIKE
    return 0, 0


@kernel
def _hand_out(game: State, held: Array) -> Tiles:
    """Give seat 0's rivals these, and the discards that they took. Returns what else is unseen."""
    rest = observe.unseen_by(game, 0)
    for rival in range(game.rules.players - 1):
        seat, tiles = game.seats[rival + 1], observe.read_counts(held[rival])
        put(seat.rack, plus(seat.taken, tiles))
        rest = minus(rest, tiles)
    return rest


@kernel
def _differ(first: Array, second: Array) -> bool:
    found = False
    for place in range(len(first)):
        found |= first[place] != second[place]
    return found


@entry
def resample_game(games: Games, viewer: int, observation: Bytes) -> None:
    """Deal again what a seat with this observation cannot see, the mover's picks among it."""
    game = games[0]
    for seat in range(game.rules.players):
        if seat != viewer:
            game.seats[seat].rack = game.seats[seat].taken
    rack_sizes = overlay(observation, observe.OBSERVATION).rack_size
    fill_racks(game, viewer, observe.unseen_by(game, viewer), rack_sizes)
    if viewer != game.player:
        put(game.picks, single(0))


@entry
def lay_table(
    workspace: Workspaces, games: Games, tables: Tables, discard: int, trump: bool
) -> None:
    """Make the play that leaves these melds on the table. The referee has accepted it."""
    work: Workspace = workspace[0]
    game: State = games[0]
    table: Table = tables[0]
    was_open = mover(game).opened
    if trump:
        put(work.opening, single(0))
        take_trump(work, game)
    unlock_all(work.locked)
    tiles = single(0)
    for meld in table.melds:
        tiles = plus(tiles, meld_tiles(meld))
        if meld.wild and game.rules.locked_jokers:
            lock(work.locked, get_meld(meld))
    laid = minus(tiles, whole_table(game))
    if size(laid):
        move_to_table(game, laid, work.locked)
    finish_play(game, discard, was_open)


@entry
def charge_penalty(games: Games, tiles: int) -> None:
    penalise(games[0], tiles)


@entry
def arrange_table(workspace: Workspaces, games: Games, tables: Tables, after_opening: bool) -> None:
    update_table(workspace[0], games[0], tables[0], after_opening)

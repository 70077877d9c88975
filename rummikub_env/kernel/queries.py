"""The entry points that read games and observations, and change nothing.

Those that are given something from outside return the first row that fails, and its fault.
"""

from ..rulebook.tiles import KINDS
from . import observe
from .arrays import ByteRows, FactRows, Flags, FloatRows, Games, Ints, RuleSets, Tables, Workspaces
from .deal import clear
from .facts.heaps import consider, fitting
from .facts.position import describe_position
from .facts.rivals import describe_rack
from .faults import state_fault, view_fault
from .hands import weigh_hands
from .jit import Array, count_bits, entry, kernel, overlay
from .legal import refresh
from .melds import get_meld, meld_tiles
from .moves.arrange import Table
from .moves.case import lock
from .moves.losses import BY_POINTS, BY_TILES, POINTS_FIRST, TILES_FIRST
from .plays import Workspace, best_tiles, is_play, lay_sparingly, update_table
from .preview import find_small_plays, lets_out
from .state import Settings, State, all_tiles, move_to_table, mover, whole_table
from .tiles import NUMBERED, Tiles, get, minus, plus, put, single, size
from .whole_turn import plan_opening

#: In place of a play: the position holds more of some tile than the game has.
NOT_IN_SET = -1


@entry
def write_observations(games: Games, seats: Ints, observations: ByteRows) -> None:
    for row in range(len(games)):
        observe.write_observation(games[row], seats[row], observations[row])


@entry
def write_states(games: Games, states: ByteRows) -> None:
    for row in range(len(games)):
        observe.write_state(games[row], states[row])


@entry
def check_games(workspace: Workspaces, games: Games) -> tuple[int, int]:
    sound = single(0)
    for row in range(len(games)):
        fault = state_fault(workspace[0], games[row], sound)
        if fault:
            return row, fault
        sound = get(games[row].table)
    return 0, 0


@kernel
def _rebuild(game: State, rules: Settings, observation: Array) -> int:
    """Make the viewer's game, as if it were to move, and give the observation's fault."""
    game.rules = rules
    observe.read_turn(game, observation)
    if game.player:
        game.player, game.just_opened = 0, False
    return view_fault(game, observation)


@entry
def action_masks(
    workspace: Workspaces, rules: RuleSets, observations: ByteRows, masks: ByteRows
) -> tuple[int, int]:
    work, game = workspace[0], workspace[0].seen
    for row in range(len(observations)):
        fault = _rebuild(game, rules[0], observations[row])
        if fault:
            return row, fault
        refresh(work, game, False, False)
        observe.write_mask(game, masks[row])
    return 0, 0


@entry
def best_plays(
    workspace: Workspaces,
    rules: RuleSets,
    observations: ByteRows,
    by_points: bool,
    jokers: bool,
    plays: ByteRows,
) -> tuple[int, int]:
    work, game = workspace[0], workspace[0].seen
    measure = BY_POINTS if by_points else BY_TILES
    for row in range(len(observations)):
        fault = _rebuild(game, rules[0], observations[row])
        if fault:
            return row, fault
        observe.write_counts(plays[row], best_tiles(work, game, measure, jokers))
    return 0, 0


@entry
def unseen_go_out(
    workspace: Workspaces, rules: RuleSets, observations: ByteRows, answers: Flags
) -> tuple[int, int]:
    work, game = workspace[0], workspace[0].seen
    for row in range(len(observations)):
        fault = _rebuild(game, rules[0], observations[row])
        if fault:
            return row, fault
        is_complete = game.picks.ones != 0 and is_play(work, game, get(game.picks))
        laid = get(game.picks) if is_complete else single(0)
        answers[row] = lets_out(work, game, laid, _unseen(observations[row]))
    return 0, 0


@entry
def small_plays(
    workspace: Workspaces,
    rules: RuleSets,
    observations: ByteRows,
    masks: ByteRows,
    sizes: ByteRows,
    safe: ByteRows,
) -> tuple[int, int]:
    work, game = workspace[0], workspace[0].seen
    for row in range(len(observations)):
        fault = _rebuild(game, rules[0], observations[row])
        if fault:
            return row, fault
        able, unseen = observe.read_counts(masks[row][:KINDS]).ones, _unseen(observations[row])
        find_small_plays(work, game, able, unseen, sizes[row], safe[row])
    return 0, 0


@entry
def describe(
    workspace: Workspaces, rules: RuleSets, observations: ByteRows, masks: ByteRows, facts: FactRows
) -> tuple[int, int]:
    work, game = workspace[0], workspace[0].seen
    for row in range(len(observations)):
        fault = _rebuild(game, rules[0], observations[row])
        if fault:
            return row, fault
        seen = overlay(observations[row], observe.OBSERVATION)
        describe_position(work, game, seen, masks[row], facts[row])
    return 0, 0


@entry
def describe_racks(
    workspace: Workspaces, rules: RuleSets, observations: ByteRows, answers: ByteRows
) -> tuple[int, int]:
    work, game = workspace[0], workspace[0].seen
    for row in range(len(observations)):
        fault = _rebuild(game, rules[0], observations[row])
        if fault:
            return row, fault
        game.pool_size = max(overlay(observations[row], observe.OBSERVATION).pool_size, 0)
        describe_rack(work, game, answers[row])
    return 0, 0


@entry
def winning_hands(
    workspace: Workspaces, rules: RuleSets, observations: ByteRows, pools: ByteRows, sums: FloatRows
) -> tuple[int, int]:
    work, game = workspace[0], workspace[0].seen
    for row in range(len(observations)):
        fault = _rebuild(game, rules[0], observations[row])
        if fault:
            return row, fault
        consider(work, game, single(0), single(0))
        fits, to_come = fitting(work, game, NUMBERED), observe.read_counts(pools[row])
        gains, spared = sums[row][1 : KINDS + 1], sums[row][KINDS + 1 :]
        sums[row][0] = weigh_hands(work.hands, game, fits, to_come, gains, spared)
    return 0, 0


@kernel
def _unseen(observation: Array) -> Tiles:
    return observe.read_counts(overlay(observation, observe.OBSERVATION).unseen)


@entry
def solve(
    workspace: Workspaces,
    rules: RuleSets,
    tables: Tables,
    rack: tuple[int, int],
    picks: tuple[int, int],
    opened: bool,
    by_points: bool,
) -> tuple[int, int]:
    """A best play's tiles, or `NOT_IN_SET`. The table is changed to the one after it."""
    work: Workspace = workspace[0]
    game = _set_out(work, rules[0], tables[0], Tiles(*rack), Tiles(*picks))
    if not _is_in_set(game, tables[0]):
        return NOT_IN_SET, 0
    mover(game).opened = opened
    tiles = best_tiles(work, game, POINTS_FIRST if by_points else TILES_FIRST, True)
    if tiles.ones:
        lay_sparingly(work, game, tables[0], tiles)
        update_table(work, game, tables[0], not opened)
    return tiles.ones, tiles.twos


@entry
def open_to_play_on(
    workspace: Workspaces,
    rules: RuleSets,
    tables: Tables,
    rack: tuple[int, int],
    picks: tuple[int, int],
    by_points: bool,
) -> None:
    """Add the best turn's opening to the table, unless that turn needs no second play."""
    work: Workspace = workspace[0]
    game = _set_out(work, rules[0], tables[0], Tiles(*rack), Tiles(*picks))
    mover(game).opened = False
    if plan_opening(work, game, POINTS_FIRST if by_points else TILES_FIRST):
        move_to_table(game, get(work.opening), work.locked)
        update_table(work, game, tables[0], True)


@kernel
def _set_out(work: Workspace, rules: Settings, table: Table, rack: Tiles, picks: Tiles) -> State:
    game = work.seen
    game.rules = rules
    clear(game)
    for meld in table.melds:
        if meld.wild and game.rules.locked_jokers:
            lock(game.locked, get_meld(meld))
        else:
            put(game.table, plus(game.table, meld_tiles(meld)))
    put(mover(game).rack, rack)
    put(game.picks, picks)
    return game


@kernel
def _is_in_set(game: State, table: Table) -> bool:
    """Whether the game has all the tiles that were set out. A multiset loses a third copy."""
    tiles, count = plus(whole_table(game), mover(game).rack), size(mover(game).rack)
    for meld in table.melds:
        count += count_bits(meld.faces)
    return size(tiles) == count and not minus(tiles, all_tiles(game.rules)).ones

"""The entry points that read games and observations, and change nothing."""

from ..rulebook.tiles import KINDS
from .deal import clear
from .jit import Array, entry, kernel, overlay
from .legal import refresh
from .melds import get_meld, meld_tiles
from .moves.case import lock
from .observe import (
    OBSERVATION,
    read_counts,
    read_observation,
    write_counts,
    write_mask,
    write_observation,
    write_state,
)
from .plays import Workspace, best_tiles, is_play, lay_sparingly, update_table
from .preview import find_small_plays, lets_out
from .state import Settings, State, mover
from .tiles import Tiles, get, plus, put, single


@entry
def observe(games: Array, seats: Array, observations: Array) -> None:
    for row in range(len(games)):
        if seats[row] < games[row].rules.players:
            write_observation(games[row], seats[row], observations[row])
        else:
            observations[row][:] = 0


@entry
def expose(games: Array, states: Array) -> None:
    for row in range(len(games)):
        write_state(games[row], states[row])


@kernel
def _rebuild(work: Workspace, rules: Settings, observation: Array) -> State:
    """The viewer's game, as if it were to move."""
    work.seen.rules = rules
    read_observation(work.seen, observation)
    if work.seen.player:
        work.seen.player, work.seen.just_opened = 0, False
    return work.seen


@entry
def action_masks(workspace: Array, rules: Array, observations: Array, masks: Array) -> None:
    for row in range(len(observations)):
        game = _rebuild(workspace[0], rules[0], observations[row])
        refresh(workspace[0], game, False)
        write_mask(game, masks[row])


@entry
def best_plays(
    workspace: Array, rules: Array, observations: Array, by_points: bool, jokers: bool, plays: Array
) -> None:
    for row in range(len(observations)):
        game = _rebuild(workspace[0], rules[0], observations[row])
        write_counts(plays[row], best_tiles(workspace[0], game, by_points, jokers))


@entry
def unseen_go_out(workspace: Array, rules: Array, observations: Array, answers: Array) -> None:
    work: Workspace = workspace[0]
    for row in range(len(observations)):
        game = _rebuild(work, rules[0], observations[row])
        is_complete = game.picks.ones != 0 and is_play(work, game, get(game.picks))
        laid = get(game.picks) if is_complete else single(0)
        answers[row] = lets_out(work, game, laid, _unseen(observations[row]))


@entry
def small_plays(
    workspace: Array, rules: Array, observations: Array, masks: Array, sizes: Array, safe: Array
) -> None:
    for row in range(len(observations)):
        game = _rebuild(workspace[0], rules[0], observations[row])
        able, unseen = read_counts(masks[row][:KINDS]).ones, _unseen(observations[row])
        find_small_plays(workspace[0], game, able, unseen, sizes[row], safe[row])


@kernel
def _unseen(observation: Array) -> Tiles:
    return read_counts(overlay(observation, OBSERVATION).unseen)


@entry
def solve(
    workspace: Array,
    rules: Array,
    tables: Array,
    rack: tuple[int, int],
    picks: tuple[int, int],
    opened: bool,
    by_points: bool,
) -> tuple[int, int]:
    """A best play's tiles. The table is changed to the one after it."""
    work: Workspace = workspace[0]
    game, table = work.seen, tables[0]
    game.rules = rules[0]
    clear(game)
    for meld in table.melds:
        if meld.wild and game.rules.locked_jokers:
            lock(game.locked, get_meld(meld))
        else:
            put(game.table, plus(game.table, meld_tiles(meld)))
    put(mover(game).rack, Tiles(*rack))
    put(game.picks, Tiles(*picks))
    mover(game).opened = opened
    tiles = best_tiles(work, game, by_points, True)
    if tiles.ones:
        lay_sparingly(work, game, table, tiles)
        update_table(work, game, table, not opened)
    return tiles.ones, tiles.twos

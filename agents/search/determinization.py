"""Determinizations: full game states that are sampled to fit one player's observation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Observations
from agents.baselines.tactics import JOKER, KINDS, ONE_TILE, Counts, Scores, Tactics, neighbours

Beliefs = NDArray[np.floating[Any]]
"""`[n, places, 53]`: how likely an unseen copy is to be in the pool, and with each rival."""
Copies = NDArray[np.bool_]
"""`[n, 106]`: a set of tiles, with a column for each copy."""

_TRIES = 8  # of rejection sampling
_SWAPS = 256  # Only a position that no game by the rules reaches has no rack without a play.
_DRAWS = 9  # A rival that has drawn more, and not gone out, was unlucky with the others.
_LEAST_OPENING = 3  # tiles. A seat may have opened before a position was set up.
_EPSILON = 1e-6
_LAST = 1e6  # Taken from a key, it puts that tile after all the others.


def determinize(
    rules: rk.Rules,
    observations: Observations,
    rows: NDArray[np.intp],
    seed: int,
    beliefs: Beliefs | None = None,
) -> NDArray[Any]:
    """A state for each of these rows. If possible, it is consistent with the rivals' turns."""
    env, tactics, rng = rk.BatchEnv(1, rules), Tactics(rules), np.random.default_rng(seed)
    view = env.layout.view(observations)
    saw_table = _saw_this_table(view, rules.discards)
    is_over_limit = view.rack_size > (rules.limit_in_force or np.inf)
    only_drew = (view.last_drawn == 1) & (view.last_laid == 0) & (not rules.discards)
    stuck = saw_table & only_drew & is_over_limit  # so it had no play
    if beliefs is None and (rules.discards or stuck.any()):
        beliefs = np.ones((len(observations), rules.players, KINDS))

    def sample(rows: NDArray[np.intp], attempt: int) -> NDArray[Any]:
        seen = observations[rows]
        if beliefs is None:
            return env.sample_states(seen, seed + attempt)
        held = _sample_racks(tactics, seen, beliefs[rows], stuck[rows], rng)
        return env.sample_states(seen, seed + attempt, held)

    states, suspect = sample(rows, 0), np.flatnonzero(saw_table[rows].any(axis=1))
    if not suspect.size:
        return states
    for attempt in range(1, _TRIES):
        suspect = suspect[_passed_up_a_win(tactics, states[suspect], saw_table[rows[suspect]], rng)]
        if not suspect.size:
            break
        states[suspect] = sample(rows[suspect], attempt)
    return states


def _saw_this_table(view: rk.View, discards: bool) -> NDArray[np.bool_]:
    """By seat, whether a rival ended its last turn on this table, with no penalty or opening.

    An opening could not use the table, so it shows nothing about what the table takes.
    """
    laid = view.last_laid > 0
    laid_since = laid[:, ::-1].cumsum(axis=1)[:, ::-1] > laid
    was_opening = (view.last_laid >= _LEAST_OPENING) & (
        view.counts("laid").sum(axis=2) == view.last_laid
    )
    no_penalty = (view.last_drawn <= 1) & (view.seated > 0) if discards else view.last_drawn == 1
    saw = (laid | no_penalty) & ~laid_since & ~was_opening
    saw[:, 0] = saw[view.just_opened > 0] = False
    return np.asarray(saw)


def _sample_racks(
    tactics: Tactics,
    observations: Observations,
    beliefs: Beliefs,
    stuck: NDArray[np.bool_],
    rng: np.random.Generator,
) -> Counts:
    """Each rival's unseen tiles, by Pareto sampling (Rosén 1997), which matches the beliefs."""
    view = tactics.layout.view(observations)
    unseen = view.counts("unseen")
    is_left = _copies(unseen)
    known = view.counts("taken").sum(axis=2) if hasattr(view, "taken") else 0
    sizes = view.rack_size - known
    held = np.zeros((len(unseen), beliefs.shape[1] - 1, KINDS), np.int8)
    for rival in range(beliefs.shape[1] - 1, 0, -1):
        odds = (beliefs[:, rival] + _EPSILON) / (beliefs[:, :rival].sum(axis=1) + _EPSILON)
        keys = np.tile(np.log(odds), 2) + rng.logistic(size=is_left.shape)
        keys = np.where(is_left, keys, -np.inf)
        is_held = _highest(keys, sizes[:, rival])
        if (rows := np.flatnonzero(stuck[:, rival])).size:
            is_held[rows] = _stuck_racks(tactics, observations[rows], rival, keys[rows], rng)
        if tactics.rules.discards:
            _replay_draws(tactics, observations, rival, is_held, is_left, rng)
        held[:, rival - 1] = _by_tile(is_held)
        is_left &= ~is_held
    return held


def _replay_draws(
    tactics: Tactics,
    observations: Observations,
    rival: int,
    is_held: Copies,
    is_left: Copies,
    rng: np.random.Generator,
) -> None:
    """For each of its draws, a rival's rack gets a random tile and gives up its least useful one.

    A rack that has been through discards is mostly melds, which chances by tile cannot express.
    It draws no joker, since it would keep that, and its chances already count the jokers.
    """
    theirs = tactics.without_picks(observations)
    view = tactics.layout.view(theirs)
    view.must_take[...] = 0
    # A discard that it took fitted its rack, which one more draw makes likelier.
    draws = view.drawn[:, rival] + view.counts("taken")[:, rival].sum(axis=1)
    may_draw = is_left & np.tile(np.arange(KINDS) != JOKER, 2)
    for draw in range(min(draws.max(initial=0), _DRAWS)):
        spare = may_draw & ~is_held
        rows = np.flatnonzero(spare.any(axis=1) & (draws > draw))
        drawn = _any_of(spare[rows], rng)
        is_held[rows, drawn] = True
        view.counts("rack")[rows] = view.counts("taken")[rows, rival] + _by_tile(is_held[rows])
        weight, _, without = tactics.analyst.winning_hands(theirs[rows])
        least_useful = np.where(is_held[rows], np.tile(without, 2), -1).argmax(axis=1)
        is_held[rows, np.where(weight[:, 0] > 0, least_useful, drawn)] = False


def _stuck_racks(
    tactics: Tactics,
    observations: Observations,
    rival: int,
    keys: Scores,
    rng: np.random.Generator,
) -> Copies:
    """Racks that had no play, each with the tile that it then drew.

    Few racks have none, so each is built: from tiles that the table does not take alone, and then
    by exchanging a tile of a play for another, until no play is left.
    """
    theirs = tactics.without_picks(observations)
    view = tactics.layout.view(theirs)
    view.opened[:, 0], view.counts("rack")[...] = view.opened[:, rival], 0

    def playable(starts: Observations, racks: Counts) -> Copies:
        masks = tactics.analyst.action_masks(tactics.adding(starts, "rack", racks))
        return np.tile(masks[:, :KINDS] > 0, 2)

    is_new = np.append(True, (theirs[1:] != theirs[:-1]).any(axis=1))  # A search repeats its rows.
    starts = theirs[is_new]
    index, tiles = np.nonzero(tactics.counts(starts, "unseen"))
    fits = np.zeros((len(starts), KINDS), np.bool_)
    fits[index, tiles] = playable(starts[index], ONE_TILE[tiles]).any(axis=1)
    is_left = np.isfinite(keys)
    may_hold = is_left & ~np.tile(fits[is_new.cumsum() - 1], 2)
    is_held = _highest(np.where(may_hold, keys, keys - _LAST), view.rack_size[:, rival] - 1)

    rows = np.flatnonzero((may_hold & ~is_held).any(axis=1))
    for _ in range(_SWAPS):
        in_a_play = is_held[rows] & playable(theirs[rows], _by_tile(is_held[rows]))
        has_play = in_a_play.any(axis=1)
        if not (rows := rows[has_play]).size:
            break
        given = _any_of(in_a_play[has_play], rng)
        taken = _any_of(may_hold[rows] & ~is_held[rows], rng)
        is_held[rows, given], is_held[rows, taken] = False, True
    is_held[np.arange(len(keys)), _any_of(is_left & ~is_held, rng)] = True
    return is_held


def _highest(keys: Scores, counts: Counts) -> Copies:
    return np.asarray((-keys).argsort(axis=1).argsort(axis=1) < counts[:, None])


def _by_tile(copies: Copies) -> Counts:
    return np.asarray(copies.reshape(-1, 2, KINDS).sum(axis=1, dtype=np.int8))


def _passed_up_a_win(
    tactics: Tactics, states: NDArray[Any], saw_table: NDArray[np.bool_], rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Whether a rival could have gone out in its last turn, and laid less or drew."""
    env = rk.BatchEnv(len(states), tactics.rules, auto_reset=False)
    env.set_states(states)
    found = np.zeros(len(states), np.bool_)
    for rival in np.flatnonzero(saw_table.any(axis=0)):
        theirs = env.observe(np.where(saw_table[:, rival], rival, 0))[saw_table[:, rival]]
        view = tactics.layout.view(theirs)
        if tactics.rules.discards:
            _take_back_discard(view, is_last=rival == tactics.rules.players - 1)
        else:
            rack, drew = view.counts("rack"), view.last_drawn[:, 0] > 0
            rack[drew] -= ONE_TILE[_any_of(_copies(rack[drew]), rng) % KINDS]
        found[saw_table[:, rival]] |= tactics.analyst.action_masks(theirs)[:, rk.Action.GO_OUT] > 0
    return found


def _take_back_discard(view: rk.View, is_last: bool) -> None:
    """Unless it is still on offer, a tile that the seat could hardly meld stands for it."""
    rack, offered = view.counts("rack"), view.counts("discard") * is_last
    uses = np.where(view.counts("unseen") > 0, neighbours(rack + view.counts("table")), np.inf)
    rack += np.where(offered.any(axis=1, keepdims=True), offered, ONE_TILE[uses.argmin(axis=1)])
    view.counts("discard")[...] = view.must_take[...] = 0


def _any_of(copies: Copies, rng: np.random.Generator) -> NDArray[np.intp]:
    return np.asarray(np.where(copies, rng.random(copies.shape), -1).argmax(axis=1))


def _copies(counts: Counts) -> Copies:
    return np.concatenate([counts > 0, counts > 1], axis=1)

"""What `grid` reads. Weights depend on every input and on their order, so they never change.

A row is bytes, in which 16 stands for 1. It has the planes of each numbered tile in `GRID_ORDER`,
and then a vector for the position, which begins with the joker's planes. No input knows one colour
from another.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import rummikub_env as rk
from agents.base import Masks, Observations
from agents.baselines.tactics import COLOUR, JOKER, KINDS, NUMBER, VALUES, Tactics, can_stop

Bytes = NDArray[np.int8]
Floats = NDArray[np.float64]
Planes = dict[str, NDArray[Any]]
ONE, SEATS = np.int8(16), 4
GRID_ORDER = np.lexsort((COLOUR[:JOKER], NUMBER[:JOKER]))
"""The numbered tiles by number, and then by colour."""
SIZES, ROOM, CHOICES, PLAYERS = 8, slice(0, 4), slice(4, 6), 6
"""The policy's row ends with plain counts, which only its heads read: the unseen tiles in the pool
and with each rival, the legal picks and discards, and the players."""

# The other facts of a tile are planes of the observation too.
_TILE_FACTS = (
    *("fits", "comes_free", "fits_melds", "melds_loose", "loose", "replaceable", "outs"),
    *("unsafe", "safe", "needs_one", "needs_two", "pair_outs"),
    *(f"{heap}_partners" for heap in ("picked", "spare", "loose", "table", "unseen", "stray")),
)
_FLAGS = ("seated", "opened", "drawn", "last_laid", "last_drawn", "passes", "just_opened")
_MARKS = np.array([*range(1, 17), 18, 20, 23, 26, 30, 35, 42, 50])
_THERMOMETER = (np.arange(128)[:, None] >= _MARKS) * (ONE // 2)
_LOGARITHM = np.rint(np.log1p(np.arange(128)) * ONE / 2).astype(np.int8)
_LEAST_WEIGHT = 1e-8
_SIZE_AND_VALUE = np.stack([np.ones(KINDS), VALUES / 7], 1).astype(np.float32)


class Inputs:
    """Makes the rows of the policy and of the critic.

    Attributes:
        planes, hidden_planes: The names of a tile's planes, filled up to a multiple of 8.
    """

    def __init__(self, rules: rk.Rules, with_facts: bool, with_rules: bool = False) -> None:
        self._tactics, self._with_facts = Tactics(rules), with_facts
        self._rules = _described(rules) if with_rules else np.zeros(0, np.int8)
        layout = self._tactics.layout
        states, masks = (np.zeros((0, n), np.int8) for n in (layout.state_size, rules.num_actions))
        observations = states[:, : layout.size]
        self.planes = _names(self._seen(observations, masks)[0])
        self.hidden_planes = _names(self._hidden(states, masks)[0])
        self.vector = self.seen(observations, masks).shape[1] - JOKER * len(self.planes) - SIZES
        self.hidden_vector = self.hidden(states, masks).shape[1] - JOKER * len(self.hidden_planes)

    def seen(self, observations: Observations, masks: Masks) -> Bytes:
        view = self._tactics.layout.view(observations)
        known = view.counts("taken").sum(2) if self._tactics.rules.discards else 0
        sizes = np.zeros((len(masks), SIZES), np.int8)
        sizes[:, ROOM] = np.column_stack([view.pool_size, (view.rack_size - known)[:, 1:]])
        choices = masks[:, :KINDS], masks[:, rk.Action.DISCARD :]
        sizes[:, CHOICES] = np.column_stack([legal.sum(1) for legal in choices])
        sizes[:, PLAYERS] = view.seated.sum(1)
        return _row(*self._seen(observations, masks), sizes)

    def hidden(self, states: Bytes, masks: Masks) -> Bytes:
        return _row(*self._hidden(states, masks))

    def _seen(self, observations: Observations, masks: Masks) -> tuple[Planes, list[Bytes]]:
        view = self._tactics.layout.view(observations)
        heaps = {name: view.counts(name) for name in ("unseen", "rack", "picks", "table")}
        counts: Planes = {f"{name} > {n}": heaps[name] > n for name in heaps for n in (0, 1)}
        counts |= {"playable": masks[:, :KINDS], **_by_seat("laid", view.counts("laid"))}
        locked = np.pad(view.counts("locked"), ((0, 0), (0, 0), (0, 1)))
        counts |= {f"locked {n}": (locked[:, 0] == n) | (locked[:, 1] == n) for n in (1, 2)}
        flags = [*map(view.counts, _FLAGS), masks[:, KINDS : rk.Action.DISCARD]]
        if self._tactics.rules.discards:
            counts |= {name: view.counts(name) for name in ("trump", "discard", "dead")}
            counts |= _by_seat("taken", view.counts("taken"))
            counts["discardable"] = masks[:, rk.Action.DISCARD :]
            flags.append(view.must_take)
        planes = {name: count * ONE for name, count in counts.items()}

        last_to_draw = view.pool_size % view.seated.sum(1)
        flags.append(last_to_draw[:, None] == np.arange(SEATS))
        vectors = [_LOGARITHM[np.column_stack(flags)], _totals([*heaps.values()])]
        vectors += [_THERMOMETER[size] for size in (view.pool_size, *view.rack_size.T)]
        vectors.append(np.tile(self._rules, (len(masks), 1)))
        if self._with_facts:
            facts = self._tactics.analyst.facts(observations, masks)
            aftermath: Any = facts["tiles"]["aftermath"]
            planes |= {name: facts["tiles"][name] for name in _TILE_FACTS}
            planes |= {name: aftermath[name] for name in aftermath.dtype.names}
            self._look_further(observations, masks, facts)
            vectors.append(facts[:, None].view(np.int8)[:, facts.dtype["tiles"].itemsize :])
            if self._tactics.rules.discards:
                more = self._hands(observations)
                planes, vectors = planes | more[0], vectors + more[1]
        return planes, vectors

    def _hands(self, observations: Observations) -> tuple[Planes, list[Bytes]]:
        """How each take and each discard would change the weight of the rack's winning hands."""
        view = self._tactics.layout.view(observations)
        weight, more, fewer = map(_log, self._tactics.analyst.winning_hands(observations))
        gains, unseen, best = more - weight, view.counts("unseen"), fewer.max(1, keepdims=True)
        costs = (best - fewer) * (view.counts("rack") > 0)
        planes = {"gain": gains / 2, "outs' gain": gains * unseen / 2, "cost": costs / 2}
        planes["cheap"] = 2 * np.exp(-2 * costs) * (view.counts("rack") > 0)
        offer = (gains * view.counts("discard")).sum(1, keepdims=True)
        chances = unseen / unseen.sum(1, keepdims=True).clip(1)
        draw = (gains * chances).sum(1, keepdims=True)
        totals = np.hstack([offer / 2, 2 * draw, offer - draw, weight - best])
        vectors = [_in_parts(totals), _distance(weight)]
        return {name: _in_parts(plane) for name, plane in planes.items()}, vectors

    def _look_further(self, observations: Observations, masks: Masks, facts: Any) -> None:
        """Near the end of a duel, the facts try single tiles. This tries plays of up to three."""
        clock, tiles = facts["totals"]["clock"], facts["tiles"]
        is_ending = (clock["endgame"] > 0) & (clock["rivals_are"][:, 0] > 0)
        rows = np.flatnonzero(is_ending & (masks[:, rk.Action.END_TURN] == 0))
        if rows.size and not self._tactics.rules.discards:
            sizes, safe = self._tactics.analyst.small_plays(observations[rows], masks[rows])
            found = {"safe": safe, "unsafe": (sizes > 0) & ~safe}
            for name, plane in (found | {"needs_one": sizes == 2, "needs_two": sizes == 3}).items():
                tiles[name][rows] = plane * ONE

    def _hidden(self, states: Bytes, masks: Masks) -> tuple[Planes, list[Bytes]]:
        """The rivals' racks, and what each could not meld if the mover's picks were laid.

        So a pick is credited at once with what it gives away, before a draw drowns that in luck.
        """
        tactics, view = self._tactics, self._tactics.layout.view(states)
        racks = view.counts("racks")[:, 1:]
        planes = _by_seat("rack", racks * ONE)
        vectors = [_totals([*racks.swapaxes(0, 1)])]
        if not self._with_facts:
            return planes, vectors

        after = states[:, : tactics.layout.size].copy()
        tactics.counts(after, "picks")[~can_stop(masks)] = 0
        games, rivals = np.nonzero(view.seated[:, 1:])
        theirs = tactics.laying(after)[games]
        tactics.counts(theirs, "rack")[...] = racks[games, rivals]
        loose, goes_out = np.zeros_like(racks), np.zeros(racks.shape[:2], np.int8)
        loose[games, rivals], goes_out[games, rivals] = tactics.analyst.loose_tiles(theirs)
        vectors += [_totals([*loose.swapaxes(0, 1)]), goes_out * ONE]
        vectors += [_THERMOMETER[size, :8] for size in loose.sum(2).T]
        planes |= _by_seat("loose", loose * ONE)
        if not tactics.rules.discards:
            return planes, vectors

        # Each seat's winning hands, from the tiles that are really in the pool.
        known = view.counts("taken")[:, 1:].sum(1)
        in_pool = view.counts("unseen") - racks.sum(1) + known
        tactics.counts(theirs, "must_take")[...] = 1
        weights, gains = np.zeros((len(racks), SEATS, 1)), np.zeros((len(racks), SEATS, KINDS))
        for seen, places in (after, np.s_[:, 0]), (theirs, (games, rivals + 1)):
            weight, more, _ = map(_log, tactics.analyst.winning_hands(seen, in_pool[places[0]]))
            weights[places], gains[places] = weight, more - weight
        planes |= _by_seat("gain", _in_parts(gains[:, :2] / 2))
        return planes, [*vectors, *map(_distance, weights.swapaxes(0, 1))]


def _described(rules: rk.Rules) -> Bytes:
    """What an observation does not show of the rules."""
    flags = [rules.locked_jokers, rules.play_on_empty_pool, rules.play_after_opening]
    sizes = np.minimum([rules.opening_points, rules.limit_in_force or _MARKS[-1]], _MARKS[-1])
    return np.append(np.array(flags) * ONE, _THERMOMETER[sizes])


def _log(weights: Floats) -> Floats:
    return np.log(weights + _LEAST_WEIGHT)


def _in_parts(amounts: Floats) -> Bytes:
    return np.asarray(np.rint(amounts * ONE).clip(-127, 127), np.int8)


def _distance(log_weight: Floats) -> Bytes:
    """A soft thermometer, since differences of a tenth matter."""
    return _in_parts((np.arange(-12, 4) - log_weight).clip(0, 1))


def _by_seat(name: str, counts: Bytes) -> Planes:
    return {f"{name} {seat}": counts[:, seat] for seat in range(counts.shape[1])}


def _totals(heaps: list[Bytes]) -> Bytes:
    sums: NDArray[np.float32] = (
        np.stack(heaps, 1).reshape(-1, KINDS).astype(np.float32) @ _SIZE_AND_VALUE
    )
    return np.rint(sums).astype(np.int8).reshape(-1, 2 * len(heaps))


def _names(planes: Planes) -> list[str]:
    return [*planes, *[""] * (-len(planes) % 8)]  # so that eight bytes can be moved as one


def _row(planes: Planes, vectors: list[Bytes], *last: Bytes) -> Bytes:
    count, width = len(vectors[0]), len(_names(planes))
    tiles = np.zeros((count, KINDS, width), np.int8)
    np.stack([*planes.values()], 2, out=tiles[:, :, : len(planes)])
    ordered = tiles[:, [*GRID_ORDER, JOKER]].reshape(count, KINDS * width)
    filling = np.zeros((count, -sum(vector.shape[1] for vector in vectors) % 8), np.int8)
    return np.concatenate([ordered, *vectors, filling, *last], 1)

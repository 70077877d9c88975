"""The named fields of the flat observation and state."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rummikub_env.kernel.jit import Array
from rummikub_env.kernel.observe import HIDDEN, MOST, OBSERVATION
from rummikub_env.kernel.tiles import JOKER, LANE
from rummikub_env.rulebook.rules import MAX_PLAYERS, Rules
from rummikub_env.rulebook.tiles import COLOURS, KINDS, MAX_TILES
from rummikub_env.support.checks import as_bytes, require_known

_Fields = dict[str, tuple[slice, tuple[int, ...]]]

#: The most that a field can hold, where that is not the two copies of a tile.
_HIGHS = {
    **dict.fromkeys(("seated", "opened", "just_opened", "must_take", "trump", "discard"), 1),
    **dict.fromkeys(("rack_size", "drawn", "last_laid", "last_drawn", "pool_size"), MAX_TILES),
    **dict.fromkeys(("passes", "mover", "player"), MAX_PLAYERS),
    "turns_left": MOST,
    "pool": KINDS,
}


def _fields(dtype: np.dtype[Any], start: int) -> _Fields:
    return {
        name: (slice(start + field[1], start + field[1] + field[0].itemsize), field[0].shape)
        for name, field in (dtype.fields or {}).items()
    }


class View:
    """The fields of observations, as attributes that share their memory and leading axes.

    A field of tiles, such as `rack`, is 4 colours by 13 numbers, with `rack_jokers` beside it.
    """

    def __init__(self, array: Array, fields: _Fields) -> None:
        self._array, self._fields = array, fields

    def counts(self, name: str) -> Array:
        """A field as it is stored: for tiles, 53 counts in the order of the actions."""
        if name not in self._fields:
            require_known("field", [name], self._fields)
        span, shape = self._fields[name]
        return self._array[..., span].reshape(self._array.shape[:-1] + shape)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        stem = name.removesuffix("_jokers")
        try:
            stored = self.counts(stem)
        except ValueError as error:
            raise AttributeError(str(error)) from None
        if stem != name and self._fields[stem][1][-1:] != (KINDS,):
            raise AttributeError(f"{stem} has no jokers of its own")
        if stem != name:
            return stored[..., JOKER]
        if self._fields[stem][1][-1:] in ((KINDS,), (JOKER,)):
            return stored[..., :JOKER].reshape((*stored.shape[:-1], COLOURS, LANE))
        return stored

    def __dir__(self) -> list[str]:
        tiles = [name for name, (_, shape) in self._fields.items() if shape[-1:] == (KINDS,)]
        return ["counts", *self._fields, *(f"{name}_jokers" for name in tiles)]


class Layout:
    """Where each field lies in an observation or a state. It is the same for 2 to 4 players.

    Attributes:
        size, state_size: The lengths of an observation and of a state.
        high, state_high: The most that each entry can be; the least is 0.
        slices: Each field's place in an observation.
    """

    def __init__(self, rules: Rules | str = "sabra") -> None:
        fields = _fields(OBSERVATION, 0)
        with_discards = Rules.of(rules).discards
        self.size: int = OBSERVATION.itemsize if with_discards else fields["must_take"][0].start
        self.state_size = self.size + HIDDEN.itemsize
        self._fields = {name: field for name, field in fields.items() if field[0].start < self.size}
        self._state_fields = self._fields | _fields(HIDDEN, self.size)
        self.slices = {name: span for name, (span, _) in self._fields.items()}
        self.state_high = np.empty(self.state_size, np.int8)
        for name, (span, _) in self._state_fields.items():
            self.state_high[span] = _HIGHS.get(name, 2)
        self.high = self.state_high[: self.size]

    def view(self, array: Array) -> View:
        """Name the fields of an observation, a state, or a batch of either."""
        array = np.asarray(array)
        if array.shape[-1:] == (self.size,):
            return View(array, self._fields)
        if array.shape[-1:] == (self.state_size,):
            return View(array, self._state_fields)
        raise ValueError(
            f"these rules have observations of {self.size} entries and states of "
            f"{self.state_size}, not shape {array.shape}"
        )


#: The only two layouts, by `Rules.discards`.
LAYOUTS = {False: Layout("sabra"), True: Layout("american")}


def checked_observations(observations: Array, layout: Layout) -> Array:
    """Observations as the kernel reads them, or a ValueError that says what is wrong."""
    array = np.asarray(observations)
    if array.ndim != 2 or array.shape[1] != layout.size:
        raise ValueError(f"expected observations of shape (n, {layout.size}), not {array.shape}")
    return np.require(as_bytes("observations", array), requirements=["C", "W"])


def checked_held(held: ArrayLike | None, observations: Array, layout: Layout) -> Array:
    """Unseen tiles for the racks of all three rivals, or a ValueError if they cannot be there."""
    whole = np.zeros((len(observations), MAX_PLAYERS - 1, KINDS), np.int8)
    if held is None:
        return whole
    given, view = np.asarray(held), layout.view(observations)
    if given.ndim != 3 or given.shape[::2] != whole.shape[::2] or given.shape[1] >= MAX_PLAYERS:
        raise ValueError(
            f"expected held of shape ({len(whole)}, rivals, {KINDS}), not {given.shape}"
        )
    whole[:, : given.shape[1]] = as_bytes("held", given, most=2)
    known = view.counts("taken")[:, 1:].sum(axis=2) if "taken" in layout.slices else 0
    for is_wrong, what in (
        (whole.min(axis=1) < 0, "a count below zero"),
        (whole.sum(axis=1) > view.counts("unseen"), "more of a tile than is unseen"),
        (whole.sum(axis=2) + known > view.rack_size[:, 1:], "more tiles than a rival's rack"),
    ):
        if is_wrong.any():
            raise ValueError(f"held has {what}, in row {is_wrong.any(axis=1).argmax()}")
    return whole

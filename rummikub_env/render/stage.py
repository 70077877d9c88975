"""The memory that links one picture of a game to the next."""

from collections.abc import Sequence

from rummikub_env.render.drawing import Drawing, draw
from rummikub_env.render.places import place
from rummikub_env.render.scene import Scene, compose
from rummikub_env.rulebook.plain_position import PlainPosition


class Stage:
    """Turns a game's positions into scenes, remembering the last one and where its melds lay."""

    def __init__(self, seat: int | None, names: Sequence[str]) -> None:
        self._seat = seat
        self._names = tuple(names)
        self._shown: PlainPosition | None = None
        self._previous: PlainPosition | None = None
        self.places: tuple[int, ...] = ()

    def scene(self, position: PlainPosition, status: str = "") -> Scene:
        shown = self._shown if self._shown and self._shown.rules == position.rules else None
        # Picks move nothing, so the last turn's marks stay while the next is being chosen.
        moved = shown is None or _placement(shown) != _placement(position)
        previous = shown if moved else self._previous
        scene = compose(position, self._seat, previous, self._names, status)
        if moved:
            self.places = place(scene.melds, self.places if shown else None)
        self._shown, self._previous = position, previous
        return scene

    def drawing(self, position: PlainPosition, status: str = "") -> Drawing:
        return draw(self.scene(position, status), self.places)


def _placement(position: PlainPosition) -> object:
    return position.turns, position.table, [sorted(rack) for rack in position.racks]

"""The public `Position`. It adds display to `PlainPosition`, whose layer cannot import render."""

from dataclasses import dataclass

from rummikub_env.render.viewer import html, text
from rummikub_env.rulebook.plain_position import PlainPosition


@dataclass(frozen=True)
class Position(PlainPosition):
    """A moment of a game with nothing hidden. It shows itself in a terminal and in a notebook.

    `PlainPosition` explains the fields.
    """

    def __str__(self) -> str:
        return text(self)

    def _repr_html_(self) -> str:
        return html(self)

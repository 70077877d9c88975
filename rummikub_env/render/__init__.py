"""Pictures of a position: text, SVG and pixels. Knows the rule book, and nothing of the kernel."""

from rummikub_env.render.viewer import Viewer, html, pixels, svg, text
from rummikub_env.rulebook.position import Position

__all__ = ["Viewer", "html", "pixels", "svg", "text"]

# The rule book lies below this package and cannot import it, so positions learn here to show
# themselves in a terminal and in Jupyter.
Position.__str__ = text  # type: ignore[method-assign, assignment]
Position._repr_html_ = html  # type: ignore[attr-defined]

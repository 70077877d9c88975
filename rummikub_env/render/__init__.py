"""Pictures of a position: text, SVG and pixels. Knows the rule book, and nothing of the kernel."""

from rummikub_env.render.viewer import Viewer, html, pixels, svg, text

__all__ = ["Viewer", "html", "pixels", "svg", "text"]

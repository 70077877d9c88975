"""Pictures of a position: text, SVG and pixels. Knows the rule book, and nothing of the kernel."""

from rummikub_env.render.browser import asset
from rummikub_env.render.viewer import Viewer, html, pixels, svg, text

__all__ = ["Viewer", "asset", "html", "pixels", "svg", "text"]

"""Pictures of a position: text, SVG and pixels. It does not depend on the kernel."""

from rummikub_env.render.browser import asset
from rummikub_env.render.viewer import Viewer, html, pixels, svg, text

__all__ = ["Viewer", "asset", "html", "pixels", "svg", "text"]

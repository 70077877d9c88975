"""Pictures of a position: text, SVG and pixels. It does not depend on the kernel."""

from rummikub_env.render.browser import asset
from rummikub_env.render.scene import seat_labels
from rummikub_env.render.terminal import changed_melds
from rummikub_env.render.viewer import Viewer, html, pixels, svg, text

__all__ = ["Viewer", "asset", "changed_melds", "html", "pixels", "seat_labels", "svg", "text"]

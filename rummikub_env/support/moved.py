"""Keeps the paths that released programs import from, and that their pickles name."""

import importlib
import sys
from collections.abc import Mapping


def keep_old_paths(package: str, moved: Mapping[str, str]) -> None:
    """Make `package.old` import, for each module that has moved from `old` to a new full name."""
    for old, new in moved.items():
        parent, _, name = f"{package}.{old}".rpartition(".")
        module = sys.modules[f"{parent}.{name}"] = importlib.import_module(new)
        setattr(sys.modules[parent], name, module)

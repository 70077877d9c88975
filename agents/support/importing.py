"""Finding a user's own class by name."""

import importlib
import sys
from pathlib import Path
from typing import Any


def import_class(module_name: str, class_name: str) -> Any:
    """Import a user's class, from a module or from a file whose name ends in .py."""
    file = Path(module_name).expanduser().resolve() if module_name.endswith(".py") else None
    if file and not file.is_file():
        raise ValueError(f"there is no file {module_name}")
    # An installed command, unlike `python script.py`, does not look beside the user's files.
    folder = str(file.parent if file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(file.stem if file else module_name)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot import {module_name}: {type(error).__name__}: {error}") from error
    if file and Path(getattr(module, "__file__", None) or "").resolve() != file:
        raise ValueError(f"another module is already called {file.stem}; rename {module_name}")
    if not hasattr(module, class_name):
        raise ValueError(f"{module_name} has no class {class_name}")
    return getattr(module, class_name)

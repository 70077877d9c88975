"""Finding a user's own class by its name, which is `module:Class` or `file.py:Class`."""

import importlib
import re
import sys
from pathlib import Path
from typing import Any

_named: dict[str, type] = {}  # so that a class in the running script does not run it again
_copies: list[Path] = []
SOURCES: dict[str, bytes] = {}
"""The files of users' classes, by path, as they were when they were imported."""


def import_class(name: str) -> Any:
    if name in _named:
        return _named[name]
    module_name, _, class_name = name.rpartition(":")
    file = Path(module_name).expanduser().resolve() if module_name.endswith(".py") else None
    if file:
        places = [file, *(folder / file.name for folder in _copies)]
        if not (file := next(filter(Path.is_file, places), None)):
            raise ValueError(f"there is no file {module_name}")
    # An installed command, unlike `python script.py`, does not look beside the user's files.
    for folder in file.parent if file else Path.cwd(), *_copies:
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(file.stem if file else module_name)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot import {module_name}: {type(error).__name__}: {error}") from error
    loaded = Path(module.__dict__.get("__file__") or "")
    source = _source(str(loaded)) if loaded.is_file() else None
    if file and loaded.resolve() != file and source != file.read_bytes():  # a copy will do
        raise ValueError(f"another module is already called {file.stem}; rename {module_name}")
    if not hasattr(module, class_name):
        raise ValueError(f"{module_name} has no class {class_name}")
    return getattr(module, class_name)


def name_class(cls: type) -> str:
    """A name under which `import_class` finds this class, in this process and in later ones."""
    script = getattr(sys.modules["__main__"], "__file__", None)
    module = Path(script).stem if script and cls.__module__ == "__main__" else cls.__module__
    _named[name := f"{module}:{cls.__name__}"] = cls
    return name


def portable_name(name: str) -> str:
    """A class's name without its folder or package: `nets.py:Deep`. Other names are unchanged."""
    module_name, colon, class_name = name.rpartition(":")
    stem = re.split(r"[./\\]", module_name.removesuffix(".py"))[-1]
    return f"{stem}.py:{class_name}" if colon else name


def fall_back_on(folder: Path) -> None:
    """Import a file from this folder of copies if the original is gone."""
    _copies.insert(0, folder.resolve())


def sources_of(*names: str) -> dict[str, bytes]:
    """The code of the users' classes among these names, by file name. A notebook's has none."""
    sources = {}
    for name in filter(lambda name: ":" in name, names):
        file = getattr(sys.modules.get(import_class(name).__module__), "__file__", None)
        if file:
            sources[portable_name(name).partition(":")[0]] = _source(file)
    return sources


def _source(file: str) -> bytes:
    return SOURCES.get(file) or SOURCES.setdefault(file, Path(file).read_bytes())

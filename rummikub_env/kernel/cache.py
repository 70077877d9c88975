# mypy: allow-untyped-calls
"""The entry points' machine code, kept on disk. A fault here costs time, and nothing else.

Numba's own cache watches only an entry's file, loads whatever it finds, and has an index that two
writers can mix up. Here each entry and signature is one file, written whole, with a checksum.
"""

import hashlib
import os
import pickle
import re
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, registry, serialize

from ..rulebook import melds, rules, tiles
from ..support import seeds
from ..support.files import write_whole
from .pipeline import PIPELINE

#: Kernels may import whole numbers from these modules, and nothing else from outside.
_OUTSIDE = (melds, rules, seeds, tiles)
_SWITCHES = ("BOUNDSCHECK", "OPT", "DEBUGINFO_DEFAULT")

_PREFIX, _DIGITS, _SUFFIX = "rummikub-kernel-", 16, ".compiled"
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_UNUSED_SECONDS = 30 * 24 * 60 * 60


class EntryCache(caching.NullCache):
    """What a dispatcher asks for an entry's code before it compiles, and gives it to afterwards."""

    def __init__(self, function: Any) -> None:
        self._name = f"{function.__module__.rpartition('.')[-1]}.{function.__name__}"
        self._folder = folder()  # now, while the sources on disk are those that were imported

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if content := _read(self._file(sig)):
            target_context.refresh()
            return compiler.CompileResult._rebuild(target_context, *pickle.loads(content))
        _say_once("compiling the game kernel (later starts are quick)...")
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        _prune(self._folder)
        try:
            _write(self._file(sig), serialize.dumps(cres._reduce()))
        except OSError as error:
            _say_once(
                f"cannot keep the kernel in {self._folder.parent} ({error.strerror}), so the next "
                "start compiles it again; set NUMBA_CACHE_DIR to another folder"
            )

    def _file(self, argument_types: Any) -> Path:
        signature = _digest(" ".join(map(str, argument_types)).encode())
        return self._folder / f"{self._name}-{signature}{_SUFFIX}"


@cache
def folder() -> Path:
    """Named after all that is compiled in, what compiles it, and the CPU that it is for."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    constants = [item for one in _OUTSIDE for item in vars(one).items() if type(item[1]) is int]
    switches = [PIPELINE, *(getattr(numba.config, name) for name in _SWITCHES)]
    versions = (sys.version, numba.__version__, np.__version__)
    cpu = registry.cpu_target.target_context.codegen().magic_tuple()
    key = _digest(sources + repr((constants, switches, versions, cpu)).encode())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("rummikub_env")
    return Path(root, _PREFIX + key).absolute()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGITS]


def _checksum(file: Path, content: bytes) -> bytes:
    """It covers the names too, since sound code in the wrong place would crash as well."""
    return hashlib.sha256(f"{file.parent.name}/{file.name}".encode() + content).digest()


def _read(file: Path) -> bytes | None:
    """What `_write` stored, if every byte of it is still there."""
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    with suppress(OSError):  # a folder that cannot be written still serves
        os.utime(file.parent)  # its time is that of its last use
    checksum, content = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
    return content if checksum == _checksum(file, content) else None


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, _checksum(file, content) + content)


def _prune(current: Path) -> None:
    """Delete the other kernels that nobody has used for weeks."""
    with suppress(OSError):
        for other in current.parent.iterdir():
            with suppress(OSError):  # it may be another user's, or going already
                if other != current and _is_abandoned(other):
                    _delete(other)


def _is_abandoned(path: Path) -> bool:
    is_ours = re.fullmatch(f"{_PREFIX}[0-9a-f]{{{_DIGITS}}}", path.name) and not path.is_symlink()
    return bool(is_ours) and time.time() - path.stat().st_mtime > _UNUSED_SECONDS


def _delete(path: Path) -> None:
    """Our files, half-written ones too, and then the folder unless it holds something else."""
    for file in path.glob(f"*{_SUFFIX}*"):
        file.unlink()
    path.rmdir()


@cache
def _say_once(message: str) -> None:
    with suppress(OSError):  # a log may lie on the same full disk
        print(f"rummikub_env: {message}", file=sys.stderr)

# mypy: allow-untyped-calls
"""The entry points' machine code, kept on disk. A broken cache only costs time.

Numba's own cache watches only an entry's file, loads whatever it finds, and has an index that two
writers can mix up. Here the whole kernel is one file, written whole, with a checksum.
"""

import hashlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import numba
import numpy as np
import platformdirs
from numba.core import registry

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
#: How long to wait for another process to compile, which may have been suspended.
_TIMEOUT_SECONDS, _POLL_SECONDS = 300, 0.1


def fetch(compile_all: Callable[[], bytes]) -> bytes:
    """The stored code, or else what `compile_all` gives, which is then stored."""
    file = folder() / f"entries{_SUFFIX}"
    if content := _read(file):
        return content
    with _locked(file.parent):
        if content := _read(file):
            return content
        _notify("compiling the game kernel (later starts are quick)...")
        content = compile_all()
        try:
            _prune(file.parent.parent)
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, _checksum(file, content) + content)
        except OSError as error:
            _notify(
                f"cannot keep the kernel in {file.parent.parent} ({error.strerror}), so the next "
                "start compiles it again; set NUMBA_CACHE_DIR to another folder"
            )
    return content


@cache
def folder() -> Path:
    """Named after all that is compiled in, what compiles it, and the CPU that it is for."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    constants = [item for one in _OUTSIDE for item in vars(one).items() if type(item[1]) is int]
    switches = [PIPELINE, *(getattr(numba.config, name) for name in _SWITCHES)]
    versions = (sys.version, numba.__version__, np.__version__)
    cpu = registry.cpu_target.target_context.codegen().magic_tuple()
    key = hashlib.sha256(sources + repr((constants, switches, versions, cpu)).encode())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("rummikub_env")
    return Path(root, _PREFIX + key.hexdigest()[:_DIGITS]).absolute()


def _checksum(file: Path, content: bytes) -> bytes:
    """It covers the names too, since intact code in the wrong folder would crash as well."""
    return hashlib.sha256(f"{file.parent.name}/{file.name}".encode() + content).digest()


def _read(file: Path) -> bytes | None:
    """The stored code, or None if it is missing or damaged."""
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    with suppress(OSError):  # a folder that cannot be written still serves
        os.utime(file.parent)  # marks it as in use, for `_prune`
    checksum, content = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
    return content if checksum == _checksum(file, content) else None


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Lock a folder, where that can be done. The system unlocks it if the process dies."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):
            import fcntl

            path.mkdir(parents=True, exist_ok=True)
            handle = os.open(path, os.O_RDONLY)
            stack.callback(os.close, handle)
            deadline = time.monotonic() + _TIMEOUT_SECONDS
            while time.monotonic() < deadline:
                with suppress(BlockingIOError):
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                time.sleep(_POLL_SECONDS)
        yield


def _prune(root: Path) -> None:
    """Delete the kernels that nobody has used for weeks, half-written ones too."""
    for kernel in root.glob(_PREFIX + "[0-9a-f]" * _DIGITS):
        with suppress(OSError):  # it may be another user's, or hold other files
            if not kernel.is_symlink() and time.time() - kernel.stat().st_mtime > _UNUSED_SECONDS:
                for file in kernel.glob(f"*{_SUFFIX}*"):
                    file.unlink()
                kernel.rmdir()


def _notify(message: str) -> None:
    with suppress(OSError):  # a log may lie on the same full disk
        print(f"rummikub_env: {message}", file=sys.stderr)

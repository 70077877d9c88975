"""Reading a file of bounded size, and writing one whole or not at all."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

PARTIAL = ".partial"  # ends the name of a file that is still being written


def read_at_most(path: str | os.PathLike[str], limit: int, what: str) -> bytes:
    with open(path, "rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise ValueError(f"{path} is too large: over the limit of {size} for {what}")
    return content


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace `path`, so that a crash or a full disk leaves what was there before."""
    data, target = content.encode() if isinstance(content, str) else content, Path(path)
    if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
        target.write_bytes(data)
        return
    target = target.resolve()  # a link stays a link
    partial = target.with_name(f".{target.name}.{os.getpid()}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            partial.unlink()

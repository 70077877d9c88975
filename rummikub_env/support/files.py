"""Reading a file of bounded size, and writing one whole or not at all."""

import os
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
    target = Path(path)
    partial = target.with_name(f".{target.name}.{os.getpid()}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(target)) from None

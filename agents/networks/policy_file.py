"""The stored format: one dict of tensors and plain values, written whole or not at all.

A policy file holds `format`, `version`, `rules`, `network`, `network_options` and `weights`, and
`task`, which may be None or absent.
A checkpoint is a policy file with one more key, `training`: all that a resumed run needs.
"""

import io
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

FORMAT = "rummikub-ppo"
VERSION = 1
POLICY_FILE = "policy.pt"  # in a run's folder
_POLICY_TYPES = {"rules": dict, "network": str, "network_options": dict, "weights": dict}


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path`, so that a crash or a full disk leaves what was there before."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


def write_checkpoint(path: Path, contents: Mapping[str, Any]) -> None:
    buffer = io.BytesIO()  # torch.save to a full disk would hide the cause
    torch.save({"format": FORMAT, "version": VERSION, **contents}, buffer)
    write_atomically(path, buffer.getvalue())


def read_checkpoint(path: Path) -> dict[str, Any]:
    """Open a checkpoint or a policy file. Nothing in it is run."""
    with path.open("rb") as file:
        try:
            if zipfile.ZipFile(file).testzip() is not None:  # torch.load skips the checksums
                raise zipfile.BadZipFile
            file.seek(0)
            contents = torch.load(file, map_location="cpu", weights_only=True)
        except Exception as error:  # damage can surface as almost any type
            raise ValueError(f"{path} is cut off, damaged or not a checkpoint") from error
    if not isinstance(contents, dict) or contents.get("format") != FORMAT:
        raise ValueError(f"{path} is not a Rummikub checkpoint")
    if contents.get("version") != VERSION:
        raise ValueError(
            f"{path} has format version {contents.get('version')!r:.20}, and this release reads "
            f"version {VERSION}: upgrade rummikub-env"
        )
    for key, kind in _POLICY_TYPES.items():
        if not isinstance(contents.get(key), kind):
            raise ValueError(f"{path} is damaged: it has no {key}")
    return contents

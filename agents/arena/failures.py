"""Saving the game in which an agent failed."""

import tempfile
from pathlib import Path

import rummikub_env as rk


def save_failure(error: rk.AgentError) -> str:
    """Save it to a temporary file, and return a clause for the error message that says where."""
    if error.record is None:
        return ""
    path = Path(tempfile.mkdtemp(prefix="rummikub-")) / "failure.json"
    error.record.save(path)
    return f"; deal {error.record.seed}, up to that point, is saved in {path}"

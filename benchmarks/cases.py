"""The positions on which solvers are timed."""

import json
from pathlib import Path
from typing import Any

PLAYED = Path(__file__).parents[1] / "tests" / "cases" / "played.jsonl"


def opened_positions(rules: str, limit: int | None = None) -> list[dict[str, Any]]:
    """Positions from played games, each with its `table`, `rack` and `most_tiles`."""
    cases = map(json.loads, PLAYED.read_text(encoding="utf-8").splitlines())
    return [case for case in cases if case["rules"] == rules and case["opened"]][:limit]

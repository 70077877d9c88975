"""Rows of results as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any


def to_csv(rows: Sequence[Mapping[Any, Any]]) -> str:
    """The last row names the columns, and earlier ones may lack some."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[-1]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):  # a spreadsheet would run a name that begins like a formula
        return f"'{value}" if value.lstrip().startswith(tuple("=+-@")) else value
    return value if value == value else None  # NaN is a blank

"""Rows of results as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from rummikub_env.support.checks import printable


def to_csv(rows: Sequence[Mapping[Any, Any]]) -> str:
    """The last row's keys are the columns. Earlier rows may lack some of them."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[-1]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):  # a spreadsheet would run a name that begins like a formula
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) else text
    return value if value == value else None  # NaN is a blank

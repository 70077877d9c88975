"""The arguments in a name such as `mine:Mine(path='x.pt', k=3)`. They are parsed, never run."""

import ast
import re
from typing import Any

MAX_LENGTH = 1000
_TEXT_OR_BRACKET = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[()]""")

Arguments = tuple[list[Any], dict[str, Any], str]
"""The positional ones, the named ones, and the text between the brackets, normalised."""


def parse_arguments(written: str) -> Arguments:
    """Parse an argument list of Python literals, with its brackets."""
    if len(written) > MAX_LENGTH:
        raise ValueError(f"the arguments are over {MAX_LENGTH:,} characters; pass a file's path")
    try:
        call = ast.parse(f"_{written}", mode="eval").body
        text = ast.unparse(call)[2:-1]
    except SyntaxError as error:
        raise ValueError(f"cannot read the arguments {written:.80}: {error.msg}") from None
    except (RecursionError, MemoryError):  # the parser raises either on deep nesting
        raise ValueError("the arguments are nested too deep") from None
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
        raise ValueError(f"nothing may follow the arguments' closing bracket in {written:.80}")
    named = {}
    for keyword in call.keywords:
        if keyword.arg is None:
            raise ValueError("write each argument as name=value, without **")
        if keyword.arg in named:
            raise ValueError(f"the argument {keyword.arg} is given twice")
        named[keyword.arg] = _literal(keyword.value)
    return [_literal(node) for node in call.args], named, text


def end_of_arguments(text: str, start: int) -> int | None:
    """The index after the bracket that closes the one at `start`, within `MAX_LENGTH`."""
    depth = 0
    for found in _TEXT_OR_BRACKET.finditer(text, start, start + MAX_LENGTH):
        depth += (found[0] == "(") - (found[0] == ")")
        if depth == 0:
            return found.end()
    return None


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, OverflowError):
        raise ValueError(
            f"{ast.unparse(node):.60} is not a literal, such as 3, 'text' in quotes, True, None "
            "or [1, 2]"
        ) from None

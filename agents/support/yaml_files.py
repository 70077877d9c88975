"""Reading YAML and JSON into plain values, and refusing what PyYAML would misread."""

import re
from pathlib import Path
from typing import Any

import yaml

from agents.support.arguments import MAX_LENGTH, end_of_arguments
from rummikub_env.support.files import read_at_most

MAX_BYTES = 64 * 1024
MAX_DEPTH = 16
MAX_VALUES = 10_000  # with aliases written out
_MISREAD_NUMBER = re.compile(r"[-+]?(0[\d_]+|\d+(:\d+)+(\.\d*)?)")  # YAML: 010 is 8, 1:30 is 90
_CLASS_CALLED = re.compile(r"[^\s,\[\]{}()]+:[A-Za-z_]\w*(?=\()")
_END_OF_VALUE = re.compile(r" *[:,\]}#\r\n\0]")
_NOT_TEXT = "not a text file in UTF-8; save it with that encoding"
_TAG = "tag:yaml.org,2002:"


class AsWritten(float):
    """A number such as 200.000, which is 200 to some and 200,000 to others."""

    def __repr__(self) -> str:
        return f"{self:.3f}"


class _Loader(yaml.SafeLoader):
    """Reads 3e-4 as a number and 2024-01-31 as text, where YAML 1.1 does the opposite."""

    def scan_plain(self) -> yaml.ScalarToken:
        """Keep `mine:Mine(a=1, b=2)` in one piece, where YAML would cut it at the comma."""
        if called := _CLASS_CALLED.match(self.buffer, self.pointer):
            start = self.get_mark()
            if not (end := end_of_arguments(self.buffer, called.end())):
                raise _error(f"{called[0]:.60}( is not closed in {MAX_LENGTH:,} characters", start)
            if _END_OF_VALUE.match(self.buffer, end):
                name = self.buffer[self.pointer : end]
                self.forward(len(name))
                return yaml.ScalarToken(name, True, start, self.get_mark())
        return super().scan_plain()

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            value = super().construct_object(node, deep)
        except (LookupError, ValueError):  # a value that does not suit its tag
            problem = f"{node.value!r:.60} is no {node.tag.removeprefix(_TAG)}"
            raise _error(problem, node.start_mark) from None
        is_ambiguous = type(value) is float and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", node.value)
        return AsWritten(value) if is_ambiguous else value


_Loader.add_implicit_resolver(
    f"{_TAG}float", re.compile(r"[-+]?\d[\d_]*(\.[\d_]*)?[eE][-+]?\d+$"), list("-+0123456789")
)
_Loader.add_constructor(f"{_TAG}timestamp", lambda _, node: node.value)


def read_text(path: Path, what: str) -> str:
    """A small UTF-8 file. No-break spaces, which come with text pasted from a page, are spaces."""
    try:
        return read_at_most(path, MAX_BYTES, what).decode("utf-8-sig").replace("\xa0", " ")
    except UnicodeDecodeError:
        raise ValueError(f"{path}: {_NOT_TEXT}") from None


def parse_mapping(text: str, source: object, keep_lines: bool = False) -> dict[Any, Any]:
    """`keep_lines` leaves the line breaks in a value, which YAML would fold into spaces."""
    try:
        return _parse(text.expandtabs(), keep_lines)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f", line {mark.line + 1}" if mark and isinstance(source, Path) else ""
        raise ValueError(f"{source}{place}: {error.problem}") from None
    except yaml.YAMLError:
        raise ValueError(f"{source}: {_NOT_TEXT}") from None
    except RecursionError:
        raise ValueError(f"{source}: nested more than {MAX_DEPTH} deep") from None
    except ValueError as error:  # PyYAML's own, for an escape that is no character
        raise ValueError(f"{source}: {error}") from None


def parse_setting(setting: str, long_key: bool = False) -> tuple[str, Any]:
    """Split `key=value` at its first `=`, or with `long_key` at its last, and parse the value."""
    parts = setting.rpartition("=") if long_key else setting.partition("=")
    key, equals, text = (part.strip() for part in parts)
    if not (key and equals) or (long_key and text.endswith(")")):
        raise ValueError(f"a setting is written key=value, not {setting!r:.60}")
    return key, parse_mapping(f"value: {text}", key)["value"]


def _parse(text: str, keep_lines: bool) -> dict[Any, Any]:
    loader = _Loader(text)
    root = loader.get_single_node()
    if root is None or root.value == "":
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise _error("expected keys with values, as in `key: value`", root.start_mark)
    _check(root, depth=0)
    for _, node in root.value if keep_lines else ():
        if node.tag == f"{_TAG}str" and _is_plain(node):
            node.value = text[node.start_mark.index : node.end_mark.index]
    return dict(loader.construct_document(root))


def _check(node: yaml.Node, depth: int) -> int:
    """Refuse repeated keys, misread numbers and alias bombs. Returns the number of values."""
    if depth > MAX_DEPTH:
        raise RecursionError
    if _is_plain(node) and _MISREAD_NUMBER.fullmatch(node.value):
        problem = f"write {node.value} as a plain number, with no leading zero or colon"
        raise _error(problem, node.start_mark)
    count, keys = 1, set()
    children = node.value if isinstance(node, yaml.CollectionNode) else []
    if isinstance(node, yaml.MappingNode):
        for key in (key for key, _ in children if key.tag == f"{_TAG}str"):
            if key.value in keys:
                raise _error(f"{key.value!r:.60} is given twice", key.start_mark)
            keys.add(key.value)
        children = [child for pair in children for child in pair]
    for child in children:
        if (count := count + _check(child, depth + 1)) > MAX_VALUES:
            raise _error(f"over {MAX_VALUES:,} values, with its aliases written out", None)
    return count


def _is_plain(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style


def _error(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)

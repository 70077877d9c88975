"""Reading YAML, and so JSON, as people write it, into keys and plain values."""

import itertools
import json
import re
from collections.abc import Iterator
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
                problem = f"{called[0]:.60}( is not closed within {MAX_LENGTH:,} characters"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=start)
            if _END_OF_VALUE.match(self.buffer, end):
                name = self.buffer[self.pointer : end]
                self.forward(len(name))
                return yaml.ScalarToken(name, True, start, self.get_mark())
        return super().scan_plain()

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            value = super().construct_object(node, deep)
        except (LookupError, ValueError):  # a value that does not suit its tag
            raise _fault(f"{node.value!r:.60} is no {node.tag.removeprefix(_TAG)}", node) from None
        doubtful = type(value) is float and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", node.value)
        return AsWritten(value) if doubtful else value


_Loader.add_implicit_resolver(
    f"{_TAG}float", re.compile(r"[-+]?\d[\d_]*(\.[\d_]*)?[eE][-+]?\d+$"), list("-+0123456789")
)
_Loader.add_constructor(f"{_TAG}timestamp", lambda _, node: node.value)


def read_text(path: Path, what: str) -> str:
    """A small file in any common encoding, with the blanks that YAML takes for blanks."""
    content = read_at_most(path, MAX_BYTES, what)
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")  # what older Windows editors write
    return text.replace("\xa0", " ")


def parse_mapping(text: str, source: object, keep_lines: bool = False) -> dict[Any, Any]:
    """`keep_lines` leaves the line breaks in a value, which YAML would fold into spaces."""
    try:
        return _parse(text, keep_lines)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f", line {mark.line + 1}" if mark and isinstance(source, Path) else ""
        raise ValueError(f"{source}{place}: {error.problem}") from None
    except yaml.YAMLError:
        raise ValueError(f"{source}: not a text file") from None
    except RecursionError:
        raise ValueError(f"{source}: nested more than {MAX_DEPTH} deep") from None
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def parse_setting(setting: str, long_key: bool = False) -> tuple[str, Any]:
    """The two sides of `key=value`. A `long_key` may hold = itself, and its value may not."""
    parts = setting.rpartition("=") if long_key else setting.partition("=")
    key, equals, text = (part.strip() for part in parts)
    if not (key and equals) or (long_key and text.endswith(")")):
        raise ValueError(f"a setting is written key=value, not {setting!r:.60}")
    return key, parse_mapping(f"value: {text}", key)["value"]


def _parse(written: str, keep_lines: bool) -> dict[Any, Any]:
    loader = _Loader(text := written.expandtabs())
    root = loader.get_single_node()
    if root is None or (isinstance(root, yaml.ScalarNode) and not root.value):
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise _fault("expected keys with values, in lines of the form `key: value`", root)
    for count, node in enumerate(_nodes(root, depth=0)):
        if count > MAX_VALUES:
            raise ValueError(f"more than {MAX_VALUES:,} values, with its aliases written out")
        if _is_plain(node) and _MISREAD_NUMBER.fullmatch(number := node.value):
            raise _fault(f"write {number} as a plain number, with no leading zero or colon", node)
    for _, node in root.value if keep_lines else ():
        if _is_plain(node) and node.tag == f"{_TAG}str":
            node.value = text[node.start_mark.index : node.end_mark.index]
    return dict(loader.construct_document(root))


def _nodes(node: yaml.Node, depth: int) -> Iterator[yaml.Node]:
    """The node and all below it. PyYAML would let the last of two equal keys win in silence."""
    if depth > MAX_DEPTH:
        raise RecursionError
    yield node
    children = node.value if isinstance(node, yaml.CollectionNode) else []
    if isinstance(node, yaml.MappingNode):
        keys = set()
        for key in (key for key, _ in children if key.tag == f"{_TAG}str"):
            if key.value in keys:
                raise _fault(f"{key.value!r:.60} is given twice", key)
            keys.add(key.value)
        children = itertools.chain.from_iterable(children)
    for child in children:
        yield from _nodes(child, depth + 1)


def _is_plain(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style


def _fault(problem: str, node: yaml.Node) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)

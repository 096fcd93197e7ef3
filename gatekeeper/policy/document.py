"""Strict YAML: nodes that know their position, with bounds on size, depth and aliases.

Built from the parser's events, since PyYAML's composer recurses without a limit. Plain scalars
follow YAML 1.2, so `on`, `no` and dates are text.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from gatekeeper.policy.problems import PolicyError, Position, Problem

MAX_BYTES = 2 * 1024 * 1024
MAX_DEPTH = 48
MAX_NODES = 200_000  # with every alias expanded

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_STRING_TAG = "tag:yaml.org,2002:str"
_NO_COLON = "could not find expected ':'"
_LINE_HINTS = {
    rb"^ *\t": "indent with spaces, not tabs",
    rb"[-:\[,] *\{\w+\}/": 'quote a path that starts with a brace: "{project}/src/**"',
}
_SYNTAX_HINTS = {
    _NO_COLON: "a key ends with a colon and a space; indent text that continues the line above",
    "nesting depth": f"flatten it to at most {MAX_DEPTH} levels",
    "escape": "put a regex in single quotes, where a backslash needs no escape",
    "cannot start any token": "remove ``` lines; quote text that starts with @, ` or %",
    "tab character": "indent with spaces, not tabs",
    "mapping values are not allowed": "quote text that holds `: `, and check the indentation",
    "alphabetic or numeric": "quote text that starts with * or &",
}


@dataclass(slots=True)
class Node:
    value: Any  # a scalar, a list of nodes, or a dict of nodes
    at: Position
    text: str = ""  # a scalar as it was written, so that 1.10 can stay 1.10
    keys: dict[str, Position] = field(default_factory=dict)
    size: int = 1
    depth: int = 1
    quoted: bool = False

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value


def parse(data: bytes, file: str, problems: list[Problem]) -> Node:
    """The file's one document. Duplicate keys go to `problems`; worse faults raise PolicyError."""
    if len(data) > MAX_BYTES:
        text = f"the file is over {MAX_BYTES >> 20} MB"
        raise PolicyError([Problem(Position(file), text, "split it, and join it with `extends`")])
    try:
        return _Composer(data, file, problems).document()
    except yaml.MarkedYAMLError as error:
        cause = str(error.problem)
        # A key without its colon is noticed only on a later line.
        mark = error.context_mark if _NO_COLON in cause else error.problem_mark
        at = Position(file, mark.line + 1, mark.column + 1) if mark else Position(file)
        hint = _syntax_hint(cause, data.splitlines()[: at.line])
        raise PolicyError([Problem(at, f"not valid YAML: {cause}", hint)]) from None
    except yaml.reader.ReaderError as error:
        at = Position(file, data.count(b"\n", 0, error.position) + 1)
        problem = Problem(at, f"not readable as text: {error.reason}", "save the file as UTF-8")
        raise PolicyError([problem]) from None


def _syntax_hint(cause: str, lines: list[bytes]) -> str:
    """`lines` end with the one that the parser stopped on."""
    written = [line for line in lines if line.strip() and not line.lstrip().startswith(b"#")]
    if "\xa0".encode() in b"".join(written[-2:]):
        return "here or just above is a no-break space, as pasting leaves; type a plain one"
    hints = [hint for sign, hint in _LINE_HINTS.items() if lines and re.search(sign, lines[-1])]
    hints += [hint for sign, hint in _SYNTAX_HINTS.items() if sign in cause]
    return hints[0] if hints else "check the indentation, brackets and quotes here and just above"


class _Composer:
    def __init__(self, data: bytes, file: str, problems: list[Problem]) -> None:
        self.events = yaml.parse(data, _LOADER)
        self.file, self.problems = file, problems
        self.anchors: dict[str, Node] = {}
        self.count = 0

    def document(self) -> Node:
        found = Node(None, Position(self.file))
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                node = self.node(event, 1)
                if node.value is not None and found.value is not None:
                    raise _error(node.at, "a second YAML document", "remove the `---` above it")
                found = found if node.value is None else node
        return found

    def node(self, event: Any, depth: int) -> Node:
        at = Position(self.file, event.start_mark.line + 1, event.start_mark.column + 1)
        if isinstance(event, yaml.AliasEvent):
            if (node := self.anchors.get(str(event.anchor))) is None:
                hint = "define the anchor first, or quote text that starts with *"
                raise _error(at, f"unknown alias `*{event.anchor}`", hint)
            self.spend(node.size, depth + node.depth - 1, at)
            return node
        if event.tag not in (None, _STRING_TAG):
            raise _error(at, "YAML tags are not supported", "quote text that starts with !")
        before = self.count
        self.spend(1, depth, at)
        if isinstance(event, yaml.ScalarEvent):
            is_text = event.style or event.tag
            node = Node(event.value if is_text else _scalar(event.value), at, event.value)
            node.quoted = bool(is_text)
        else:
            children = self.children(depth + 1)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = Node(children, at) if is_list else self.mapping(children, at)
            node.size = self.count - before
            node.depth = 1 + max((child.depth for child in children), default=0)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def children(self, depth: int) -> list[Node]:
        nodes = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            nodes.append(self.node(event, depth))
        return nodes

    def mapping(self, children: list[Node], at: Position) -> Node:
        node = Node({}, at)
        merged: list[Node] = []
        for key, value in zip(children[::2], children[1::2], strict=True):
            if isinstance(key.value, dict | list):
                raise _error(key.at, "a key must be text", "quote text that starts with { or [")
            if key.text == "<<" and not key.quoted:
                merged += value.value if isinstance(value.value, list) else [value]
            elif key.text in node.keys:
                hint = f"it is also on line {node.keys[key.text].line}; keep one"
                self.problems.append(Problem(key.at, f"duplicate key `{key.text}`", hint))
            else:
                node.value[key.text], node.keys[key.text] = value, key.at
        for other in merged:
            if not isinstance(other.value, dict):
                raise _error(other.at, "`<<` merges only mappings", "point it at a mapping")
            for name, value in other.value.items():
                node.value.setdefault(name, value)
                node.keys.setdefault(name, other.keys[name])
        return node

    def spend(self, nodes: int, depth: int, at: Position) -> None:
        self.count += nodes
        if depth > MAX_DEPTH:
            raise _error(at, f"nested more than {MAX_DEPTH} levels deep", "flatten it")
        if self.count > MAX_NODES:
            text = f"more than {MAX_NODES:,} values, with aliases expanded"
            raise _error(at, text, "use fewer aliases, or split the file")


def _scalar(text: str) -> object:
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if len(text) < 100 and _FLOAT.fullmatch(text) else text


def _error(at: Position, text: str, hint: str) -> PolicyError:
    return PolicyError([Problem(at, text, hint)])

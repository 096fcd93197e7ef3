"""Combinators that describe a YAML format once, for both the loader and its JSON Schema.

`read` checks a node, reports every problem, and returns plain data (None where it was bad).
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from gatekeeper.policy.document import Node
from gatekeeper.policy.problems import Position, Problem, is_near, nearest

Json = dict[str, Any]


class Reference(NamedTuple):
    """A use of a name, which can be checked only when every file has been merged."""

    kind: str
    name: str
    at: Position


@dataclass
class Report:
    problems: list[Problem] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    enclosing: list[Object] = field(default_factory=list)  # those being read, outermost first

    def error(self, at: Position, text: str, hint: str = "") -> None:
        self.problems.append(Problem(at, text, hint))


class Entry(dict[str, Any]):
    """A mapping that remembers where it and its keys were written."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self.at, self._keys = node.at, node.keys
        self.damaged = False  # something in it was bad, and was left out

    def where(self, key: str) -> Position:
        return self._keys.get(key, self.at)

    def was_written(self, key: str) -> bool:
        """True also for a key that was left out because its value is bad."""
        return key in self._keys


class Shape(ABC):
    expected = "a value"  # completes "expected …"
    may_be_empty = False  # a key of this shape with nothing after it counts as absent

    @abstractmethod
    def fits(self, node: Node) -> bool:
        """Whether the node is of the right kind, whatever is inside it."""

    @abstractmethod
    def schema(self, defs: Json) -> Json:
        """This shape as JSON Schema. Recursive shapes put their definitions in `defs`."""

    def convert(self, node: Node, report: Report) -> Any:
        return node.plain()

    def known_keys(self) -> Collection[str]:
        """The fixed keys that may stand directly under a key of this shape."""
        return ()

    def read(self, node: Node, report: Report) -> Any:
        if self.fits(node):
            return self.convert(node, report)
        report.error(node.at, f"expected {self.expected}, found {_kind(node)}", _repair(node, self))
        return None


class Anything(Shape):
    def fits(self, node: Node) -> bool:
        return True

    def schema(self, defs: Json) -> Json:
        return {}


class Text(Shape):
    """Any scalar but null, as it was written. `check` returns what is wrong with it, if any."""

    expected = "text"

    def __init__(self, check: Callable[[str], tuple[str, str] | None] | None = None) -> None:
        self.check = check

    def fits(self, node: Node) -> bool:
        return node.value is not None and not isinstance(node.value, dict | list)

    def convert(self, node: Node, report: Report) -> Any:
        if self.check and (fault := self.check(node.text)):
            report.error(node.at, *fault)
            return None
        return node.text

    def schema(self, defs: Json) -> Json:
        return {"type": ["string", "number", "boolean"]}


class Name(Text):
    """Text that must name something of `kind` that is declared elsewhere."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind, self.expected = kind, f"the name of a {kind}"

    def convert(self, node: Node, report: Report) -> Any:
        report.references.append(Reference(self.kind, node.text, node.at))
        return node.text


class Choice(Text):
    def __init__(self, values: Iterable[str], kind: str = "value") -> None:
        self.values, self.kind = tuple(values), kind
        self.expected = "one of " + ", ".join(self.values)
        super().__init__(self._unknown)

    def _unknown(self, text: str) -> tuple[str, str] | None:
        if text in self.values:
            return None
        parts = re.split(r"[,|\s]+", text)
        is_list = len(parts) > 1 and set(parts) <= set(self.values)
        hint = f"a list needs brackets: [{', '.join(parts)}]"
        return f"unknown {self.kind} `{text}`", hint if is_list else nearest(text, self.values)

    def schema(self, defs: Json) -> Json:
        return {"enum": list(self.values)}


class Boolean(Shape):
    expected = "true or false"

    def fits(self, node: Node) -> bool:
        return node.text.lower() in ("true", "yes", "on", "false", "no", "off")

    def convert(self, node: Node, report: Report) -> Any:
        return node.text.lower() in ("true", "yes", "on")

    def schema(self, defs: Json) -> Json:
        return {"type": "boolean"}


class Integer(Shape):
    def __init__(self, minimum: int = 0) -> None:
        self.minimum, self.expected = minimum, f"a whole number, {minimum} or more"

    def fits(self, node: Node) -> bool:
        is_whole = re.fullmatch(r"\+?[0-9]{1,100}", node.text)  # in quotes too
        return bool(is_whole) and int(node.text) >= self.minimum

    def convert(self, node: Node, report: Report) -> Any:
        return int(node.text)

    def schema(self, defs: Json) -> Json:
        return {"type": "integer", "minimum": self.minimum}


class ListOf(Shape):
    """A list. With `bare`, a single item may stand without brackets."""

    def __init__(self, item: Shape, *, bare: bool = True, filled: bool = False) -> None:
        self.item, self.bare, self.filled = item, bare, filled
        self.may_be_empty = not filled
        self.expected = f"{item.expected}, or a list of them" if bare else "a list"

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, list) or (self.bare and self.item.fits(node))

    def known_keys(self) -> Collection[str]:
        return self.item.known_keys()

    def convert(self, node: Node, report: Report) -> Any:
        nodes = node.value if isinstance(node.value, list) else [node]
        if self.filled and not nodes:
            report.error(node.at, "the list is empty", "give it at least one entry")
        items = (self.item.read(each, report) for each in nodes)
        return [item for item in items if item is not None]

    def schema(self, defs: Json) -> Json:
        item = self.item.schema(defs)
        array = {"type": "array", "items": item} | ({"minItems": 1} if self.filled else {})
        return {"anyOf": [array, item]} if self.bare else array


class MapOf(Shape):
    """A mapping from names of the author's choice; `key` checks those names."""

    expected = "a mapping"

    def __init__(self, value: Shape, key: Shape | None = None, *, filled: bool = False) -> None:
        self.value, self.key, self.may_be_empty = value, key, not filled

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, dict)

    def convert(self, node: Node, report: Report) -> Any:
        entry, above = Entry(node), None
        for name, child in node.value.items():
            if above and name in self.value.known_keys() and not self.value.fits(child):
                text = f"`{name}` stands beside `{above}`, not under it"
                report.error(node.keys[name], text, "indent it further")
                continue
            above = name
            if self.key:
                self.key.read(Node(name, node.keys[name], name), report)
            if child.value is None and self.value.may_be_empty:
                child = Node([] if isinstance(self.value, ListOf) else {}, node.keys[name])
            known = len(report.problems)
            value = self.value.read(child, report)
            if value is not None or len(report.problems) == known:
                entry[name] = value
        return entry

    def schema(self, defs: Json) -> Json:
        return {"type": "object", "additionalProperties": _nullable(self.value, defs)}


class Key(NamedTuple):
    shape: Shape
    description: str
    required: bool = False


class Object(Shape):
    """A mapping with known keys. `check` looks at how they go together."""

    expected = "a mapping"

    def __init__(
        self, keys: Mapping[str, Key], check: Callable[[Entry, Report], None] | None = None
    ) -> None:
        self.keys, self.check = keys, check
        self.may_be_empty = not any(key.required for key in keys.values())

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, dict)

    def convert(self, node: Node, report: Report) -> Any:
        entry, hints, known = Entry(node), [], len(report.problems)
        report.enclosing.append(self)
        for name, child in node.value.items():
            if (key := self.keys.get(name)) is None:
                hints.append(self._misplaced(name, node, report) or self.meant(name))
                report.error(node.keys[name], f"unknown key `{name}`", hints[-1])
            elif child.value is None and key.shape.may_be_empty and not key.required:
                continue
            elif (value := key.shape.read(child, report)) is not None:
                entry[name] = value
        report.enclosing.pop()
        for name, key in self.keys.items():
            misspelt = any(f"`{name}`" in hint for hint in hints)
            if key.required and name not in node.value and not misspelt:
                report.error(node.at, f"`{name}` is missing", f"add it. {key.description}")
        if self.check and len(report.problems) == known:
            self.check(entry, report)
        entry.damaged = len(report.problems) > known
        return entry

    def known_keys(self) -> Collection[str]:
        return self.keys

    def meant(self, name: str) -> str:
        """A hint for a key that is not one of these."""
        key, colon, value = name.partition(":")
        if colon and key in self.keys:
            return f"put a space after the colon of `{key}`: {key}: {value}"
        return nearest(name, self.keys)

    def _misplaced(self, name: str, node: Node, report: Report) -> str | None:
        """A hint for a key that seems to be right, and at the wrong depth."""
        if f"{name}s" in self.keys or name.removesuffix("s") in self.keys:
            return None
        earlier = [key for key in takewhile(name.__ne__, node.value) if key in self.keys]
        if earlier and name in self.keys[earlier[-1]].shape.known_keys():
            return f"it belongs under `{earlier[-1]}`: move or indent it there"
        if any(name in outer.keys for outer in report.enclosing[-2:-1]):
            return "it belongs one level further out: move it there, or indent it less"
        if earlier and node.value[earlier[-1]].value is None and not is_near(name, self.keys):
            return f"if it belongs under `{earlier[-1]}`, indent it further"
        return None

    def schema(self, defs: Json) -> Json:
        properties = {
            name: (key.shape.schema(defs) if key.required else _nullable(key.shape, defs))
            | ({"description": key.description} if key.description else {})
            for name, key in self.keys.items()
        }
        schema = {"type": "object", "properties": properties, "additionalProperties": False}
        required = [name for name, key in self.keys.items() if key.required]
        return schema | ({"required": required} if required else {})


class Either(Shape):
    """The first of `shapes` whose kind the node has."""

    def __init__(self, *shapes: Shape) -> None:
        self.shapes = shapes
        self.expected = "; or ".join(shape.expected for shape in shapes)

    def fits(self, node: Node) -> bool:
        return any(shape.fits(node) for shape in self.shapes)

    def convert(self, node: Node, report: Report) -> Any:
        return next(shape for shape in self.shapes if shape.fits(node)).convert(node, report)

    def schema(self, defs: Json) -> Json:
        return {"anyOf": [shape.schema(defs) for shape in self.shapes]}


class Recursive(Shape):
    """A shape that holds itself. `find` gives it once it exists; `name` names its definition."""

    def __init__(self, name: str, find: Callable[[], Shape], *, may_be_empty: bool = True) -> None:
        self.name, self.find, self.may_be_empty = name, find, may_be_empty
        self.expected = f"a {name}"

    def fits(self, node: Node) -> bool:
        return self.find().fits(node)

    def convert(self, node: Node, report: Report) -> Any:
        return self.find().convert(node, report)

    def schema(self, defs: Json) -> Json:
        name = self.name.replace(" ", "-")  # a `$ref` is a URI
        if name not in defs:
            defs[name] = {}
            defs[name] = self.find().schema(defs)
        return {"$ref": f"#/definitions/{name}"}


def json_schema(shape: Shape, title: str) -> Json:
    """A whole format as one JSON Schema, in draft 7, which every editor reads."""
    defs: Json = {}
    body = shape.schema(defs)
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": title}
    return head | body | ({"definitions": defs} if defs else {})


def _nullable(shape: Shape, defs: Json) -> Json:
    schema = shape.schema(defs)
    return {"anyOf": [schema, {"type": "null"}]} if shape.may_be_empty else schema


def _repair(node: Node, shape: Shape) -> str:
    """A hint for a node of the wrong kind."""
    item = shape.item if isinstance(shape, ListOf) else shape
    if node.value is None:
        is_home = node.text == "~"
        return (
            "YAML reads ~ as nothing: quote it" if is_home else "give the key a value, or remove it"
        )
    if isinstance(item, Text) and isinstance(node.value, dict | list):
        return "put text that starts with { or [ in quotes"
    if isinstance(item, MapOf | Object) and isinstance(node.value, list):
        return "write each entry as `name: …`, with no `-` before it and no [ ]"
    return f"its keys: {', '.join(item.keys)}" if isinstance(item, Object) else ""


def _kind(node: Node) -> str:
    """What a node is, without its text: `extends` can point the loader at any file."""
    match node.value:
        case None:
            return "nothing"
        case dict():
            return "a mapping"
        case list():
            return "a list"
        case str():
            return "text"
    return f"`{node.text}`"

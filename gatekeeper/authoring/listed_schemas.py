"""Turns a server's JSON Schema, of any dialect, into a short one that the loader reads.

What cannot be carried over is dropped, and only in ways that accept more: a draft never refuses
a call that the server would take.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from gatekeeper.authoring.regex_lint import runs_away
from gatekeeper.policy.document import Node
from gatekeeper.policy.problems import Position
from gatekeeper.policy.shapes import Json, Report
from gatekeeper.policy.values import Regex

_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
_MOST_DEPTH = 6
_MOST_PARTS = 400  # with references spelt out
_LONGEST_NAME = 100


def converted(schema: Any) -> Json:
    return _Converter(schema).convert(schema, 0)


def digest(schema: Any) -> str:
    """Changes with what the schema accepts, and not with its wording or order."""
    return sha256(json.dumps(converted(schema), sort_keys=True).encode()).hexdigest()[:10]


class _Converter:
    def __init__(self, root: Any) -> None:
        self.root, self.parts = root, 0

    def convert(self, schema: Any, depth: int) -> Json:
        self.parts += 1
        if not isinstance(schema, dict) or depth > _MOST_DEPTH or self.parts > _MOST_PARTS:
            return {}
        if isinstance(schema.get("$ref"), str):
            return self.convert(self._resolve(schema["$ref"]), depth + 1)
        own = dict([*_kinds(schema), *_bounds(schema), *self._object(schema, depth + 1)])
        is_list = "prefixItems" not in schema  # beside that, `items` is only about the rest
        if is_list and (items := self.convert(schema.get("items"), depth + 1)):
            own["items"] = items
        for key, name in (("allOf", "allOf"), ("oneOf", "anyOf"), ("anyOf", "anyOf")):
            if isinstance(schema.get(key), list):
                parts = [self.convert(each, depth + 1) for each in schema[key]]
                own |= {name: parts} if parts and all(parts) else {}
        nullable = schema.get("nullable") is True and own  # OpenAPI's word
        return {"anyOf": [own, {"type": "null"}]} if nullable else own

    def _object(self, schema: Json, depth: int) -> Iterator[tuple[str, Any]]:
        if isinstance(required := schema.get("required"), list) and any(map(_is_name, required)):
            yield "required", list(dict.fromkeys(filter(_is_name, required)))
        listed = schema.get("properties", {})
        if not isinstance(listed, dict):
            return
        kept = {name: self.convert(each, depth) for name, each in listed.items() if _is_name(name)}
        if len(kept) == len(listed) and "patternProperties" not in schema:
            if (others := schema.get("additionalProperties")) is False:
                yield "additionalProperties", False
            elif others := self.convert(others, depth):
                yield "additionalProperties", others
        if kept:
            yield "properties", kept

    def _resolve(self, reference: str) -> Any:
        """What a pointer into the schema leads to. Nothing is fetched."""
        start, *steps = unquote(reference).split("/")
        found = self.root if start == "#" else None
        for step in steps:
            name = step.replace("~1", "/").replace("~0", "~")
            found = found.get(name) if isinstance(found, dict) else None
        return found


def _kinds(schema: Json) -> Iterator[tuple[str, Any]]:
    kind = schema.get("type")
    if kind in _TYPES or (isinstance(kind, list) and kind and all(k in _TYPES for k in kind)):
        yield "type", kind
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    if isinstance(values, list) and 0 < len(values) <= _MOST_PARTS and all(map(_is_plain, values)):
        yield "enum", values
    if isinstance(pattern := schema.get("pattern"), str) and _is_sound(pattern):
        yield "pattern", pattern


def _bounds(schema: Json) -> Iterator[tuple[str, Any]]:
    for key in _COUNTS:
        if type(schema.get(key)) is int and _is_number(schema[key]) and schema[key] >= 0:
            yield key, schema[key]
    for key, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if _is_number(schema.get(exclusive)):
            yield exclusive, schema[exclusive]
        if _is_number(schema.get(key)):  # in draft 4 the exclusive keyword is a switch
            yield (exclusive if schema.get(exclusive) is True else key), schema[key]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and (value == 0 or 1e-15 < abs(value) < 1e15)


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and len(value) <= _LONGEST_NAME


def _is_plain(value: Any) -> bool:
    return value is None or isinstance(value, str | bool) or _is_number(value)


def _is_sound(pattern: str) -> bool:
    node = Node(pattern, Position(""), pattern)
    return Regex().read(node, Report()) is not None and not runs_away(pattern)

"""Finds the records in a result and removes those that fail a check."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

# The fields in which a record fails; none if it may be shown.
Inspect = Callable[[Any], list[str]]
_WRAPPER = "result"  # the official Python SDK wraps every return value but a mapping in this key
_SHORTEST_SECRET = 4  # characters; shorter values would match too much of the envelope


class Unreadable(Exception):
    """The result cannot be checked. The text says why and quotes nothing."""


def parse(texts: Sequence[str | None], *, unwrap: bool) -> list[Any]:
    """The JSON documents in a result's blocks."""
    blocks = [text for text in texts if text is not None]
    if len(blocks) < len(texts):
        raise Unreadable("part of it is not text")
    try:
        documents = [document for text in blocks for document in _documents(text)]
    except (ValueError, RecursionError):
        try:  # one document may be cut into several blocks
            documents = list(_documents("".join(blocks)))
        except (ValueError, RecursionError):
            raise Unreadable("it is not JSON") from None
    return [_unwrapped(document) for document in documents] if unwrap else documents


def read(texts: Sequence[str | None], *, unwrap: bool) -> tuple[list[Any], Unreadable | None]:
    """Like `parse`; but where JSON stands beside prose or an image, that part and the fault."""
    try:
        return parse(texts, unwrap=unwrap), None
    except Unreadable as fault:
        documents = []
        for text in texts:
            with suppress(Unreadable):
                documents += parse([text], unwrap=unwrap)
        return documents, fault


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated key only the last value would be checked, and the model would see them all."""
    if len(merged := dict(pairs)) < len(pairs):
        raise Unreadable("an object in it has the same key twice")
    return merged


_loads = json.JSONDecoder(object_pairs_hook=_object).decode


def _documents(text: str) -> Iterator[Any]:
    if text.strip():
        try:
            yield _loads(text)
        except json.JSONDecodeError:
            yield from [_loads(line) for line in text.split("\n") if line.strip()]


def _unwrapped(document: Any) -> Any:
    if not isinstance(document, dict) or list(document) != [_WRAPPER]:
        return document
    inner = document[_WRAPPER]
    if not isinstance(inner, str):
        return inner
    try:
        return _loads(inner)
    except (ValueError, RecursionError):
        return document


@dataclass
class Screening:
    """Filters documents, and keeps what a report needs."""

    inspect: Inspect
    kept: list[Any] = field(default_factory=list)
    removed: list[Any] = field(default_factory=list)
    fields: Counter[str] = field(default_factory=Counter)

    def filter(self, documents: list[Any], items: str | None) -> list[Any]:
        """The documents without their failing records. Raises Unreadable if `items` is missing."""
        if items is None:
            shown = (self._records(document) for document in documents)
            return [document for document in shown if document is not None]
        if not documents:
            raise Unreadable(f"it has no `{items}`")
        filtered = _Envelope(items, self._records, dict).below(documents, items)
        if hidden := set(_texts(self.removed)) - set(_texts(self.kept)):
            scrubbing = _Envelope(items, lambda records: records, partial(_scrubbed, hidden=hidden))
            filtered = scrubbing.below(filtered, items)
        return list(filtered)

    def _records(self, value: Any) -> Any:
        if isinstance(value, list):
            return [record for record in value if self._passes(record)]
        return value if value is not None and self._passes(value) else None

    def _passes(self, record: Any) -> bool:
        failures = self.inspect(record)
        (self.removed if failures else self.kept).append(record)
        self.fields.update(list(dict.fromkeys(failures)))
        return not failures


class _Envelope(NamedTuple):
    """Rebuilds a document along the path `items`."""

    items: str
    on_records: Callable[[Any], Any]
    on_rest: Callable[[dict[str, Any]], Any]  # for the fields beside the path

    def below(self, value: Any, path: str) -> Any:
        if not path:
            if not isinstance(value, list | dict | None):
                raise Unreadable(f"its `{self.items}` is not a list of records")
            return self.on_records(value)
        if isinstance(value, list):
            return [self.below(element, path) for element in value]
        head, _, tail = path.partition(".")
        if isinstance(value, dict) and path in value:
            head, tail = path, ""
        if not isinstance(value, dict) or head not in value:
            raise Unreadable(f"it has no `{self.items}`")
        rest = self.on_rest({key: each for key, each in value.items() if key != head})
        fields = rest | {head: self.below(value[head], tail)}
        return {key: fields[key] for key in value if key in fields}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif len(text := str(value)) >= _SHORTEST_SECRET and not isinstance(value, bool | None):
        yield text


def _scrubbed(value: Any, hidden: set[str]) -> Any:
    """The envelope around the records, less what repeats a removed one: a summary, a top hit."""
    if isinstance(value, dict):
        return {k: _scrubbed(each, hidden) for k, each in value.items() if k not in hidden}
    if isinstance(value, list):
        return [_scrubbed(each, hidden) for each in value]
    text = str(value)
    repeats = text in hidden or (isinstance(value, str) and any(each in text for each in hidden))
    return "[withheld]" if repeats else value

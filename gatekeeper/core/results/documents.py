"""Reads a result's texts as JSON documents, and writes documents back with their numbers intact."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gatekeeper.core.model import Contract

_WRAPPER = "result"  # the official Python SDK wraps every return value but a mapping in this key
_BLOCKS = {  # each type of content block, and the keys that can hold its content
    "text": {"text"},
    "image": {"data", "source"},
    "audio": {"data", "source"},
    "document": {"source"},
    "resource": {"resource"},
    "resource_link": {"uri"},
}


class Unreadable(Exception):
    """The result cannot be checked. The text says why and quotes nothing."""


class ReadResult(NamedTuple):
    documents: list[Any]  # with a fault: those blocks that are JSON on their own
    fault: str | None = None
    unwraps: bool = False

    def bare(self, document: Any) -> Any:
        """A document without the wrapper, even if that holds only plain text."""
        return document[_WRAPPER] if self.unwraps and _is_wrapped(document) else document


def blocks_of(value: Any) -> tuple[str | None, ...]:
    """The text of each of a list of MCP content blocks. Empty for any other value."""
    if not isinstance(value, list) or not all(map(_is_block, value)):
        return ()
    holders = (
        each["resource"] if isinstance(each.get("resource"), dict) else each for each in value
    )
    return tuple(text if isinstance(text := each.get("text"), str) else None for each in holders)


def _is_block(value: Any) -> bool:
    return isinstance(value, dict) and any(
        value.get("type") == kind and not keys.isdisjoint(value) for kind, keys in _BLOCKS.items()
    )


def fields_named(contract: Contract | None, others: Iterable[str] = ()) -> list[str]:
    """The paths that a policy looks for from the top of a result."""
    paths = list(others)
    if contract:
        paths += [
            contract.items or "",
            *(contract.failed_when.fields if contract.failed_when else ()),
        ]
        if contract.returns and contract.items is None:
            paths += contract.returns.source.get("properties", ())
    return paths


def read(texts: Sequence[str | None], named: Iterable[str]) -> ReadResult:
    """`named` are the paths that the policy looks for. If it names the wrapper, that is a field."""
    unwraps, fault = all(path.partition(".")[0] != _WRAPPER for path in named), None
    try:
        documents = _parse(texts)
    except Unreadable as cause:
        documents, fault = [], str(cause)
        for text in texts:
            with suppress(Unreadable):
                documents += _parse([text])
    return ReadResult(list(map(_unwrapped, documents)) if unwraps else documents, fault, unwraps)


def _parse(texts: Sequence[str | None]) -> list[Any]:
    blocks = [text for text in texts if text is not None]
    if len(blocks) < len(texts):
        raise Unreadable("part of it is not text")
    for pieces in (blocks, ["".join(blocks)]):  # one document may be cut into several blocks
        with suppress(ValueError, RecursionError):
            return [document for text in pieces for document in _documents(text)]
    raise Unreadable("it is not JSON")


class _Spelt(float):
    """A number that Python would write in another way, such as 1.10 or one of twenty digits."""

    text: str


def _number(text: str) -> float:
    if repr(number := float(text)) != text:
        number = _Spelt(text)
        number.text = text
    return number


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated key only the last value would be checked, and the model would see them all."""
    if len(merged := dict(pairs)) < len(pairs):
        raise Unreadable("an object in it has the same key twice")
    return merged


_loads = json.JSONDecoder(object_pairs_hook=_object, parse_float=_number).decode
_dumps = json.JSONEncoder(ensure_ascii=False).encode


def _documents(text: str) -> Iterator[Any]:
    if text.strip():
        try:
            yield _loads(text)
        except json.JSONDecodeError:
            yield from [_loads(line) for line in text.split("\n") if line.strip()]


def _is_wrapped(document: Any) -> bool:
    return isinstance(document, dict) and list(document) == [_WRAPPER]


def _unwrapped(document: Any) -> Any:
    if not _is_wrapped(document):
        return document
    if not isinstance(inner := document[_WRAPPER], str):
        return inner
    try:
        return _loads(inner)
    except (ValueError, RecursionError, Unreadable):
        return document


def write(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join([f"{_dumps(k)}: {write(v)}" for k, v in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(write, value)) + "]"
    return value.text if isinstance(value, _Spelt) else _dumps(value)

"""Reads a result's texts as data, and writes data back as JSON with its numbers intact."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gatekeeper.core.model import Contract
from gatekeeper.core.results import python_literals

_WRAPPER = "result"  # the official Python SDK wraps every return value but a mapping in this key
TEXT = "text"  # the one field of a result that is not data
NOT_DATA = "it is not JSON"
NOT_TEXT = "part of it is not text"
_WRAPS_TEXT = re.compile(r'\s*\{\s*"result"\s*:\s*(?:"|\[\s*\{\s*"(?:type|text)")')
_FENCE = re.compile(r"^[ \t]*+```+[\w-]*+[ \t\r]*+$", re.MULTILINE)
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
    blocks: Sequence[str] = ()  # their texts, out of any wrapper
    has_prose: bool = False  # beside the fences that hold the documents

    @property
    def text(self) -> str:
        return "\n".join(self.blocks)

    @property
    def is_text(self) -> bool:
        is_plain = not any(isinstance(each, dict | list) for each in self.documents)
        return is_plain or self.has_prose or self.fault is not None

    @property
    def views(self) -> list[Any]:
        """What a match on the whole result is held against."""
        return [*self.documents, {TEXT: self.text}] if self.is_text else self.documents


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
            paths += properties(contract.returns.source)
    return paths


def properties(schema: Any) -> Iterator[str]:
    """The fields that a schema names at its top."""
    if isinstance(schema, list):
        yield from (name for each in schema for name in properties(each))
    elif isinstance(schema, Mapping):
        yield from (*schema.get("properties", ()), *schema.get("required", ()))
        for keyword in ("allOf", "anyOf", "oneOf", "not", "if", "then", "else"):
            yield from properties(schema.get(keyword))


def names_text(contract: Contract, others: Iterable[str]) -> bool:
    """Whether a check on each record looks at `text`, so that plain text can be a record."""
    named = [*others, *properties(contract.returns.source if contract.returns else None)]
    return contract.items is None and TEXT in named


def read(
    texts: Sequence[str | None], named: Iterable[str], *, wants_text: bool = False
) -> ReadResult:
    """`named` are the paths that the policy looks for. If it names the wrapper, that is a field."""
    unwraps, fault = all(path.partition(".")[0] != _WRAPPER for path in named), None
    texts = [each for text in texts for each in _wrapped_texts(text)] if unwraps else texts
    texts = [text and text.removeprefix("\ufeff") for text in texts]  # it would hide a line's start
    blocks, has_prose = list(filter(None, texts)), False
    try:
        documents = _parse(texts)
    except Unreadable as cause:
        documents, fault = [], str(cause)
        for text in texts if len(texts) > 1 else ():
            with suppress(Unreadable):
                documents += _parse([text])
    if fault == NOT_DATA and len(parts := _FENCE.split("\n".join(blocks))) % 2 and parts[1:]:
        with suppress(Unreadable):
            documents, fault = _parse(parts[1::2]), None
            has_prose = any(map(str.strip, parts[::2]))
    match documents:  # a server's structured result may be one field that holds all its text
        case [dict(only)] if wants_text and len(only) == 1 and not (fault or has_prose):
            blocks = [each for each in only.values() if isinstance(each, str)] or blocks
    documents = list(map(_unwrapped, documents)) if unwraps else documents
    return ReadResult(documents, fault, blocks, has_prose)


def _wrapped_texts(text: str | None) -> Sequence[str | None]:
    """What the wrapper holds, if that is text or content blocks."""
    with suppress(ValueError, RecursionError, Unreadable):
        if text and _WRAPS_TEXT.match(text) and _is_wrapped(document := _loads(text)):
            inner = document[_WRAPPER]
            return [inner] if isinstance(inner, str) else blocks_of(inner) or [text]
    return [text]


def _parse(texts: Sequence[str | None]) -> list[Any]:
    blocks = [text for text in texts if text is not None]
    if len(blocks) < len(texts):
        raise Unreadable(NOT_TEXT)
    # One document may be cut into several blocks.
    for pieces in (blocks, ["".join(blocks)]) if len(blocks) > 1 else (blocks,):
        with suppress(ValueError, RecursionError):
            return [document for text in pieces for document in _documents(text)]
    raise Unreadable(NOT_DATA)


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
            yield _document(text)
        except ValueError:
            if "\n" not in text.strip():
                raise
            yield from [_document(line) for line in text.split("\n") if line.strip()]


def _document(text: str) -> Any:
    try:
        return _loads(text)
    except json.JSONDecodeError:
        if not text.lstrip().startswith(("[", "{", "(")):
            raise
        return _loads(python_literals.as_json(text))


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

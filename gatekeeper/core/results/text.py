"""Results that are plain text: the records that a pattern finds, and the words for finding none."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from gatekeeper.core.patterns import Pattern, RunawayPattern
from gatekeeper.core.results.documents import ReadResult, Unreadable


def matches(pattern: Pattern, result: ReadResult) -> list[tuple[int, int, dict[str, str]]]:
    """Where each record starts and ends in the result's text, and its fields."""
    try:
        return pattern.records(result.text)
    except RunawayPattern:
        raise Unreadable("the search for its records took too long") from None


def cut(text: str, found: Iterable[tuple[int, int, Any]], passes: Callable[[Any], bool]) -> str:
    """The text without the records that fail."""
    pieces, position = [], 0
    for start, end, record in found:
        if not passes(record):
            pieces.append(text[position:start])
            position = end
    return "".join([*pieces, text[position:]])


def says_empty(patterns: Iterable[Pattern], text: str) -> str | None:
    """The lines in which the text says that there is no record. Nothing vouches for the others."""
    for pattern in patterns:
        if span := pattern.first(text):
            start, end = span
            return text[text.rfind("\n", 0, start) + 1 : end] + _rest_of_line(text, end)
    return None


def _rest_of_line(text: str, position: int) -> str:
    return "" if text[:position].endswith("\n") else text[position:].partition("\n")[0]

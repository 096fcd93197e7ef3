"""Results that are plain text: the records that a pattern finds, and the words for finding none."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from gatekeeper.core.patterns import Pattern, RunawayPattern
from gatekeeper.core.results.documents import ReadResult, Unreadable
from gatekeeper.core.results.screening import WITHHELD

Found = tuple[int, int, dict[str, str]]
Cut = tuple[int, int, str]  # a part of a text, and what is to stand in its place


def matches(pattern: Pattern, result: ReadResult) -> list[Found]:
    """Where each record starts and ends in the result's text, and its fields."""
    try:
        return pattern.records(result.text)
    except RunawayPattern:
        raise Unreadable("the search for its records took too long") from None


def unmatched(result: ReadResult, found: Sequence[Found]) -> list[Cut]:
    """The blocks that hold no part of any record. Nothing has checked them."""
    cuts, start, ends = [], 0, [end for _, end, _ in found]
    for block in result.blocks:
        end, following = start + len(block), bisect_right(ends, start)
        if block.strip() and (following == len(found) or found[following][0] >= end):
            cuts.append((start, end, WITHHELD))
        start = end + 1
    return cuts


def cut(result: ReadResult, cuts: Iterable[Cut]) -> Iterator[str]:
    """What is left of each block. They stay apart, for the next layer to judge each."""
    text, pending, position, end = result.text, sorted(cuts, reverse=True), 0, -1
    for block in result.blocks:
        pieces, position, end = list[str](), max(position, end + 1), end + 1 + len(block)
        while pending and pending[-1][0] <= end:
            start, stop, mark = pending.pop()
            pieces += [text[position:start], mark]
            position = stop
        yield "".join([*pieces, text[position:end]])


def says_empty(patterns: Iterable[Pattern], text: str) -> str | None:
    """The lines in which the text says that there is no record. Nothing vouches for the others."""
    for pattern in patterns:
        if span := pattern.first(text):
            start, end = span
            return text[text.rfind("\n", 0, start) + 1 : end] + _rest_of_line(text, end)
    return None


def _rest_of_line(text: str, position: int) -> str:
    return "" if text[:position].endswith("\n") else text[position:].partition("\n")[0]

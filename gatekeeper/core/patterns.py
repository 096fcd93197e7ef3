"""Admins' regexes, run with a bound, and the text normalisation that they and slots share."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterator
from functools import cached_property

import regex

APOSTROPHES = str.maketrans("’‘", "''")
TIMEOUT = 0.25  # seconds for one search
# An ASCII escape; or other characters, with the letter that an accent among them may belong to.
_BEYOND_ASCII = regex.compile(r"\\[\x00-\x7f]|\\?([A-Za-z]?[^\x00-\x7f]+)")


class RunawayPattern(Exception):
    def __init__(self, source: str) -> None:
        super().__init__(
            f"the policy's regex `{source}` ran for over {TIMEOUT} s. "
            "An admin must simplify it; nested repeats such as (a+)+ are the usual cause"
        )


class Pattern:
    """A regex that is compiled on first use and raises RunawayPattern rather than hang."""

    def __init__(self, source: str, *, ignore_case: bool = False) -> None:
        self.source, self.ignore_case = source, ignore_case

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.source, regex.IGNORECASE if self.ignore_case else 0)

    def _matches(
        self, text: str, timeout: float = TIMEOUT, *, overlapped: bool = False
    ) -> Iterator[regex.Match[str]]:
        try:
            yield from self._compiled.finditer(
                text, overlapped=overlapped, timeout=timeout, concurrent=True
            )
        except TimeoutError:
            raise RunawayPattern(self.source) from None

    def search(self, text: str) -> bool:
        return self.first(text) is not None

    def first(self, text: str) -> tuple[int, int] | None:
        """Where the first match starts and ends."""
        try:
            match = self._compiled.search(text, timeout=TIMEOUT, concurrent=True)
        except TimeoutError:
            raise RunawayPattern(self.source) from None
        return match.span() if match else None

    def overlapping_spans(self, text: str) -> list[tuple[int, int]]:
        """Where it matches, from each place at which it can."""
        return [match.span() for match in self._matches(text, overlapped=True)]

    def captures(self, text: str) -> list[str]:
        """What the group holds in each match."""
        return [value for match in self._matches(text) for value in match.groups() if value]

    def records(self, text: str) -> list[tuple[int, int, dict[str, str]]]:
        """Each match's start, end and named groups. A long text gets more time, in proportion."""
        return [
            (*match.span(), {k: v for k, v in match.groupdict().items() if v is not None})
            for match in self._matches(text, TIMEOUT * (1 + len(text) / 1e5))
            if match[0]
        ]

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each match stands: its first group, if it has one. A long text gets more time."""
        timeout, group = TIMEOUT * (1 + len(text) / 1e6), min(self._compiled.groups, 1)
        return [match.span(group) for match in self._matches(text, timeout) if match[group]]


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def nfkc(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def for_nfkc_text(source: str) -> str:
    """A regex with its own characters normalised. A wide bracket stays text, and is no group."""

    def normalised(match: regex.Match[str]) -> str:
        return regex.escape(nfkc(match[1]).translate(APOSTROPHES)) if match[1] else match[0]

    adapted = _BEYOND_ASCII.sub(normalised, source)
    try:
        if adapted != source:
            regex.compile(adapted)
    except regex.error:  # the ends of a range have changed places
        return source
    return adapted


def as_text(value: object) -> str:
    """A JSON value as a person would type it: 3.0 is `3`, and text has no quotes."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def fold(value: object) -> str:
    """The form in which slot values compare: NFKC text without case."""
    return nfkc(as_text(value)).casefold()

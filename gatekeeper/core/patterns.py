"""Admins' regexes, run with a bound, and the text normalisation that they and slots share."""

from __future__ import annotations

import json
import unicodedata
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

    def search(self, text: str) -> bool:
        return self.first(text) is not None

    def overlapping_spans(self, text: str) -> list[tuple[int, int]]:
        """Where it matches, from each place at which it can."""
        try:
            found = self._compiled.finditer(text, overlapped=True, timeout=TIMEOUT, concurrent=True)
            return [match.span() for match in found]
        except TimeoutError:
            raise RunawayPattern(self.source) from None

    def captures(self, text: str) -> list[str]:
        """What the group holds in each match."""
        try:
            matches = self._compiled.finditer(text, timeout=TIMEOUT, concurrent=True)
            return [value for match in matches for value in match.groups() if value]
        except TimeoutError:
            raise RunawayPattern(self.source) from None

    def first(self, text: str) -> tuple[int, int] | None:
        """Where the first match starts and ends."""
        try:
            match = self._compiled.search(text, timeout=TIMEOUT, concurrent=True)
        except TimeoutError:
            raise RunawayPattern(self.source) from None
        return match.span() if match else None

    def records(self, text: str) -> list[tuple[int, int, dict[str, str]]]:
        """Each match's start, end and named groups. A long text gets more time, in proportion."""
        timeout = TIMEOUT * (1 + len(text) / 1e5)
        try:
            return [
                (*match.span(), {k: v for k, v in match.groupdict().items() if v is not None})
                for match in self._compiled.finditer(text, timeout=timeout, concurrent=True)
                if match[0]
            ]
        except TimeoutError:
            raise RunawayPattern(self.source) from None

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each match stands: its first group, if it has one. A long text gets more time."""
        timeout, group = TIMEOUT * (1 + len(text) / 1e6), min(self._compiled.groups, 1)
        try:
            matches = self._compiled.finditer(text, timeout=timeout, concurrent=True)
            return [match.span(group) for match in matches if match[group]]
        except TimeoutError:
            raise RunawayPattern(self.source) from None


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

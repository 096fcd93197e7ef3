"""Finds the records in a result and removes those that fail a check."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from gatekeeper.core.patterns import to_bytes
from gatekeeper.core.results.documents import Unreadable

# The fields in which a record fails; none if it may be shown.
Inspect = Callable[[Any], list[str]]
WITHHELD = "[withheld]"
_SHORTEST_VALUE = 4  # characters; shorter ones would match too much of the envelope
_LONGEST_VALUE = 48  # a longer one is known by this much of its start
# The last word of a field that tells how to get the rest of a list, or how long that is.
_PAGING = re.compile(
    r"(?:^|_)(?:cursor|token|marker|next|prev|previous|after|before|offset|start|limit|page|pages"
    r"|size|count|total|took|continuation|skip|start_(?:at|index)|(?:total|num|nb|max)_[a-z]+"
    r"|(?:next|prev|previous|first|last|scroll)_(?:url|uri|link|href|id|key))$"
)
_PAGING_GROUPS = ("meta", "metadata", "links", "paging", "pagination", "page_info")
_PAGING_PARTS = ("value", "href", "url", "uri", "link")  # as in `total: {value: 7}`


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
            scrubbing = _Envelope(items, lambda records: records, _Repeats(hidden).scrubbed)
            filtered = scrubbing.below(filtered, items)
        return list(filtered)

    def _records(self, value: Any) -> Any:
        if isinstance(value, list):
            return [record for record in value if self.passes(record)]
        return value if value is not None and self.passes(value) else None

    def passes(self, record: Any) -> bool:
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
    elif len(text := str(value)) >= _SHORTEST_VALUE and not isinstance(value, bool | None):
        yield text


class _Repeats:
    """Takes from the records' envelope what repeats a removed one: a summary, a top hit."""

    def __init__(self, hidden: set[str]) -> None:
        starts = {to_bytes(text[:_LONGEST_VALUE]) for text in hidden}
        self.hidden = hidden
        self.starts = BytesAhoCorasick(starts, implementation=Implementation.NoncontiguousNFA)

    def scrubbed(self, value: Any, name: str = "") -> Any:
        """`name` is that of the value's field, in `_words`."""
        if isinstance(value, dict):
            names = {key: name if key in _PAGING_PARTS else _words(key) for key in value}
            return {
                key: self.scrubbed(value[key], own)
                for key, own in names.items()
                if key not in self.hidden or own in _PAGING_GROUPS or _PAGING.search(own)
            }
        if _is_paging(name, value):
            return value
        if isinstance(value, list):
            return list(map(self.scrubbed, value))
        repeats = str(value) in self.hidden or (isinstance(value, str) and self._within(value))
        return WITHHELD if repeats else value

    def _within(self, text: str) -> bool:
        """Digits inside a longer number are another value."""
        data = to_bytes(text)
        return any(
            not data[start:end].isdigit()
            or not (data[max(start - 1, 0) : start].isdigit() or data[end : end + 1].isdigit())
            for _, start, end in self.starts.find_matches_as_indexes(data, overlapping=True)
        )


def _words(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", key).lower().strip("_")


def _is_paging(name: str, value: Any) -> bool:
    is_token = isinstance(value, str) and len(value.split()) == 1
    return (is_token or isinstance(value, int | float)) and bool(_PAGING.search(name))

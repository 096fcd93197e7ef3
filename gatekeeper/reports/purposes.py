"""How often each purpose was selected by a prompt, confirmed by the user, and turned down."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

_KINDS = ("selected", "confirmed", "declined")


class PurposeCounts:
    def __init__(self) -> None:
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(
        self, selected: Iterable[str], confirmed: Iterable[str], declined: Iterable[str]
    ) -> None:
        for kind, names in zip(_KINDS, (selected, confirmed, declined), strict=True):
            for name in names:
                self._counts[str(name)][kind] += 1

    def report(self) -> list[dict[str, Any]]:
        ranked = sorted(self._counts.items(), key=lambda item: (-item[1].total(), item[0]))
        return [{"purpose": name} | {e: counts[e] for e in _KINDS} for name, counts in ranked]

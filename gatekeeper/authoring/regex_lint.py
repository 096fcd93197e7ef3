"""Finds regexes that backtrack without end, by their structure and by trying them.

The structure test builds the regex's position automaton. Time is exponential when one text can
lead round a loop in two ways, and the match can still fail afterwards. The engine cuts some of
those short, but not on every text, so they are reported even when no probe is slow.
"""

from __future__ import annotations

import re
import string
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from gatekeeper.core.patterns import Pattern, RunawayPattern

T = TypeVar("T", bound=Hashable)
# The standard library's parser has no public name, and `regex` offers none at all.
_parser, _compiler = import_module("re._parser"), import_module("re._compiler")
_CHARACTERS = ("LITERAL", "NOT_LITERAL", "IN", "ANY")
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT")
_PROPERTY = re.compile(r"(?<!\\)\\[pP](?:\{[^}]*\}|[A-Z])")
_MOST_COPIES = 4  # of a counted repeat's body
_MOST_POSITIONS = 400
_PROBE_LENGTH = 100  # ordinary patterns such as a.*b.*c are quick on this much


@cache
def runs_away(source: str, *, ignore_case: bool = False) -> bool:
    try:
        automaton = _Automaton(source, ignore_case)
    except (re.error, RecursionError, OverflowError):  # syntax that only `regex` has, or too large
        probes = [char * _PROBE_LENGTH for char in dict.fromkeys(f"a0 {source}")]
    else:
        if automaton.is_ambiguous():
            return True
        probes = list(automaton.probes())
    pattern = Pattern(source, ignore_case=ignore_case)
    try:
        for probe in probes:
            pattern.search(f"{probe}\0")
    except RunawayPattern:
        return True
    return False


class _Part(NamedTuple):
    """In how many ways a part matches nothing, and starts and ends at each position."""

    empty: int
    first: Counter[int]
    last: Counter[int]


_NOTHING = _Part(1, Counter(), Counter())


class _Automaton:
    def __init__(self, source: str, ignore_case: bool) -> None:
        # Each Unicode property stands in as a character of its own.
        source = _PROPERTY.sub(lambda match: chr(0xE000 + sum(map(ord, match[0])) % 4096), source)
        with warnings.catch_warnings(action="ignore"):
            tree = _parser.parse(source, re.IGNORECASE if ignore_case else 0)
        self.state, self.alphabet = tree.state, set(string.printable + "é語" + source)
        self.accepts: list[frozenset[str]] = []
        self.follow: dict[int, Counter[int]] = defaultdict(Counter)
        self.final: set[int] = set()
        self.whole = self._sequence(tree)
        self.final |= set(self.whole.last)

    def _sequence(self, items: Iterable[Any]) -> _Part:
        whole = _NOTHING
        for item in items:
            whole = self._join(whole, self._item(item))
        return whole

    def _item(self, item: Any) -> _Part:
        kind, value = str(item[0]), item[1]
        if kind == "SUBPATTERN":
            return self._sequence(value[-1])
        if kind == "BRANCH":
            parts = [self._sequence(each) for each in value[1]]
            first = sum((part.first for part in parts), Counter[int]())
            last = sum((part.last for part in parts), Counter[int]())
            return _Part(sum(part.empty for part in parts), first, last)
        if kind in _REPEATS:
            return self._repeat(*value)
        if kind in ("ASSERT", "ASSERT_NOT", "ATOMIC_GROUP"):  # a search of its own
            self.final.update(self._sequence(value if kind == "ATOMIC_GROUP" else value[1]).last)
        if len(self.accepts) > _MOST_POSITIONS:
            raise OverflowError
        self.accepts.append(self._accepted(item))
        position = Counter([len(self.accepts) - 1])
        return _Part(0, position, position)

    def _accepted(self, item: Any) -> frozenset[str]:
        """An anchor, a lookaround or an atomic group is a symbol that overlaps with no other."""
        if str(item[0]) not in _CHARACTERS:
            return frozenset([f"<{len(self.accepts)}>"])
        pattern = _compiler.compile(_parser.SubPattern(self.state, [item]), self.state.flags)
        return frozenset(filter(pattern.fullmatch, self.alphabet))

    def _repeat(self, least: int, most: int, body: Any) -> _Part:
        spare, tail = most - least, _NOTHING
        shortest, longest = body.getwidth()
        if (spare if shortest == longest else most) > 2 * _MOST_COPIES:
            loop = self._sequence(body)
            self._link(loop, loop)
            tail, least = loop._replace(empty=int(not least or bool(loop.empty))), max(least - 1, 0)
        else:
            for _ in range(min(spare, _MOST_COPIES)):
                tail = self._join(self._sequence(body), tail)._replace(empty=1)
        for _ in range(min(least, _MOST_COPIES)):
            tail = self._join(self._sequence(body), tail)
        return tail

    def _join(self, one: _Part, other: _Part) -> _Part:
        self._link(one, other)
        first = one.first + Counter({p: n * one.empty for p, n in other.first.items()})
        last = other.last + Counter({p: n * other.empty for p, n in one.last.items()})
        return _Part(one.empty * other.empty, first, last)

    def _link(self, one: _Part, other: _Part) -> None:
        for source, ways in one.last.items():
            self.follow[source].update({p: n * ways for p, n in other.first.items()})

    def _onward(self, position: int) -> list[int]:
        """Once it stands at a final position the search has succeeded, and it never backtracks."""
        return [each for each in self.follow[position] if each not in self.final]

    def is_ambiguous(self) -> bool:
        def together(pair: tuple[int, int]) -> Iterator[tuple[int, int]]:
            for one in self._onward(pair[0]):
                for other in self._onward(pair[1]):
                    if not self.accepts[one].isdisjoint(self.accepts[other]):
                        yield one, other

        for start in range(len(self.accepts)):
            if start not in _reachable([start], self._onward):
                continue
            doubled = [each for each in self._onward(start) if self.follow[start][each] > 1]
            parted = [pair for pair in together((start, start)) if pair[0] != pair[1]]
            if start in _reachable(doubled, self._onward):
                return True
            if (start, start) in _reachable(parted, together):
                return True
        return False

    def probes(self) -> Iterator[str]:
        """For each loop: a text that leads to it, and then goes round it many times."""
        leads = self._texts(self.whole.first)
        rounds = {(lead, self._texts(self.follow[p]).get(p)) for p, lead in leads.items()}
        return (lead + text * (_PROBE_LENGTH // len(text)) for lead, text in rounds if text)

    def _texts(self, starts: Iterable[int]) -> dict[int, str]:
        """The shortest text from `starts` to each position."""
        texts: dict[int, str] = {}
        queue = [(position, "") for position in starts]
        for position, before in queue:
            if position not in texts:
                chars = (char for char in self.accepts[position] if len(char) == 1)
                texts[position] = before + min(chars, key=lambda c: (c < "a", c), default="")
                queue += [(each, texts[position]) for each in self.follow[position]]
        return texts


def _reachable(starts: Iterable[T], onward: Callable[[T], Iterable[T]]) -> set[T]:
    """What lies one step or more beyond `starts`."""
    seen: set[T] = set()
    stack = list(starts)
    while stack:
        fresh = set(onward(stack.pop())) - seen
        seen |= fresh
        stack += fresh
    return seen

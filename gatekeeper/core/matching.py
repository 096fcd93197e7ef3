"""Matches: dotted field paths held against values, slots and schemas."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gatekeeper.core.patterns import as_text, fold
from gatekeeper.core.schemas import Schema, brief

# A slot's values. None stands for a slot that is still open, which any value fits.
Slots = Mapping[str, Sequence[str] | None]
MISSING: Any = object()
NO_SLOTS: Slots = {}
_BOUNDS = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"})


def lookup(value: Any, path: str) -> list[Any]:
    """What `path` leads to: one entry for each list element on the way, MISSING where it ends."""
    if not path:
        return [value]
    head, _, rest = path.partition(".")
    if isinstance(value, dict):
        if path in value:
            return [value[path]]
        return lookup(value[head], rest) if head in value else [MISSING]
    if isinstance(value, list) and value:
        if head.isdecimal():
            return lookup(value[int(head)], rest) if int(head) < len(value) else [MISSING]
        return [found for element in value for found in lookup(element, path)]
    return [MISSING]


def elements(values: list[Any]) -> Iterator[Any]:
    """`values` with its lists spread out. An empty list has no value, so it counts as missing."""
    for value in values:
        if isinstance(value, list):
            yield from elements(value or [MISSING])
        else:
            yield value


def values_at(value: Any, path: str) -> list[Any]:
    """The values that are present at `path`, with lists spread out."""
    return [found for found in elements(lookup(value, path)) if found is not MISSING]


def pick_fields(names: Sequence[str], source: Mapping[str, Any]) -> dict[str, Any]:
    found = {name: [v for v in lookup(source, name) if v is not MISSING] for name in names}
    return {name: each[0] if len(each) == 1 else each for name, each in found.items() if each}


@dataclass(frozen=True)
class Expected:
    """What one field must hold: one of `values`, a value of one of `slots`, or fit `schema`."""

    values: tuple[Any, ...] = ()
    slots: tuple[str, ...] = ()
    schema: Schema | None = None

    def holds(self, found: list[Any], slots: Slots, restricting: bool) -> bool:
        whole = self.schema is not None and self.schema.source.get("type") == "array"
        fits = (
            value is not MISSING and self._fits(value, slots, restricting)
            for value in (found if whole else elements(found))
        )
        return any(fits) if restricting else all(fits)

    def _fits(self, value: Any, slots: Slots, restricting: bool) -> bool:
        # Servers often coerce "true" and "5", so quoting a value must not slip past a restriction.
        if self.schema:
            is_bounded = not _BOUNDS.isdisjoint(self.schema.source)
            fits = map(self.schema.accepts, _readings(value) if is_bounded else [value])
            return any(fits) if restricting else all(fits)
        if any(_same(value, own) or (restricting and _spelt(value, own)) for own in self.values):
            return True
        for name in self.slots if value is not None else ():  # to a server, null is no filter
            allowed = slots.get(name, ())
            if allowed is None or fold(value) in map(fold, allowed):
                return True
        return False

    def is_open(self, slots: Slots) -> bool:
        return any(slots.get(name, ()) is None for name in self.slots)

    def describe(self, slots: Slots) -> str:
        if self.schema:
            return f"a value that fits {self.schema}"
        if self.is_open(slots):
            return "any one value (the same for the whole request)"
        choices = [brief(value) for value in self.values]
        choices += [value for name in self.slots for value in slots.get(name) or ()]
        return " or ".join(choices[:8]) + (" or …" if len(choices) > 8 else "")


@dataclass(frozen=True)
class Match:
    fields: Mapping[str, Expected]

    def holds(self, value: Any, slots: Slots = NO_SLOTS, *, restricting: bool = False) -> bool:
        """A restricting match needs one element of a list to fit; any other needs all."""
        return all(
            expected.holds(lookup(value, path), slots, restricting)
            for path, expected in self.fields.items()
        )

    def failures(self, value: Any, slots: Slots) -> list[str]:
        return [
            path
            for path, expected in self.fields.items()
            if not expected.holds(lookup(value, path), slots, restricting=False)
        ]

    def without_open(self, slots: Slots) -> Match:
        return Match({path: e for path, e in self.fields.items() if not e.is_open(slots)})

    def describe(self, slots: Slots) -> str:
        return ", ".join(f"{path} = {e.describe(slots)}" for path, e in self.fields.items())


EVERYTHING = Match({})


def _same(one: Any, other: Any) -> bool:
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _readings(value: Any) -> list[Any]:
    """A value, and the number that it spells if it is text."""
    try:
        return [value, float(value)] if isinstance(value, str) else [value]
    except ValueError:
        return [value]


def _spelt(one: Any, other: Any) -> bool:
    return isinstance(one, str) != isinstance(other, str) and as_text(one) == as_text(other)

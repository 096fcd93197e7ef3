"""Takes a `programs` section apart: what the programs do, and which targets they reach."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from gatekeeper.core.reaching import Route
from gatekeeper.shell.specs import split_names

Data = Mapping[str, Any]


def descriptions(programs: Data) -> dict[str, Any]:
    """An entry that names only targets leaves the program as the gate knows it."""
    return {name: each for name, each in programs.items() if _describes(each)}


def _describes(entry: Data | str) -> bool:
    if isinstance(entry, str) or not entry or entry.keys() - {"target", "commands"}:
        return True
    return any(map(_describes, entry.get("commands", {}).values()))


def routes(programs: Data) -> tuple[Route, ...]:
    found = (
        Route(words, target, _describes(entry))
        for key, entry in programs.items()
        for words, target in _targets({key: entry}, ())
    )
    return tuple(sorted(found, key=lambda route: (-len(route.words), route)))


def _targets(entries: Data, before: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    for key, entry in entries.items():
        for name in () if isinstance(entry, str) else split_names(key):
            if "target" in entry:
                yield (*before, name), entry["target"]
            yield from _targets(entry.get("commands", {}), (*before, name))

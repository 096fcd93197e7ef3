"""A host's own tools, read from its tools.yaml into ordinary contracts."""

from __future__ import annotations

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from gatekeeper.core.acts import LOCAL, WEB
from gatekeeper.core.matching import Expected, Match
from gatekeeper.core.model import Builtin, Case, Contract, Target, is_glob
from gatekeeper.policy.document import parse

Builtins = Mapping[str, Contract]
TARGETS = {
    LOCAL: Target("This machine's files and programs.", declared=False),
    WEB: Target("Other hosts.", declared=False),
}


def read_builtins(file: Path) -> Builtins:
    return builtins_from(parse(file.read_bytes(), str(file), []).plain())


def builtins_from(entries: Mapping[str, Any]) -> Builtins:
    return {name: _contract(name, _frozen(entry)) for name, entry in entries.items()}


def _frozen(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(each) if isinstance(each, list) else each for key, each in entry.items()}


def _contract(name: str, entry: dict[str, Any]) -> Contract:
    target = entry.pop("target", None)

    def case(args: Mapping[str, Any], effects: Any, tags: Any = ()) -> Case:
        fields = {
            k: Expected(v if isinstance(v, tuple) else (v,)) for k, v in _frozen(dict(args)).items()
        }
        return Case(Match(fields), target, tuple(effects), frozenset(), frozenset(tags))

    worst = case({}, entry.pop("effects", ()))
    cases = tuple(case(**each) for each in entry.pop("cases", ()))
    named = {key: entry.pop(key, ()) for key in ("paths", "urls", "shell")}
    return Contract(name, worst, Builtin(**entry), cases=cases, **named)


def is_replaced(own: Contract, written: Mapping[str, Any]) -> bool:
    """Whether a policy declares the tool in place of the host's contract, or only adds to that."""
    return own.builtin is not None and own.builtin.declarable and "target" in written


def builtin_meant(name: str, builtins: Builtins) -> str | None:
    """The host's tool that `name` misspells. A host's list grows, so only near misses count."""
    if name in builtins or is_glob(name):
        return None
    spellings = {
        spelling.lower(): tool
        for tool, contract in builtins.items()
        for spelling in (tool, *(contract.builtin.formerly if contract.builtin else ()))
    }
    close = get_close_matches(name.lower(), spellings, n=1, cutoff=0.75)
    return spellings[close[0]] if close and abs(len(close[0]) - len(name)) <= 2 else None

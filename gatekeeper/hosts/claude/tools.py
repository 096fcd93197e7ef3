"""The built-in contracts of Claude Code's own tools, from tools.yaml."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from gatekeeper.core.acts import LOCAL, WEB
from gatekeeper.core.matching import EVERYTHING, Expected, Match
from gatekeeper.core.model import Case, Contract, Target
from gatekeeper.policy.document import parse

TARGETS = {
    LOCAL: Target("This machine's files and programs.", declared=False),
    WEB: Target("Other hosts.", declared=False),
}


@dataclass(frozen=True)
class OwnTool:
    """One entry of tools.yaml, which explains the fields."""

    name: str
    target: str | None = None
    effects: Sequence[str] = ()
    arguments: Sequence[str] = ()
    reason: str | None = None
    path: str | None = None
    pattern: str | None = None
    tree: bool = False
    names_only: bool = False
    url: str | None = None
    shell: str | None = None
    schedules: str | None = None
    cases: Sequence[Mapping[str, Any]] = ()

    def contract(self) -> Contract:
        cases = tuple(self._case(_match(case["args"]), case["effects"]) for case in self.cases)
        return Contract(self.name, self._case(EVERYTHING, self.effects), False, cases=cases)

    def tags(self, args: Mapping[str, Any]) -> frozenset[str]:
        case = next((case for case in self.cases if _match(case["args"]).holds(args)), None)
        return frozenset(case.get("tags", ()) if case else ())

    def _case(self, args: Match, effects: Sequence[str]) -> Case:
        return Case(args, self.target, tuple(effects), frozenset())


def _match(values: Mapping[str, Any]) -> Match:
    return Match({name: Expected((value,)) for name, value in values.items()})


@cache
def own_tools() -> Mapping[str, OwnTool]:
    file = Path(__file__).with_suffix(".yaml")
    entries = parse(file.read_bytes(), str(file), []).plain()
    return {name: OwnTool(name, **entry) for name, entry in entries.items()}

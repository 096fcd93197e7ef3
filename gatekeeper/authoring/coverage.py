"""Which of a policy's rules, contracts and purposes its tests reached."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from gatekeeper.authoring.testing import Bench, Outcome
from gatekeeper.hosts.claude.events import PRE_TOOL_USE
from gatekeeper.policy.layers import USER

_SECTIONS = {"rules": "rules", "contracts": "tools", "purposes": "purposes"}


class Reach(NamedTuple):
    total: int
    unreached: list[str]


def coverage(bench: Bench, outcomes: Iterable[Outcome]) -> dict[str, Reach]:
    """A rule is reached when it matches a call; a contract or purpose, when one comes under it."""
    reached: dict[str, set[str]] = {kind: set() for kind in _SECTIONS}
    for event, decision in (pair for outcome in outcomes for pair in outcome.decisions):
        if event.name == PRE_TOOL_USE:
            reached["rules"] |= {rule for layer, rule in decision.matched if layer == USER}
            reached["purposes"] |= set(decision.facts.get("purposes", ()))
            if contract := bench.built.contract(event.tool):
                reached["contracts"].add(contract.name)
    defined = {kind: bench.own(section) for kind, section in _SECTIONS.items()}
    return {
        kind: Reach(len(names), [name for name in names if name not in reached[kind]])
        for kind, names in defined.items()
    }

"""Which of a policy's rules, contracts and purposes its tests reached."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from gatekeeper.authoring.testing import PolicyTester, TestOutcome
from gatekeeper.core import names
from gatekeeper.core.events import CallProposed
from gatekeeper.core.model import USER

_SECTIONS = {"rules": "rules", "contracts": "tools", "purposes": "purposes"}


class Reach(NamedTuple):
    total: int
    unreached: list[str]


def coverage(tester: PolicyTester, outcomes: Iterable[TestOutcome]) -> dict[str, Reach]:
    """A rule is reached when it matches a call; a contract or purpose, when one comes under it."""
    reached: dict[str, set[str]] = {kind: set() for kind in _SECTIONS}
    for event, decision in (pair for outcome in outcomes for pair in outcome.decisions):
        if isinstance(event, CallProposed):
            reached["rules"] |= {rule for layer, rule in decision.matched if layer == USER}
            reached["purposes"] |= set(decision.details.purposes)
            if contract := names.resolve(tester.built, event.call).contract:
                reached["contracts"].add(contract.name)
    defined = {kind: tester.own(section) for kind, section in _SECTIONS.items()}
    return {
        kind: Reach(len(own), [name for name in own if name not in reached[kind]])
        for kind, own in defined.items()
    }

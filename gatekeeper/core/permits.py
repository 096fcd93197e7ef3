"""Holds a call against the permits of its purposes, and finds the tools that would fit them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gatekeeper.core.events import Call
from gatekeeper.core.matching import Slots, values_at
from gatekeeper.core.model import Case, Contract, Permit, Policy, Purpose
from gatekeeper.core.patterns import as_text, fold
from gatekeeper.core.purposes import slot_values
from gatekeeper.core.state import Selection, Values


class Offer(NamedTuple):
    """One permit of a selected purpose, as it stands for one call."""

    purpose: Purpose
    selection: Selection
    permit: Permit
    pins: Values  # the open slots that this call would pin
    slots: Slots  # with those pins

    def unconfirmed(self, args: Mapping[str, Any]) -> list[tuple[str, str]]:
        """The arguments, with their slots, whose value the user did not single out."""
        said = self.selection.slots
        sure = {n: v for n, v in said.items() if len(v) == 1 or self._takes_many(n)}
        fields = self.permit.arguments.fields
        return [
            (path, fields[path].slots[0]) for path in self.permit.arguments.failures(args, sure)
        ]

    def _takes_many(self, name: str) -> bool:
        return name in self.purpose.slots and self.purpose.slots[name].many


@dataclass(frozen=True)
class Assessment:
    """How a call stands on one governed target. Each list is a part of the one before."""

    target: str
    effects: frozenset[str]
    governing: list[Purpose]
    reaching: list[Offer]  # permits for this target and tool
    covering: list[Offer]  # … that have all its effects
    matching: list[Offer]  # … whose arguments match


def assess(
    policy: Policy,
    selections: Sequence[Selection],
    tool: str,
    args: Mapping[str, Any],
    reach: Mapping[str, frozenset[str]],
) -> list[Assessment]:
    """One assessment for each target in `reach` that a selected purpose governs."""
    selected = [(policy.purposes[s.purpose], s) for s in selections if s.purpose in policy.purposes]
    assessments = []
    for target, effects in reach.items():
        governing = [(purpose, each) for purpose, each in selected if target in purpose.governed]
        reaching = [
            _offer(policy, purpose, selection, permit, args)
            for purpose, selection in governing
            for permit in purpose.permits
            if permit.reaches(target, tool)
        ]
        covering = [offer for offer in reaching if effects <= offer.permit.effects]
        matching = [offer for offer in covering if offer.permit.arguments.holds(args, offer.slots)]
        if purposes := [purpose for purpose, _ in governing]:
            assessments.append(Assessment(target, effects, purposes, reaching, covering, matching))
    return assessments


def _offer(
    policy: Policy, purpose: Purpose, selection: Selection, permit: Permit, args: Mapping[str, Any]
) -> Offer:
    slots, pins = dict(slot_values(policy, selection)), {}
    for path, expected in permit.arguments.fields.items():
        name = next((name for name in expected.slots if slots.get(name, ()) is None), None)
        listed = set(map(fold, expected.values))
        values = [as_text(value) for value in values_at(args, path) if fold(value) not in listed]
        if name and values:
            slots[name] = pins[name] = values
    return Offer(purpose, selection, permit, pins, slots)


def held_permissions(policy: Policy, call: Call) -> frozenset[str]:
    return frozenset(
        permission
        for grant in policy.grants
        if (grant.users is None or call.caller.user in grant.users)
        and (grant.groups is None or not grant.groups.isdisjoint(call.caller.groups))
        and (grant.agents is None or call.agent in grant.agents)
        for permission in grant.permissions
    )


class Fit(NamedTuple):
    """A declared tool that a purpose permits."""

    contract: Contract
    case: Case
    permit: Permit
    slots: Slots

    def describe(self) -> str:
        about = f" ({self.contract.description.rstrip('.')})" if self.contract.description else ""
        matches = (self.case.args, self.permit.arguments)
        arguments = ", ".join(match.describe(self.slots) for match in matches if match.fields)
        return f"{self.contract.name}{about}" + (f" with {arguments}" if arguments else "")


def fitting(policy: Policy, selections: Sequence[Selection], call: Call) -> list[Fit]:
    """The declared tools that the selected purposes permit and that the caller may use."""
    held = held_permissions(policy, call)
    offers = [
        (permit, purpose.governed, slot_values(policy, selection))
        for selection in selections
        for purpose in [policy.purposes[selection.purpose]]
        for permit in purpose.permits
    ]
    fits = []
    for contract in policy.declared:
        candidates = (
            Fit(contract, case, permit, slots)
            for case in (contract.worst, *contract.cases)
            if case.permissions <= held
            for permit, governed, slots in offers
            if case.target in governed and _permits(permit, contract, case)
        )
        if fit := next(candidates, None):
            fits.append(fit)
    # A status tool tells what became of another call; it is no way to do the work.
    checkers = {each.status.tool for each in policy.declared if each.status}
    return [fit for fit in fits if fit.contract.name not in checkers or _is_named(fit)]


def _is_named(fit: Fit) -> bool:
    return fit.permit.tools is not None or _takes(fit.contract, fit.permit.arguments.fields, True)


def _permits(permit: Permit, contract: Contract, case: Case) -> bool:
    return (
        permit.reaches(str(case.target), contract.name)
        and permit.effects.issuperset(case.effects)
        and _takes(contract, permit.arguments.fields, False)
    )


def _takes(contract: Contract, paths: Collection[str], surely: bool) -> bool:
    """Whether the contract's schema lists these arguments or, unless `surely`, leaves them room."""
    schema = contract.arguments.source if contract.arguments else {}
    listed = all(path.partition(".")[0] in schema.get("properties", ()) for path in paths)
    if surely:
        return listed and bool(paths)
    return listed or schema.get("additionalProperties") is not False

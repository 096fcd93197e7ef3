"""Holds a call against the permits of its purposes, and finds the tools that would fit them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gatekeeper.core.acts import CHANGES, LOCAL, WEB
from gatekeeper.core.matching import Expected, Match, Slots, values_at
from gatekeeper.core.model import ANY, Caller, Case, Contract, Permit, Policy, Purpose, is_glob
from gatekeeper.core.patterns import as_text, fold
from gatekeeper.core.purposes.selection import applying, slot_values
from gatekeeper.core.state import Request, Selection, Values


class Offer(NamedTuple):
    """One permit of a selected purpose, as it stands for one call."""

    purpose: Purpose
    selection: Selection
    permit: Permit
    pins: Values  # the open slots that this call would pin
    slots: Slots  # with those pins

    @property
    def name(self) -> str:
        return f"{self.purpose.name}/{self.purpose.permits.index(self.permit)}"

    def unconfirmed(self, args: Mapping[str, Any]) -> list[tuple[str, str]]:
        """The arguments, with their slots, whose value the user did not single out."""
        said, is_shown = self.selection.own, self.selection.is_confirmed
        sure = {n: v for n, v in said.items() if len(v) == 1 or is_shown or self._takes_many(n)}
        fields = self.permit.arguments.fields
        return [
            (path, fields[path].slots[0]) for path in self.permit.arguments.failures(args, sure)
        ]

    def values(self, args: Mapping[str, Any]) -> Values:
        """What the call's arguments give to each slot that the permit holds them against."""
        found: Values = {}
        for path, expected in self.permit.arguments.fields.items():
            for value in _given(args, path, expected):
                having = (
                    n for n in expected.slots if fold(value) in map(fold, self.slots[n] or ())
                )
                if name := next(having, None):
                    found.setdefault(name, []).append(value)
        return found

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
    contract = policy.contract(tool)
    assessments = []
    for target, effects in reach.items():
        governing = [(p, selection) for p, selection in selected if p.governs(target, contract)]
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


def admitting(assessments: Iterable[Assessment]) -> list[Offer]:
    return [offer for each in assessments for offer in each.matching]


def _offer(
    policy: Policy, purpose: Purpose, selection: Selection, permit: Permit, args: Mapping[str, Any]
) -> Offer:
    slots, pins = dict(slot_values(policy, selection)), {}
    for path, expected in permit.arguments.fields.items():
        name = next((name for name in expected.slots if slots.get(name, ()) is None), None)
        if name and (values := _given(args, path, expected)):
            slots[name] = pins[name] = values
    return Offer(purpose, selection, permit, pins, slots)


def _given(args: Mapping[str, Any], path: str, expected: Expected) -> list[str]:
    """An argument's values, less those that the permit lists beside its slots."""
    listed = set(map(fold, expected.values))
    given = (value for value in values_at(args, path) if value is not None)
    return [as_text(value) for value in given if fold(value) not in listed]


def wanted_results(offers: Iterable[Offer]) -> list[tuple[Match, Slots]]:
    """The `results` of the permits that admit a call. A record must fit one of them."""
    wanted = [(each.permit.results.without_open(each.slots), each.slots) for each in offers]
    return wanted if all(match.fields for match, _ in wanted) else []


def is_checked(contract: Contract | None, offers: Iterable[Offer]) -> bool:
    """Whether the records of such a call's result are held against anything."""
    return bool(contract and contract.declared and (contract.returns or wanted_results(offers)))


def breadth(policy: Policy, selection: Selection) -> tuple[int, int]:
    """How much a purpose opens: ways to change something, and then ways to do anything."""
    cases = {(fit.tool, id(fit.case)): fit.case for fit in _permitted(policy, selection)}
    permits = policy.purposes[selection.purpose].permits
    built_in = [e.effects for e in permits if not {ANY, LOCAL, WEB}.isdisjoint(e.targets)]
    effects = [*built_in, *(frozenset(case.effects) for case in cases.values())]
    return sum(len(each & CHANGES) for each in effects), len(effects)


def held_permissions(policy: Policy, caller: Caller) -> frozenset[str]:
    return frozenset(
        permission
        for grant in policy.grants
        if (grant.users is None or caller.user in grant.users)
        and (grant.groups is None or not grant.groups.isdisjoint(caller.groups))
        and (grant.agents is None or caller.agent in grant.agents)
        for permission in grant.permissions
    )


class Fit(NamedTuple):
    """A declared tool that a purpose permits."""

    tool: str  # the contract's name, unless that is a glob and the permit names a tool under it
    contract: Contract
    case: Case
    permit: Permit
    slots: Slots

    def describe(self) -> str:
        about = f" ({self.contract.description.rstrip('.')})" if self.contract.description else ""
        matches = (self.case.args, self.permit.arguments)
        arguments = ", ".join(match.describe(self.slots) for match in matches if match.fields)
        return f"{self.tool}{about}" + (f" with {arguments}" if arguments else "")


def fitting(
    policy: Policy, request: Request, selections: Sequence[Selection], caller: Caller
) -> list[Fit]:
    """The declared tools that `selections` permit and that the caller may use.

    Each is in the form that does the most: a rollout, not its dry run.
    """
    held = held_permissions(policy, caller)
    fits: dict[str, Fit] = {}
    for selection in selections:
        for fit in _permitted(policy, selection):
            if fit.case.permissions <= held and _is_open(policy, request, fit):
                first = fits.setdefault(fit.tool, fit)
                fits[fit.tool] = fit if fit.case.is_change > first.case.is_change else first
    return _less_status_tools(policy, list(fits.values()))


def _permitted(policy: Policy, selection: Selection) -> Iterator[Fit]:
    purpose, slots = policy.purposes[selection.purpose], slot_values(policy, selection)
    for permit in purpose.permits:
        named = [(tool, policy.contract(tool)) for tool in permit.tools or () if not is_glob(tool)]
        for tool, contract in (*((each.name, each) for each in policy.declared), *named):
            if contract is None or not contract.declared:
                continue
            for case in contract.every_case:
                fit = Fit(tool, contract, case, permit, slots)
                if purpose.names(str(case.target)) and _permits(permit, fit):
                    yield fit


def _is_open(policy: Policy, request: Request, fit: Fit) -> bool:
    """In a follow-up, the fitting tool may come under other purposes than the refused one."""
    purposes = (policy.purposes[each.purpose] for each in applying(policy, request, fit.contract))
    governing = [each for each in purposes if each.governs(str(fit.case.target), fit.contract)]
    if not governing:
        return not fit.contract.needs_purpose
    return any(_permits(permit, fit) for purpose in governing for permit in purpose.permits)


def _less_status_tools(policy: Policy, fits: list[Fit]) -> list[Fit]:
    """A status tool may do no more than tell of another call, so a plain reader is preferred."""
    status_tools = {each.status.tool for each in policy.declared if each.status}
    plain = [fit for fit in fits if fit.tool not in status_tools or _is_meant(fit)]
    read = {fit.case.target for fit in plain if not fit.case.is_change}
    return plain + [fit for fit in fits if fit not in plain and fit.case.target not in read]


def _is_meant(fit: Fit) -> bool:
    """Whether the permit was plainly written for this tool."""
    paths = fit.permit.arguments.fields
    return fit.permit.tools is not None or (bool(paths) and _lists(fit.contract, paths))


def _permits(permit: Permit, fit: Fit) -> bool:
    schema = fit.contract.arguments
    is_closed = schema is not None and schema.source.get("additionalProperties") is False
    return (
        permit.reaches(str(fit.case.target), fit.tool)
        and permit.effects.issuperset(fit.case.effects)
        and (not is_closed or _lists(fit.contract, permit.arguments.fields))
    )


def _lists(contract: Contract, paths: Collection[str]) -> bool:
    """Whether the contract's schema has all these arguments."""
    listed = contract.arguments.source.get("properties", ()) if contract.arguments else ()
    return all(path.partition(".")[0] in listed for path in paths)

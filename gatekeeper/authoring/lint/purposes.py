"""Purposes whose permits open nothing."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.authoring.lint.abilities import overlap
from gatekeeper.authoring.lint.contracts import unknown_arguments
from gatekeeper.authoring.lint.subject import Subject
from gatekeeper.core.acts import LOCAL, WEB
from gatekeeper.core.model import ANY, Contract, Permit, Policy, Purpose
from gatekeeper.policy.problems import Problem, warning
from gatekeeper.policy.shapes import Entry


def lint(subject: Subject) -> Iterator[Problem]:
    if subject.unsure("targets"):
        return
    for name, item in subject.named("purposes").items():
        purpose = subject.policy.purposes[name]
        for written, permit in zip(item.value["permits"], purpose.permits, strict=True):
            yield from _ungoverned(purpose, permit, written)
            yield from _bare_slots(purpose, written)
            if not subject.unsure("tools"):
                yield from _unfitting(subject.policy, purpose, permit, written)
    if not subject.loaded.draft.section("purposes"):
        for name, item in subject.named("tools").items():
            if item.value.get("purpose") == "required":
                text = f"{name} needs a purpose and there is none, so it is always refused"
                hint = "add one under `purposes`"
                yield warning("no_purposes", item.value.where("purpose"), text, hint)


def _ungoverned(purpose: Purpose, permit: Permit, written: Entry) -> Iterator[Problem]:
    for target in permit.targets:
        if target not in purpose.governed and (target != ANY or not purpose.governed):
            text = f"`{purpose.name}` does not govern `{target}`, so this permit limits nothing"
            hint = "list it under `governs`, whose default is the declared targets"
            yield warning("ungoverned_target", written.where("target"), text, hint)


def _bare_slots(purpose: Purpose, written: Entry) -> Iterator[Problem]:
    for match in (written[key] for key in ("arguments", "results") if key in written):
        for path, expected in match.items():
            # `kind: order` may well mean the text, but `order_id: order` hardly does.
            for name in (name for name in purpose.slots if name in expected.values):
                if name.casefold() in path.rpartition(".")[2].casefold():
                    text = f"`{name}` matches only that very text"
                    hint = f"the slot is written ${name}; for the text, write {{const: {name}}}"
                    yield warning("wrong_notation", match.where(path), text, hint)


def _unfitting(
    policy: Policy, purpose: Purpose, permit: Permit, written: Entry
) -> Iterator[Problem]:
    lacking = [
        (effects - permit.effects, contract)
        for contract in policy.contracts.values()
        if permit.tools is None or any(overlap(tool, contract.name) for tool in permit.tools)
        for target, effects in _calls(policy, contract, permit)
        if target in permit.targets or (ANY in permit.targets and target in purpose.governed)
    ]
    if fitting := [contract for more, contract in lacking if not more]:
        arguments = permit.arguments.fields
        yield from unknown_arguments(fitting, arguments, written.where("arguments"))
        return
    hint = "no contract has its `target`" + (" among its `tools`" if permit.tools else "")
    if lacking:
        more, contract = min(lacking, key=lambda each: len(each[0]))
        hint = f"it must list all of a tool's effects; {contract.name} also has: "
        hint += ", ".join(sorted(more))
    text = f"no tool fits this permit of `{purpose.name}`"
    yield warning("no_fitting_tool", written.where("effects"), text, hint)


def _calls(
    policy: Policy, contract: Contract, permit: Permit
) -> list[tuple[str | None, frozenset[str]]]:
    """What one call can reach, with its effects there. Some shell command fits any permit."""
    if contract.shell and contract.worst.target == LOCAL:
        targets = (LOCAL, WEB, *(route.target for route in policy.routes))
        return [(target, permit.effects) for target in targets]
    return [(case.target, frozenset(case.effects)) for case in (contract.worst, *contract.cases)]

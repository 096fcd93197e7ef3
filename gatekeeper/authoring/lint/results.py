"""Checks on results that cannot find the records or fields that they are about."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import regex

from gatekeeper.authoring.lint.abilities import overlap
from gatekeeper.authoring.lint.subject import Subject
from gatekeeper.core.model import Contract, Policy
from gatekeeper.core.results.documents import TEXT, properties
from gatekeeper.policy.problems import Position, Problem, nearest, warning
from gatekeeper.policy.shapes import Entry


def lint(subject: Subject) -> Iterator[Problem]:
    for name, item in subject.named("tools").items():
        contract, entry = subject.policy.contracts[name], item.value
        if contract.pattern:
            yield from _unfound(contract, _fields_checked(contract), entry["returns"].at)
            yield from _not_text(contract, entry.get("failures", {}), ["when"])
        asked = subject.policy.contract(contract.status.tool) if contract.status else None
        if asked and asked.pattern:
            yield from _not_text(asked, entry["status"], ["applied", "not_applied"])
    for item in subject.named("purposes").values():
        for permit in (each for each in item.value.get("permits", ()) if "results" in each):
            for contract in _named_by(subject.policy, permit):
                yield from _unfound(contract, list(permit["results"]), permit.where("results"))
    yield from _idle_servers(subject)


def _fields_checked(contract: Contract) -> list[str]:
    audited = (each[7:] for each in contract.audit if each.startswith("result."))
    vouched = (each.path for each in contract.vouched if each.path)
    return [*properties(contract.returns.source if contract.returns else None), *audited, *vouched]


def _named_by(policy: Policy, permit: Entry) -> list[Contract]:
    tools = permit.get("tools", ["*"])
    return [
        each
        for each in policy.declared
        if each.pattern and each.worst.target in permit["target"]
        if any(overlap(tool, each.name) for tool in tools)
    ]


def _unfound(contract: Contract, fields: list[str], at: Position) -> Iterator[Problem]:
    groups = regex.compile(contract.pattern.source).groupindex if contract.pattern else {}
    for name in dict.fromkeys(name for name in fields if name not in groups):
        text = f"the records of {contract.name} have no `{name}`: its pattern has no such group"
        hint = nearest(name, groups) if groups else f"name a group, as in (?P<{name}>.+)"
        yield warning("unknown_field", at, text, hint)


def _not_text(contract: Contract, entry: Mapping[str, Entry], keys: list[str]) -> Iterator[Problem]:
    """These matches see the whole result, and not the records in it."""
    for key in filter(entry.__contains__, keys):
        for name in entry[key].keys() - {TEXT}:
            text = f"{contract.name} answers in text, so its whole result has no `{name}`"
            hint = "match on the text, as in {text: {pattern: '^Error'}}"
            yield warning("unknown_field", entry[key].where(name), text, hint)


def _idle_servers(subject: Subject) -> Iterator[Problem]:
    for name, item in () if subject.unsure("tools") else subject.named("servers").items():
        known = subject.policy.server_names
        if not any(overlap(regex.sub(r"[^A-Za-z0-9_-]", "_", name), each) for each in known):
            text = f"no contract or rule is about the server `{name}`, so its names change nothing"
            yield warning("unknown_tool", item.at, text, nearest(name, known))

"""Explains one logged decision from its record and the policies as they are now."""

from __future__ import annotations

from collections.abc import Iterable

from gatekeeper.reports.records import Json, LogLine
from gatekeeper.workspace import Workspace


def find(records: Iterable[LogLine], wanted: str) -> list[LogLine]:
    """The records whose id starts with `wanted`, or whose call has that id."""
    return [r for r in records if r.text("id").startswith(wanted) or r.text("call") == wanted]


def explain(record: LogLine, related: Iterable[LogLine], workspace: Workspace) -> Json:
    rules = (_rule(workspace, check) for check in record.checks)
    return {
        "record": record.data,
        "policy_unchanged": workspace.policies.digest == record.text("policy"),
        "rules": [rule for rule in rules if rule],
        "related": [other.data for other in related if other != record],
    }


def _rule(workspace: Workspace, check: LogLine) -> Json | None:
    name, layer = check.text("rule"), check.text("layer")
    rules = (
        rule
        for each in workspace.policies.layers
        if each.name == layer or not layer  # an action's finding names no layer
        for rule in each.policy.rules
        if rule.id == name
    )
    if (rule := next(rules, None)) is None:
        return None
    places = (
        str(item.at)
        for loaded in workspace.loaded
        if loaded.source.role == layer or not layer
        for item in (*loaded.draft.every("rules"), *loaded.draft.implied)
        if item.value["id"] == name
    )
    return {"id": name, "layer": layer, "message": rule.message, "position": next(places, None)}

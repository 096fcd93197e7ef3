"""Explains one logged decision from its record and the policies as they are now."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gatekeeper.folders import StateError
from gatekeeper.reports.quotation import Quotation
from gatekeeper.store.log_lines import Json, LogLine
from gatekeeper.workspace import Workspace

_LONGEST = 4000


def find(records: Iterable[LogLine], wanted: str) -> list[LogLine]:
    """The records whose id starts with `wanted`, or whose call has that id."""
    return [r for r in records if r.text("id").startswith(wanted) or r.text("call") == wanted]


def find_one(records: Iterable[LogLine], wanted: str) -> LogLine:
    """The first of them. The records of one call share the start of their ids."""
    if not wanted or not (found := find(records, wanted)):
        raise StateError(f"No record has the id {wanted!r}. `gatekeeper log` lists them.")
    calls = {(each.text("session"), each.text("call") or each.text("id")) for each in found}
    if len(calls) > 1 and found[0].text("call") != wanted:
        raise StateError(f"{len(found):,} ids start with {wanted!r}. Give more of it.")
    return found[0]


def explain(
    record: LogLine,
    related: Sequence[LogLine],
    workspace: Workspace,
    call: Quotation | None = None,
    ran: bool | None = None,
) -> Json:
    """`call` and whether it `ran` are as the transcript has them."""
    rules = (_rule(workspace, check) for check in record.checks)
    is_asked = any(each.ruling.verdict == "ask" for each in (record, *related))
    is_approved = any(each.data.get("approved") for each in related) or ran
    return {
        "record": record.data,
        "call": call and {"tool": call.tool, "input": call.gist(_LONGEST), "args": call.args},
        "asked": is_asked,
        "approved": is_approved if is_asked else None,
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

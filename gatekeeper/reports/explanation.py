"""Explains one logged decision from its record and the policies as they are now."""

from __future__ import annotations

from collections.abc import Iterable

from gatekeeper.reports.records import Json, Record
from gatekeeper.runtime.scene import Scene


def find(records: Iterable[Record], wanted: str) -> list[Record]:
    """The records whose id starts with `wanted`, or whose call has that id."""
    return [r for r in records if r.text("id").startswith(wanted) or r.text("call") == wanted]


def explain(record: Record, related: Iterable[Record], scenes: list[Scene]) -> Json:
    """`scenes` are those that may have made the decision. The one with its digest did."""
    same = [scene for scene in scenes if scene.digest == record.text("policy")]
    rules = (_rule(scene, check) for scene in (same or scenes)[:1] for check in record.checks)
    return {
        "record": record.data,
        "policy_unchanged": bool(same),
        "rules": [rule for rule in rules if rule],
        "related": [other.data for other in related if other != record],
    }


def _rule(scene: Scene, check: Record) -> Json | None:
    name, layer = check.text("rule"), check.text("layer")
    rules = (
        rule
        for each in scene.layers
        if each.name == layer or not layer  # an action's finding names no layer
        for rule in each.policy.rules
        if rule.id == name
    )
    if (rule := next(rules, None)) is None:
        return None
    places = (
        str(item.at)
        for loaded in scene.loaded
        if loaded.source.role == layer or not layer
        for item in (*loaded.draft.every("rules"), *loaded.draft.implied)
        if item.value["id"] == name
    )
    return {"id": name, "layer": layer, "message": rule.message, "position": next(places, None)}

"""`exceptions`: their grammar, and the file in which `gatekeeper allow` keeps the user's."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from gatekeeper.core.model import Layer, RuleException
from gatekeeper.core.paths import is_within
from gatekeeper.policy.shapes import Key, ListOf, Object, Shape, Text
from gatekeeper.policy.values import Fault

ALLOWED_FILE = "exceptions.yaml"  # in the user's folder; it counts under any `--policy` too
_DATE_LENGTH = len("2026-03-01")


def end_of(until: str) -> float:
    """A date lasts to its end. Without a zone, the time is local. Raises ValueError."""
    moment = datetime.fromisoformat(until)
    return (moment + timedelta(days=len(until) <= _DATE_LENGTH)).timestamp()


def _until_fault(text: str) -> Fault:
    try:
        end_of(text)
    except (ValueError, OverflowError):
        return f"`{text}` is not a date", "write 2026-03-01, or 2026-03-01T17:00"
    return None


def _project_fault(text: str) -> Fault:
    if text.partition("/")[0] in ("", "~") and text and text.isprintable():
        return None
    return "`project` takes a folder's whole path", "start it with / or ~/"


def exceptions_grammar(conditions: Shape) -> ListOf:
    keys = {
        "rule": Key(Text(), "The id of a rule of this layer, or of its packs.", required=True),
        "why": Key(Text(), "For whoever reads it later.", required=True),
        "when": Key(conditions, "The acts that it exempts; a list is ORed. Default: all."),
        "project": Key(Text(_project_fault), "Only in the projects in this folder."),
        "until": Key(Text(_until_fault), "Its last day, or the time at which it ends."),
    }
    return ListOf(Object(keys))


def in_project(
    layer: Layer, added: Iterable[RuleException], places: Sequence[str], home: str
) -> Layer:
    """The layer with those of its own and the `added` exceptions that hold in one project."""

    def holds(folder: str) -> bool:
        if is_within(os.path.realpath(home), folder):  # a conversation that began at home
            return (folder or "/") in places
        return any(is_within(place, folder) for place in places)

    every = (*layer.policy.exceptions, *added)
    kept = tuple(each for each in every if each.project is None or holds(each.project))
    if kept == layer.policy.exceptions:
        return layer
    return replace(layer, policy=replace(layer.policy, exceptions=kept))

"""`exceptions`: until when they hold, and in which project."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from gatekeeper.core.model import Layer, RuleException
from gatekeeper.core.paths import is_within

ALLOWED_FILE = "exceptions.yaml"  # in the user's folder; it counts under any `--policy` too
_DATE_LENGTH = len("2026-03-01")


def end_of(until: str) -> float:
    """A date lasts to its end. Without a zone, the time is local. Raises ValueError."""
    moment = datetime.fromisoformat(until)
    return (moment + timedelta(days=len(until) <= _DATE_LENGTH)).timestamp()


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

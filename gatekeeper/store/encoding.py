"""Requests and call records as the JSON that a database keeps. Defaults are left out."""

from __future__ import annotations

import json
from dataclasses import MISSING, fields
from typing import Any

from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.core.state import EVERY_SESSION, Answer, CallRecord, Request, Selection, Setback

# The fields of a call that have a column of their own. `data` holds the others.
COLUMNS = ("session", "layer", "id", "request", "digest", "phase", "at", "client")


def _defaults(kind: type) -> dict[str, Any]:
    return {
        each.name: each.default if each.default_factory is MISSING else each.default_factory()
        for each in fields(kind)
    }


def _said(value: Any, defaults: dict[str, Any]) -> dict[str, Any]:
    return {name: own for name, usual in defaults.items() if (own := vars(value)[name]) != usual}


_REQUEST = _defaults(Request)
_CALL = {k: v for k, v in _defaults(CallRecord).items() if k not in (*COLUMNS, "answer")}
dumps = json.JSONEncoder(separators=(",", ":"), default=lambda each: _said(each, _REQUEST)).encode


def call_data(record: CallRecord) -> str:
    return dumps(_said(record, _CALL))


def call_from(columns: tuple[Any, ...], data: str, answer: str | None = None) -> CallRecord:
    """Raises ValueError or TypeError if the row is damaged."""
    values = json.loads(data)
    if values.get("narrowed") is True:  # ledger 1; a damaged one is read without being migrated
        values["narrowed"] = [EVERY_SESSION]
    record = CallRecord(**values, **dict(zip(COLUMNS, columns, strict=True)))
    record.phase = Phase(record.phase)
    record.selections = [Selection(*each) for each in record.selections]
    record.proposal = Selection(*record.proposal) if record.proposal else None
    record.answer = [Answer(*each) for each in json.loads(answer)] if answer else []
    return record


def request_from(values: dict[str, Any]) -> Request:
    """Raises TypeError or AttributeError if the row is damaged."""
    request = Request(**values)
    request.selected = [Selection(*each) for each in request.selected]
    request.default = [Selection(*each) for each in request.default]
    request.confirmed = [Selection(*each) for each in request.confirmed]
    for setbacks in (*request.seen.values(), *request.unseen.values()):
        setbacks[:] = [Setback(*each) for each in setbacks]
    if "if_typed" in values:
        request.if_typed = request_from(values["if_typed"])
    return request

"""News of shared calls that their team has not heard yet. It waits in the ledger's notes."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.core.state import EVERY_SESSION, CallRecord, Changes, Note
from gatekeeper.store import encoding

SESSION = EVERY_SESSION  # such notes are never pruned, and every event sees them
KIND = "unsent:"


def key_of(record: CallRecord) -> str:
    return KIND + json.dumps([*record.row, record.digest])


def notes_for(changes: Changes) -> dict[str, Note]:
    """A new call is not news: it is admitted in the team's own transaction."""
    return {
        key_of(record): Note(_encoded(record), is_shared=True)
        for before, record in changes.calls
        if record.team and before and record.phase is not Phase.RUNNING
        if record.holdable or Phase.NEVER_RAN in (before.phase, record.phase)
    }


def records(notes: Mapping[str, Any]) -> dict[str, CallRecord]:
    found = {}
    for key, value in notes.items():
        if key.startswith(KIND):
            with suppress(ValueError, TypeError, AttributeError):  # then its lease makes a hold
                found[key] = encoding.call_from(tuple(value[:-1]), value[-1])
    return found


def _encoded(record: CallRecord) -> list[Any]:
    return [*(getattr(record, name) for name in encoding.COLUMNS), encoding.call_data(record)]

"""A person's view of the holds in the ledger."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from sqlite3 import DatabaseError

from gatekeeper.core import progress
from gatekeeper.core.holds import hold_id
from gatekeeper.core.lifecycle import Signal
from gatekeeper.core.state import Record, State
from gatekeeper.core.verdicts import Decision
from gatekeeper.hosts.claude.events import HookEvent
from gatekeeper.store.audit import AuditLog
from gatekeeper.store.sqlite import database
from gatekeeper.store.sqlite.ledger import Ledger


def waiting_holds(folder: Path, now: float) -> dict[str, Record]:
    """By their ids, oldest first, with wall-clock times. One call is one hold in all layers."""
    if not database.was_made(folder):
        return {}
    with Ledger(folder).open("", now) as page:
        return {hold_id(hold): replace(hold, at=hold.at - page.skew) for hold in page.holds()}


def recover(folder: Path, now: float) -> Path | None:
    """If the ledger is damaged, start a new one with its holds. Returns where the old one is."""
    if not database.was_made(folder):
        return None
    ledger = Ledger(folder)
    try:
        _examine(ledger, now)
    except database.DamagedError as damage:
        kept = ledger.database.rebuild(damage)
    else:
        return None
    with ledger.open("", now) as page:  # nothing is left to tell what became of an open change
        for record in page.abandoned(lambda *_: True):
            progress.move(State(record.session, page.now), record, Signal.LOST)
    AuditLog(folder).record(HookEvent("recover", {}), Decision(facts={"folder": str(kept)}), None)
    return kept


def _examine(ledger: Ledger, now: float) -> None:
    with ledger.open("", now) as page:
        if page.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise DatabaseError("it fails SQLite's integrity check")
        page.holds()


def settle(folder: Path, ids: Collection[str], signal: Signal, now: float) -> None:
    ledger, audit = Ledger(folder), AuditLog(folder)
    for name, held in waiting_holds(folder, now).items():
        if name not in ids:
            continue
        with ledger.open(held.session, now) as page:
            for hold in page.holds():
                if hold.key == held.key:
                    progress.move(page.state(hold.layer), hold, signal)
        call = {"session_id": held.session, "tool_name": held.tool, "tool_use_id": held.id}
        facts = {"hold": name, "outcome": str(signal)}
        audit.record(HookEvent("settle", call), Decision(facts=facts), None)

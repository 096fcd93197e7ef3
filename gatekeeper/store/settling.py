"""A person's view of the holds in the ledger."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from sqlite3 import DatabaseError

from gatekeeper.core.calls.holds import hold_id
from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.model import Layer
from gatekeeper.core.state import CallRecord
from gatekeeper.folders import StateError
from gatekeeper.store.audit import AuditEntry, AuditLog
from gatekeeper.store.ledger import Ledger
from gatekeeper.store.sqlite import database
from gatekeeper.store.sqlite.transaction import SqliteStore
from gatekeeper.store.team.teams import Teams


def waiting_holds(folder: Path) -> dict[str, CallRecord]:
    """By their ids, oldest first, with wall-clock times. One call is one hold in all layers."""
    if not database.was_made(folder):
        return {}
    with closing(Ledger(folder)) as ledger, ledger.open() as transaction:
        holds = transaction.holds()
    waiting: dict[str, CallRecord] = {}
    for hold in holds:
        if not hold.monitored or hold_id(hold) not in waiting:
            waiting[hold_id(hold)] = replace(hold, at=hold.at - transaction.skew)
    return waiting


def exchange_holds(folder: Path, layers: Sequence[Layer]) -> StateError | None:
    """Tell the teams what was settled here, and fetch their holds. Returns why that failed."""
    if not database.was_made(folder) and not any(each.policy.team for each in layers):
        return None
    with closing(Ledger(folder)) as ledger, closing(Teams(ledger)) as teams:
        try:
            if fault := teams.send():
                return fault
            teams.fetch_holds(layers, os.environ)
        except StateError as error:
            return error
    return None


def settle(folder: Path, ids: Collection[str], signal: Signal) -> None:
    with closing(Ledger(folder)) as ledger, ledger.open() as transaction:
        holds = [hold for hold in transaction.holds() if hold_id(hold) in ids]
        ledger.settle(transaction, holds, lambda *_: signal)
    for name, hold in {hold_id(hold): hold for hold in holds}.items():
        entry = AuditEntry("settle", hold.session, hold.id, hold.tool, hold=name, outcome=signal)
        AuditLog(folder).record(entry)


def recover(folder: Path) -> Path | None:
    """If the ledger is damaged, start a new one with its holds. Returns where the old one is."""
    if not database.was_made(folder):
        return None
    store = SqliteStore(folder)
    try:
        with closing(store), store.transaction() as transaction:
            if transaction.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise DatabaseError("it fails SQLite's integrity check")
            transaction.holds()
    except database.DamagedError as damage:
        kept = store.database.rebuild(damage)
    else:
        return None
    with closing(Ledger(folder)) as ledger, ledger.open() as fresh:
        # Nothing is left to tell what became of an open change.
        ledger.settle(fresh, fresh.running(None), lambda *_: Signal.LOST)
    AuditLog(folder).record(AuditEntry("recover", folder=str(kept)))
    return kept

"""A person's view of the holds in the ledger."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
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

_SIGNALS = {True: Signal.APPLIED, False: Signal.NOT_APPLIED, None: Signal.RELEASED}


class Holds:
    """Those of one ledger, and of the teams that it shares them with."""

    def __init__(self, teams: Teams) -> None:
        self._teams, self._ledger = teams, teams.ledger

    @property
    def _has_ledger(self) -> bool:
        return self._ledger.folder is None or database.was_made(self._ledger.folder)

    def waiting(self) -> dict[str, CallRecord]:
        """By their ids, oldest first, at wall-clock times. One call is one hold in all layers."""
        if not self._has_ledger:
            return {}
        with self._ledger.open() as transaction:
            holds = transaction.holds()
        waiting: dict[str, CallRecord] = {}
        for hold in holds:
            if not hold.monitored or hold_id(hold) not in waiting:
                waiting[hold_id(hold)] = replace(hold, at=hold.at - transaction.skew)
        return waiting

    def exchange(self, layers: Sequence[Layer]) -> StateError | None:
        """Tell the teams what was settled here, and fetch their holds. Returns why that failed."""
        if not self._has_ledger and not any(each.policy.team for each in layers):
            return None
        try:
            if fault := self._teams.send():
                return fault
            self._teams.fetch_holds(layers, os.environ)
        except StateError as error:
            return error
        return None

    def settle(self, ids: Collection[str], applied: bool | None) -> None:
        """`applied` is None if the person lifts the holds without saying what they found."""
        signal = _SIGNALS[applied]
        with self._ledger.open() as transaction:
            holds = [hold for hold in transaction.holds() if hold_id(hold) in ids]
            self._ledger.settle(transaction, holds, lambda *_: signal)
        if audit := self._ledger.audit:
            for name, hold in {hold_id(hold): hold for hold in holds}.items():
                about = hold.session, hold.id, hold.tool
                audit.record(AuditEntry("settle", *about, hold=name, outcome=signal))


@contextmanager
def holds_in(folder: Path) -> Iterator[Holds]:
    with closing(Ledger(folder)) as ledger, closing(Teams(ledger)) as teams:
        yield Holds(teams)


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

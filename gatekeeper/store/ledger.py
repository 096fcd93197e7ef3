"""A store together with what backs it up: the markers of missed endings, and the audit log."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from gatekeeper import system
from gatekeeper.core.calls import progress
from gatekeeper.core.calls.lifecycle import Phase, Signal
from gatekeeper.core.decision import Details
from gatekeeper.core.state import CallRecord, Changes, LayerSnapshot, Note, Snapshot
from gatekeeper.folders import StateError
from gatekeeper.store import unsent
from gatekeeper.store.audit import AuditLog
from gatekeeper.store.markers import Markers, ending_in
from gatekeeper.store.memory import MemoryStore
from gatekeeper.store.protocol import Store, Transaction
from gatekeeper.store.sqlite.transaction import SqliteStore

# What has become of a call that is running or held, or None to leave it as it is.
Fate = Callable[[CallRecord, float], Signal | None]
_ABANDONED_SECONDS = 86400


def fate_of_abandoned(call: CallRecord, age: float) -> Signal | None:
    """A host that crashed never ended its conversation, so its open calls are found from others."""
    is_gone = call.client is not None and not system.is_running(call.client)
    return Signal.LOST if is_gone or age > _ABANDONED_SECONDS else None


class Ledger:
    """With no folder it is all in memory, and nothing is logged."""

    def __init__(self, folder: Path | None, clock: Callable[[], float] | None = None) -> None:
        self.folder, self.markers = folder, Markers(folder)
        self.audit = AuditLog(folder) if folder else None
        self.store: Store = (
            SqliteStore(folder, clock) if folder else MemoryStore(clock or time.time)
        )
        self.has_unsent = False  # there may be news for a team

    @contextmanager
    def open(self, *, syncs: bool = True) -> Iterator[Transaction]:
        """A transaction, once the endings that the store missed have been entered."""
        if unclosed := self.markers.unclosed():
            self.close_calls(lambda call, _: ending_in(unclosed, call.session, call.id))
            self.markers.clear_unclosed(unclosed)
        with self.store.transaction(syncs=syncs) as transaction:
            yield transaction

    def close(self) -> None:
        self.store.close()

    def peek(self, session: str) -> Snapshot:
        """The notes alone. They only ever spare a question, so a store at fault gives none."""
        with suppress(StateError):
            return Snapshot(session, time.time(), *self.store.peek(session))
        return Snapshot(session, time.time())

    def apply(
        self, transaction: Transaction, session: str, changes: Changes, details: Details
    ) -> None:
        """A hold is logged before the commit, so that no crash leaves it in the store alone."""
        transaction.apply(session, changes)
        if news := unsent.notes_for(changes):
            transaction.apply(unsent.SESSION, Changes(notes=news))
            self.has_unsent = True
        for before, record in (each for each in changes.calls if not each.after.made_by):
            phases = (before.phase if before else None, record.phase)
            if record.holdable and Phase.HELD in phases and self.audit:
                with suppress(StateError):
                    self.audit.record_hold(record)
            elif record.holdable and phases[0] is Phase.RUNNING and phases[1] is not Phase.RUNNING:
                details.closed.append(record.key)

    def note(self, session: str, notes: Mapping[str, Note]) -> None:
        with self.open() as transaction:
            transaction.apply(session, Changes(notes=notes))

    def close_calls(self, fate: Fate) -> None:
        """End the running calls, of any conversation, for which `fate(call, age)` has a signal."""
        with self.store.transaction() as transaction:
            self.settle(transaction, transaction.running(None), fate)

    def close_call(self, session: str, id: str, signal: Signal) -> None:
        self.close_calls(lambda e, _: signal if (e.session, e.id) == (session, id) else None)

    def settle(self, transaction: Transaction, calls: list[CallRecord], fate: Fate) -> None:
        sessions: dict[str, list[tuple[CallRecord, Signal]]] = {}
        for call in calls:
            if signal := fate(call, transaction.now - call.at):
                sessions.setdefault(call.session, []).append((call, signal))
        for session, ended in sessions.items():
            layers = {
                e.layer: LayerSnapshot(transaction.request(session, e.layer)) for e, _ in ended
            }
            snapshot = Snapshot(
                session, transaction.now, layers=layers, calls=[e for e, _ in ended]
            )
            changes = progress.settle(snapshot, {each.id: signal for each, signal in ended})
            self.apply(transaction, session, changes, Details())

    def restate_holds(self) -> None:
        """In a new file of the audit log, or rotation would drop the lines of an old hold."""
        if self.audit and self.store.exists:
            with suppress(StateError), self.open() as transaction:
                for hold in (each for each in transaction.holds() if not each.made_by):
                    self.audit.record_hold(hold)

    def prune(self) -> bool:
        """Drop some old state. Returns whether there may be more to drop."""
        if self.store.exists:
            with suppress(StateError), self.open() as transaction:
                return transaction.prune()
        return False

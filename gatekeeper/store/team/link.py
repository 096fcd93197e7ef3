"""Keeps a member's ledger and their team's store in step.

The ledger has all of the member's calls, and a copy of each of the team's holds, so that only a
call's admission needs the database. What happens to a shared call waits as an `unsent` note in
the ledger until the team has it.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace

from gatekeeper import system
from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.core.model import Layer
from gatekeeper.core.state import CallChange, CallRecord, Changes, Note
from gatekeeper.store import unsent
from gatekeeper.store.ledger import Ledger
from gatekeeper.store.protocol import Transaction
from gatekeeper.store.team import sharing
from gatekeeper.store.team.postgres import PostgresStore, PostgresTransaction, ids_of
from gatekeeper.store.team.sharing import identity


class TeamLink:
    """Every method may raise StateError. The ledger is never locked while the network is used."""

    def __init__(self, ledger: Ledger, database: str, team: str) -> None:
        self.ledger, self.database, self.team = ledger, database, team
        self.store = PostgresStore(database, team)
        self._renewed = 0.0
        # Every transaction is about the ledger too, so that its processes' news keeps its order.
        self._member = f"ledger {system.machine_name()} {ledger.folder or id(ledger)}"

    def transaction(self, about: Iterable[str]) -> AbstractContextManager[PostgresTransaction]:
        """`about` are calls' digests, and the owners of windows."""
        return self.store.transaction([self._member, *about])

    def has(self, record: CallRecord) -> bool:
        return (record.database, record.team) == (self.database, self.team)

    def send(self) -> None:
        """Tell the team what has become of its calls here."""
        waiting = unsent.records(self.ledger.peek(unsent.SESSION).notes).values()
        if not (digests := {each.digest for each in waiting if self.has(each)}):
            return
        with self.transaction(digests) as shared:
            with self.ledger.open() as local:
                notes = unsent.records(local.notes(unsent.SESSION))
            sent = {key: e for key, e in notes.items() if self.has(e) and e.digest in digests}
            for record in sorted(sent.values(), key=lambda each: each.holdable):
                _tell(shared, record, local.now)
        with self.ledger.open() as local:
            left = unsent.records(local.notes(unsent.SESSION))
            done = {key: Note(None) for key, record in sent.items() if left.get(key) == record}
            local.apply(unsent.SESSION, Changes(notes=done))

    @contextmanager
    def open(
        self, layers: Sequence[Layer], about: Iterable[str] = ()
    ) -> Iterator[PostgresTransaction]:
        """A transaction of the team's, once `layers` have its holds and no others."""
        self.send()
        with self.transaction(about) as shared:
            with self.ledger.open() as local:
                own = list(filter(self.has, local.holds()))
            known = {identity(each): each for each in shared.holds()}
            for hold in (each for each in own if identity(each) not in known):
                if found := find(shared, hold):
                    known[identity(hold)] = found
                else:  # the database was replaced, or put back from a backup
                    _tell(shared, hold, local.now)
            if known:
                with self.ledger.open() as local:
                    self._mirror(local, list(known.values()), layers, shared.now)
            yield shared

    def renew(self, running: Sequence[CallRecord], now: float) -> None:
        """Extend the leases of these calls, when a third of one has passed."""
        due = [each for each in running if now - each.at > each.lease / 3]
        if due and time.monotonic() - self._renewed > min(each.lease for each in due) / 3:
            with self.transaction(each.digest for each in due) as shared:
                for record in due:
                    shared.renew(sharing.shared_form(record, shared.now))
            self._renewed = time.monotonic()

    def _mirror(
        self, local: Transaction, shared: list[CallRecord], layers: Sequence[Layer], now: float
    ) -> None:
        newer = set(map(identity, unsent.records(local.notes(unsent.SESSION)).values()))
        news = {identity(each): each for each in shared if identity(each) not in newer}
        own = [each for each in (*local.holds(), *local.running(None)) if self.has(each)]
        for hold in own:
            if hold.phase is Phase.HELD and (theirs := news.get(identity(hold))):
                self._follow(local, hold, theirs)
        present = set(map(identity, own))
        for key, hold in news.items():
            fitting = [each for each in layers if each.monitor == hold.monitored]
            if hold.phase is Phase.HELD and key not in present and fitting:
                layer = max(fitting, key=lambda each: bool(each.policy.contract(hold.tool)))
                copy = replace(hold, layer=layer.key, at=local.now - (now - hold.at), windows={})
                copy.database, copy.team, copy.held_at = self.database, self.team, None
                local.apply(copy.session, Changes(calls=[CallChange(None, copy)]))

    def _follow(self, local: Transaction, hold: CallRecord, theirs: CallRecord) -> None:
        if theirs.phase is not Phase.HELD:
            signal = sharing.signal_for(theirs)
            self.ledger.settle(local, [replace(hold, resent=theirs.resent)], lambda *_: signal)
            local.apply(unsent.SESSION, Changes(notes={unsent.key_of(hold): Note(None)}))
        elif theirs.narrowed != hold.narrowed:
            change = CallChange(hold, replace(hold, narrowed=theirs.narrowed))
            local.apply(hold.session, Changes(calls=[change]))


def find(shared: PostgresTransaction, own: CallRecord) -> CallRecord | None:
    found = shared.calls(own.session, sharing.layer_name(own.monitored), ids_of(own))
    return next((each for each in found if each.digest == own.digest), None)


def _tell(shared: PostgresTransaction, own: CallRecord, local_now: float) -> None:
    before = find(shared, own)
    if after := sharing.merged(before, own, shared.now - (local_now - own.at)):
        shared.apply(after.session, Changes(calls=[CallChange(before, after)]))

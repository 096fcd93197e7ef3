"""The ledger: loads the state that an event needs, and saves what the decision changed."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, TypeVar

from gatekeeper.core import progress
from gatekeeper.core.lifecycle import Phase
from gatekeeper.core.model import Layer
from gatekeeper.core.state import Conversation, Record, Selection, Setback, State
from gatekeeper.core.verdicts import Finding, Stage, Verdict
from gatekeeper.folders import StateError
from gatekeeper.store.audit import AuditLog, place_of
from gatekeeper.store.markers import Markers, ending_in
from gatekeeper.store.sqlite import clock
from gatekeeper.store.sqlite.database import Database

EVERY_SESSION = "*"
KEEP_SECONDS = 30 * 86400  # closed calls and idle conversations; a hold is kept for ever
_PRUNE_BATCH = 2000
_PRUNE_EVERY = 64  # new calls, which pay for dropping twice as many old ones

_RECORD = "SELECT session, layer, id, request, digest, phase, at, data FROM calls"
_COLUMNS = ("session", "layer", "id", "request", "digest", "phase", "at")
_DEFAULTS = {
    each.name: each.default if each.default_factory is MISSING else each.default_factory()
    for each in fields(Record)
    if each.name not in (*_COLUMNS, "answer")
}
_T = TypeVar("_T")
_dumps = json.JSONEncoder(separators=(",", ":")).encode


class Ledger:
    """With no folder it lives in memory, for dry runs.

    A `steady` ledger goes by its own clock, whatever time it is told.
    """

    def __init__(self, folder: Path | None, *, steady: bool = True) -> None:
        self.database, self.markers = Database(folder), Markers(folder)
        self.audit = AuditLog(folder) if folder else None
        self.steady = steady and folder is not None
        self.facts: dict[str, list[Any]] | None = None

    def for_event(self) -> Ledger:
        """The same ledger, which gathers in `facts` the changes that began or ended."""
        view = copy(self)
        view.facts = {}
        return view

    @contextmanager
    def open(self, session: str, now: float, client: int | None = None) -> Iterator[Page]:
        """One transaction. Whatever was loaded through the page and changed is saved at its end."""
        with self.database.transaction() as connection:
            reading, is_due = clock.read(connection) if self.steady else (None, False)
            page = Page(self.database, connection, session, reading.at if reading else now, client)
            page.skew = reading.at - reading.wall if reading else 0.0
            if unclosed := self.markers.unclosed():
                self._catch_up(connection, page.now, unclosed)
            if is_due:
                self.markers.prepare()
                page.prune()
            yield page
            self._save(page)
        self.markers.clear_unclosed(unclosed)

    def restate_holds(self, now: float) -> None:
        """In a new file of the audit log, or rotation would drop the lines of an old hold."""
        if self.audit and self.database.path and self.database.path.exists():
            with suppress(StateError), self.open("", now) as page:
                for hold in page.holds():
                    self.audit.record_hold(hold)

    def _catch_up(self, connection: sqlite3.Connection, now: float, unclosed: set[str]) -> None:
        """Close the calls whose ends were reported while the ledger could not be written."""
        query = "SELECT session, id FROM calls INDEXED BY running_calls WHERE phase = 'running'"
        for session, call in dict.fromkeys(connection.execute(query).fetchall()):
            if ending := ending_in(unclosed, session, call):
                page = Page(self.database, connection, session, now, None)
                for record in page.open_calls():
                    if record.id == call:
                        progress.move(page.state(record.layer), record, ending)
                self._save(page)

    def _save(self, page: Page) -> None:
        """A hold is logged before the commit, so that no crash leaves it in the ledger alone."""
        for record, before in page.save():
            if self.audit and Phase.HELD in (before, record.phase):
                with suppress(StateError):
                    self.audit.record_hold(record)
            elif self.facts is not None and record.phase is Phase.RUNNING:
                self.facts.setdefault("holdable", []).append(place_of(record))
            elif self.facts is not None and before == Phase.RUNNING:
                self.facts.setdefault("closed", []).append(record.key)


class Page:
    def __init__(
        self,
        database: Database,
        connection: sqlite3.Connection,
        session: str,
        now: float,
        client: int | None,
    ) -> None:
        self.database, self.execute = database, connection.execute
        self.session, self.now, self.client = session, now, client
        self.digest = database.digest
        self.skew = 0.0  # how far the ledger's clock is ahead of the wall clock
        self.secret: str | None = None  # the judged call's own text, which seals its answer
        self._states: dict[str, tuple[State, str]] = {}
        self._records: dict[tuple[str, str, str], tuple[Record, tuple[str, str]]] = {}

    def state(self, layer: str, first: Callable[[], Conversation] = Conversation) -> State:
        """This session's state in the layer with that key. `first` makes it, if there is none."""
        if layer not in self._states:
            query = "SELECT data FROM conversations WHERE session = ? AND layer = ?"
            row = self.execute(query, (self.session, layer)).fetchone()
            conversation = _decoded(_conversation, row[0]) if row else first()
            saved = row[0] if row else _dumps(vars(conversation))
            self._states[layer] = State(self.session, self.now, conversation), saved
        return self._states[layer][0]

    def calls(self, layer: Layer, ids: Collection[str]) -> dict[str, Record]:
        query = "WHERE session = ? AND layer = ? AND id = ?"
        return {r.id: r for each in ids for r in self._select(query, self.session, layer.key, each)}

    def running(self, layer: Layer) -> dict[str, Record]:
        query = "INDEXED BY running_calls WHERE phase = 'running' AND session = ? AND layer = ?"
        return {record.id: record for record in self._select(query, self.session, layer.key)}

    def open_calls(self) -> list[Record]:
        """This session's running calls, in every layer."""
        query = "INDEXED BY running_calls WHERE phase = 'running' AND session = ?"
        return self._select(query, self.session)

    def twin(self, layer: Layer, request: int, digest: str, call_id: str) -> Record | None:
        query = (
            "INDEXED BY same_calls WHERE phase != 'never_ran' AND session = ? AND layer = ? "
            "AND request = ? AND digest = ? AND id != ? ORDER BY rowid DESC LIMIT 1"
        )
        found = self._select(query, self.session, layer.key, request, digest, call_id)
        return found[0] if found else None

    def holds(self) -> list[Record]:
        return self._select("INDEXED BY holds WHERE phase = 'held' ORDER BY at")

    def abandoned(self, is_gone: Callable[[int | None, float], bool]) -> list[Record]:
        """Other conversations' open calls, of which `is_gone(client, age)` is true."""
        rows = self.execute(
            "SELECT rowid, client, at FROM calls INDEXED BY running_calls "
            "WHERE phase = 'running' AND session != ?",
            (self.session,),
        ).fetchall()
        gone = (row for row, client, at in rows if is_gone(client, self.now - at))
        return [record for row in gone for record in self._select("WHERE rowid = ?", row)]

    def windows(self, layer: Layer, lengths: Mapping[str, float], call_id: str) -> dict[str, int]:
        query = (
            "SELECT count(*) FROM spending WHERE layer = ? AND owner = ? AND at > ? "
            "AND NOT (session = ? AND id = ?)"
        )
        return {
            owner: self.execute(
                query, (layer.key, owner, self.now - length, self.session, call_id)
            ).fetchone()[0]
            for owner, length in lengths.items()
        }

    def unseal(self, record: Record) -> None:
        """Fill in the answer that this same call was given before."""
        query = "SELECT answer FROM calls WHERE session = ? AND layer = ? AND id = ?"
        (sealed,) = self.execute(query, (record.session, record.layer, record.id)).fetchone()
        if sealed:
            rows: list[Any] = _decoded(list, self._seal(record, sealed))
            record.answer = [Finding(Stage[row[0]], Verdict[row[1]], *row[2:]) for row in rows]

    def mark(self, text: str, session: str | None = None) -> None:
        """Remember that `text` came up in this session, or in `session`, without keeping it."""
        row = (session or self.session, self.digest(text), self.now)
        self.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", row)

    def is_marked(self, text: str) -> bool:
        query = "SELECT 1 FROM marks WHERE session IN (?, ?) AND digest = ?"
        found = self.execute(query, (self.session, EVERY_SESSION, self.digest(text))).fetchone()
        return found is not None

    def prune(self) -> int:
        """Drop some of the oldest rows that nothing needs any more. Returns how many calls."""
        limit, dropped = self.now - KEEP_SECONDS, self._prune_calls(_PRUNE_BATCH)
        self.execute("DELETE FROM marks WHERE at < ? AND session != ?", (limit, EVERY_SESSION))
        self.execute(
            "DELETE FROM conversations WHERE at < ? AND NOT EXISTS (SELECT 1 FROM calls "
            "WHERE calls.session = conversations.session AND calls.layer = conversations.layer)",
            (limit,),
        )
        idle = "SELECT session FROM origins GROUP BY session HAVING max(at) < ?"
        self.execute(f"DELETE FROM origins WHERE session IN ({idle})", (limit,))
        return dropped

    def _prune_calls(self, most: int) -> int:
        """Its cost does not grow with the ledger, since rows stand in the order of their age."""
        key = "session, layer, id, owner"
        expired = f"SELECT {key} FROM spending WHERE until < ? LIMIT ?"
        self.execute(f"DELETE FROM spending WHERE ({key}) IN ({expired})", (self.now, 4 * most))
        oldest = "SELECT rowid FROM calls WHERE phase NOT IN ('held', 'running') ORDER BY rowid"
        query = f"DELETE FROM calls WHERE at < ? AND rowid IN ({oldest} LIMIT ?)"
        return self.execute(query, (self.now - KEEP_SECONDS, most)).rowcount

    def save(self) -> list[tuple[Record, str | None]]:
        """Returns the holdable calls that changed or are running, with their earlier states."""
        noted: dict[int, tuple[Record, str | None]] = {}
        for key, (state, saved) in self._states.items():
            if (data := _dumps(vars(state.conversation))) != saved:
                row = (self.session, key, self.now, data)
                self.execute("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?)", row)
            for record in state.records.values():
                known = self._records.get((record.session, record.layer, record.id))
                if is_new := known is None or known[0] is not record:
                    self._insert(record)
                if is_new or record.phase is Phase.RUNNING:
                    noted[id(record)] = record, None
        for record, before in self._records.values():
            if (now := _stored(record)) != before:
                self._update(record, now, was_free=before[0] == Phase.NEVER_RAN)
                noted[id(record)] = record, before[0]
        return [(record, before) for record, before in noted.values() if record.holdable]

    def _select(self, where: str, *values: object) -> list[Record]:
        """A call is one object, however many queries find it."""
        records = []
        for *columns, data in self.execute(f"{_RECORD} {where}", values).fetchall():
            key = (columns[0], columns[1], columns[2])
            if key not in self._records:
                record = _decoded(_record, data, dict(zip(_COLUMNS, columns, strict=True)))
                self._records[key] = record, (record.phase, data)
            records.append(self._records[key][0])
        return records

    def _insert(self, record: Record) -> None:
        key = (record.session, record.layer, record.id)
        if earlier := self._records.pop(key, None):
            self._make_way_for(record, earlier[0])
        rows = [(f.stage.name, f.verdict.name, *f[2:]) for f in record.answer]
        answer = self._seal(record, _dumps(rows).encode()) if rows else None
        phase, data = _stored(record)
        row = (*key, record.request, record.digest, phase, record.at, data, answer, self.client)
        query = "INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        if (self.execute(query, row).lastrowid or 0) % _PRUNE_EVERY == 0 and self.database.path:
            self._prune_calls(2 * _PRUNE_EVERY)
        self._charge_windows(record)

    def _make_way_for(self, record: Record, earlier: Record) -> None:
        """The same call, judged anew, takes its old place. Another call only shares its id."""
        where = "WHERE session = ? AND layer = ? AND id = ?"
        key = (record.session, record.layer, record.id)
        if earlier.digest == record.digest:
            self.execute(f"DELETE FROM spending {where}", key)
            return
        renamed = f"{record.id}~{os.urandom(4).hex()}"
        for table in ("calls", "spending"):
            self.execute(f"UPDATE {table} SET id = ? {where}", (renamed, *key))

    def _update(self, record: Record, stored: tuple[str, str], *, was_free: bool) -> None:
        key = (record.session, record.layer, record.id)
        where = "WHERE session = ? AND layer = ? AND id = ?"
        self.execute(f"UPDATE calls SET phase = ?, data = ? {where}", (*stored, *key))
        if record.windows and record.phase is Phase.NEVER_RAN:
            self.execute(f"DELETE FROM spending {where}", key)
        elif was_free:
            self._charge_windows(record)

    def _charge_windows(self, record: Record) -> None:
        for owner, length in record.windows.items() if record.phase is not Phase.NEVER_RAN else ():
            row = (record.session, record.layer, record.id, owner, record.at, record.at + length)
            self.execute("INSERT OR REPLACE INTO spending VALUES (?, ?, ?, ?, ?, ?)", row)

    def _seal(self, record: Record, data: bytes) -> bytes:
        return self.database.seal(data, f"{record.key}/{record.layer}/{record.at!r}/{self.secret}")


def _stored(record: Record) -> tuple[str, str]:
    values = vars(record)
    data = {name: values[name] for name, default in _DEFAULTS.items() if values[name] != default}
    return str(record.phase), _dumps(data)


def _decoded(build: Callable[..., _T], text: str | bytes, *more: object) -> _T:
    """SQLite does not notice a changed byte inside a value."""
    try:
        return build(json.loads(text), *more)
    except (ValueError, TypeError, AttributeError):
        raise sqlite3.DatabaseError("a row cannot be read") from None


def _record(data: dict[str, Any], columns: dict[str, Any]) -> Record:
    record = Record(**data, **columns)
    record.phase = Phase(record.phase)
    record.selections = [Selection(*each) for each in record.selections]
    return record


def _conversation(data: dict[str, Any]) -> Conversation:
    request = Conversation(**data)
    request.selected = [Selection(*each) for each in request.selected]
    request.default = [Selection(*each) for each in request.default]
    for setbacks in (*request.seen.values(), *request.unseen.values()):
        setbacks[:] = [Setback(*each) for each in setbacks]
    return request

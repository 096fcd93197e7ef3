"""The store's queries, in SQLite."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.core.destinations.origins import DIGEST_BYTES, MOST_DIGESTS, MOST_SIGHTINGS
from gatekeeper.core.state import EVERY_SESSION, CallRecord, Changes, Request, Sighting
from gatekeeper.store import encoding
from gatekeeper.store.encoding import dumps
from gatekeeper.store.markers import Markers
from gatekeeper.store.protocol import KEEP_SECONDS
from gatekeeper.store.sqlite import clock
from gatekeeper.store.sqlite.database import Database

_PRUNE_BATCH = 2000
_PRUNE_EVERY = 64  # new calls, which pay for dropping twice as many old ones
_CALLS = f"SELECT {', '.join(encoding.COLUMNS)}, data, answer FROM calls"
_ROW = "WHERE session = ? AND layer = ? AND id = ?"
_ORIGINS = "FROM origins WHERE session = ? AND layer = ? AND pool"
_SEEN = "seen"  # beside the pools, which have one row each, this has a row for each result


class SqliteStore:
    """Unless it is given a `clock`, it goes by its own, which the wall clock cannot move."""

    def __init__(self, folder: Path, clock: Callable[[], float] | None = None) -> None:
        self.database, self._clock = Database(folder), clock

    @property
    def exists(self) -> bool:
        return self.database.path.exists()

    @contextmanager
    def transaction(self, *, syncs: bool = True) -> Iterator[SqliteTransaction]:
        with self.database.transaction(syncs=syncs) as connection:
            transaction = SqliteTransaction(connection, self.database.key)
            if self._clock:
                transaction.now = self._clock()
            else:
                sample, is_due = clock.read(connection)
                transaction.now, transaction.skew = sample.at, sample.at - sample.wall
                if is_due:
                    Markers(self.database.path.parent).prepare()
                    transaction.prune()
            yield transaction

    def peek(self, session: str) -> tuple[bytes, Mapping[str, Any]]:
        if not self.exists:
            return b"", {}
        with self.database.transaction(only_reads=True) as connection:
            return self.database.key, SqliteTransaction(connection, b"").notes(session)

    def close(self) -> None:
        self.database.close()


class SqliteTransaction:
    def __init__(self, connection: sqlite3.Connection, key: bytes) -> None:
        self.execute, self.key, self.now, self.skew = connection.execute, key, 0.0, 0.0

    def notes(self, session: str) -> Mapping[str, Any]:
        query = "SELECT key, value FROM notes WHERE session IN (?, ?)"
        with _decoding():
            return {k: json.loads(v) for k, v in self.execute(query, (EVERY_SESSION, session))}

    def request(self, session: str, layer: str) -> Request | None:
        query = "SELECT data FROM conversations WHERE session = ? AND layer = ?"
        row = self.execute(query, (session, layer)).fetchone()
        with _decoding():
            return encoding.request_from(json.loads(row[0])) if row else None

    def calls(self, session: str, layer: str, ids: Collection[str]) -> list[CallRecord]:
        return [record for each in ids for record in self._select(_ROW, session, layer, each)]

    def running(self, session: str | None) -> list[CallRecord]:
        query = "INDEXED BY running_calls WHERE phase = 'running'"
        if session is None:
            return self._select(query)
        return self._select(f"{query} AND session = ?", session)

    def previous_attempt(
        self, session: str, layer: str, request: int, digest: str, call: str
    ) -> CallRecord | None:
        query = (
            "INDEXED BY same_calls WHERE phase != 'never_ran' AND session = ? AND layer = ? "
            "AND request = ? AND digest = ? AND id != ? ORDER BY rowid DESC LIMIT 1"
        )
        return next(iter(self._select(query, session, layer, request, digest, call)), None)

    def holds(self) -> list[CallRecord]:
        return self._select("INDEXED BY holds WHERE phase = 'held' ORDER BY at")

    def spent(self, layer: str, owner: str, since: float, session: str, call: str) -> int:
        query = (
            "SELECT count(*) FROM spending WHERE layer = ? AND owner = ? AND at > ? "
            "AND NOT (session = ? AND id = ?)"
        )
        return int(self.execute(query, (layer, owner, since, session, call)).fetchone()[0])

    def pools(self, session: str, layer: str) -> Mapping[str, bytes]:
        return dict(self.execute(f"SELECT pool, digests {_ORIGINS} != ?", (session, layer, _SEEN)))

    def sightings(self, session: str, layer: str) -> list[Sighting]:
        query = f"SELECT tool, call, digests {_ORIGINS} = ? ORDER BY rowid"
        return [Sighting(*row) for row in self.execute(query, (session, layer, _SEEN))]

    def apply(self, session: str, changes: Changes) -> None:
        for layer, request in changes.requests.items():
            row = (session, layer, self.now, dumps(request))
            self.execute("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?)", row)
        for before, record in changes.calls:
            self._update(before, record) if before else self._insert(record)
        for key, (value, is_shared) in changes.notes.items():
            query = "DELETE FROM notes WHERE session IN (?, ?) AND key = ?"
            self.execute(query, (EVERY_SESSION, session, key))
            if value is not None:
                note = (EVERY_SESSION if is_shared else session, key, self.now, dumps(value))
                self.execute("INSERT INTO notes VALUES (?, ?, ?, ?)", note)
        for layer, pools in changes.pools.items():
            for pool, digests in pools.items():
                self._add_origin("REPLACE", session, layer, pool, Sighting("", "", digests))
        for layer, sighting in changes.sightings.items():
            self._add_origin("IGNORE", session, layer, _SEEN, sighting)
            self.execute(
                "DELETE FROM origins WHERE rowid IN (SELECT id FROM (SELECT rowid AS id, "
                "sum(length(digests)) OVER newer AS size, count(*) OVER newer AS calls "
                f"{_ORIGINS} = ? WINDOW newer AS (ORDER BY rowid DESC)) "
                "WHERE size > ? OR calls > ?)",
                (session, layer, _SEEN, MOST_DIGESTS * DIGEST_BYTES, MOST_SIGHTINGS),
            )

    def prune(self) -> bool:
        limit, dropped = self.now - KEEP_SECONDS, self._prune_calls(_PRUNE_BATCH)
        self.execute("DELETE FROM notes WHERE at < ? AND session != ?", (limit, EVERY_SESSION))
        self.execute(
            "DELETE FROM conversations WHERE at < ? AND NOT EXISTS (SELECT 1 FROM calls "
            "WHERE calls.session = conversations.session AND calls.layer = conversations.layer)",
            (limit,),
        )
        idle = "SELECT session FROM origins GROUP BY session HAVING max(at) < ?"
        self.execute(f"DELETE FROM origins WHERE session IN ({idle})", (limit,))
        return dropped > 0

    def _prune_calls(self, most: int) -> int:
        """Its cost does not grow with the ledger, since rows stand in the order of their age."""
        key = "session, layer, id, owner"
        expired = f"SELECT {key} FROM spending WHERE until < ? LIMIT ?"
        self.execute(f"DELETE FROM spending WHERE ({key}) IN ({expired})", (self.now, 4 * most))
        oldest = "SELECT rowid FROM calls WHERE phase NOT IN ('held', 'running') ORDER BY rowid"
        query = f"DELETE FROM calls WHERE at < ? AND rowid IN ({oldest} LIMIT ?)"
        return self.execute(query, (self.now - KEEP_SECONDS, most)).rowcount

    def _select(self, where: str, *values: object) -> list[CallRecord]:
        rows = self.execute(f"{_CALLS} {where}", values).fetchall()
        with _decoding():
            return [encoding.call_from(row[:-2], *row[-2:]) for row in rows]

    def _insert(self, record: CallRecord) -> None:
        if earlier := self.execute(f"SELECT digest FROM calls {_ROW}", record.row).fetchone():
            if earlier[0] == record.digest:
                self.execute(f"DELETE FROM spending {_ROW}", record.row)
            else:
                renamed = f"{record.id}~{os.urandom(4).hex()}"
                for table in ("calls", "spending"):
                    self.execute(f"UPDATE {table} SET id = ? {_ROW}", (renamed, *record.row))
        data, answer = encoding.call_data(record), dumps(record.answer) if record.answer else None
        row = (*record.row, record.request, record.digest, str(record.phase), record.at)
        query = "INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        number = self.execute(query, (*row, data, answer, record.client)).lastrowid or 0
        if number % _PRUNE_EVERY == 0:
            self._prune_calls(2 * _PRUNE_EVERY)
        self._charge_windows(record)

    def _update(self, before: CallRecord, record: CallRecord) -> None:
        stored = (str(record.phase), encoding.call_data(record))
        self.execute(f"UPDATE calls SET phase = ?, data = ? {_ROW}", (*stored, *record.row))
        if record.windows and record.phase is Phase.NEVER_RAN:
            self.execute(f"DELETE FROM spending {_ROW}", record.row)
        elif before.phase is Phase.NEVER_RAN:
            self._charge_windows(record)

    def _charge_windows(self, record: CallRecord) -> None:
        for owner, length in record.windows.items() if record.phase is not Phase.NEVER_RAN else ():
            row = (*record.row, owner, record.at, record.at + length)
            self.execute("INSERT OR REPLACE INTO spending VALUES (?, ?, ?, ?, ?, ?)", row)

    def _add_origin(self, on_clash: str, session: str, layer: str, pool: str, of: Sighting) -> None:
        row = (session, layer, str(pool), of.tool, of.call, self.now, of.digests)
        self.execute(f"INSERT OR {on_clash} INTO origins VALUES (?, ?, ?, ?, ?, ?, ?)", row)


@contextmanager
def _decoding() -> Iterator[None]:
    """SQLite does not notice a changed byte inside a value."""
    try:
        yield
    except (ValueError, TypeError, AttributeError):
        raise sqlite3.DatabaseError("a row cannot be read") from None

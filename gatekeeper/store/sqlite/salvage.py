"""Finds the open holds of a damaged or missing ledger, in what is left of it and in the audit log.

A change that was still running counts too, since its end may have been lost with the ledger.
"""

from __future__ import annotations

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.store import audit, encoding

PAGE_BYTES = 4096
Key = tuple[str, str, str]  # session, layer, call
Row = tuple[Any, ...]

_CALLS = "SELECT session, layer, id, digest, phase, at, data, client FROM calls"
_OPEN = "WHERE phase IN ('held', 'running')"
# Each of these leads through other pages of the file.
_WAYS_TO_CALLS = (
    "INDEXED BY holds WHERE phase = 'held'",
    "INDEXED BY running_calls WHERE phase = 'running'",
    f"NOT INDEXED {_OPEN} ORDER BY rowid",
    f"NOT INDEXED {_OPEN} ORDER BY rowid DESC",
)
# The tables that are carried over as they are, and the type of each column.
_CARRIED = {
    "secret": (bytes,),
    "clock": (str, float, float, float),
    "spending": (str, str, str, str, float, float),
    "notes": (str, str, float, str),
}
_MOST_SESSIONS = 200  # more than anyone has open at once
_NO_REQUEST = -1  # the conversations are lost, so no hold belongs to a current request
_PAGE_COUNT = 28  # its offset in SQLite's header; zero means "go by the file's size"


@dataclass
class Salvage:
    calls: dict[Key, Row] = field(default_factory=dict)  # rows of the table `calls`
    tables: dict[str, list[Row]] = field(default_factory=dict)
    sessions: list[str] = field(default_factory=list)  # the latest that were under a purpose

    def write_to(self, connection: sqlite3.Connection) -> None:
        connection.execute("BEGIN")
        for table, rows in {**self.tables, "calls": list(self.calls.values())}.items():
            if rows:
                connection.execute(f"DELETE FROM {table}")
                places = ", ".join("?" * len(rows[0]))
                connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({places})", rows)
        connection.execute("COMMIT")


def salvage(ledger: Path, journal: Path | None, blank: Path) -> Salvage:
    """`blank` is a new ledger. The damaged files are only copied, never opened or changed."""
    found, story = Salvage(), _Story(ledger.parent)
    with tempfile.TemporaryDirectory(dir=ledger.parent, prefix="salvage-") as scratch:
        for copy in _copies(ledger, journal, blank, Path(scratch)):
            with closing(sqlite3.connect(copy, isolation_level=None)) as connection:
                _read_ledger(connection, found, story)
    skew = next((at - wall for _, _, wall, at in found.tables.get("clock", ())), 0.0)
    for key, (phase, wall, data) in story.open.items():
        row = (*key, _NO_REQUEST, "", phase, wall + skew, json.dumps(data), None, None)
        found.calls.setdefault(key, row)
    found.calls = {key: row for key, row in found.calls.items() if key not in story.settled}
    found.sessions = list(story.sessions)[-_MOST_SESSIONS:]
    return found


def _copies(ledger: Path, journal: Path | None, blank: Path, scratch: Path) -> Iterator[Path]:
    """The file as it is; then with a new first page, which holds the header and the schema."""
    for name in ("as-found", "mended"):
        copy = scratch / name
        with suppress(FileNotFoundError):
            shutil.copyfile(ledger, copy)
        if journal:
            shutil.copyfile(journal, f"{copy}-wal")
        if name == "mended":
            _mend(copy, blank.read_bytes())
        yield copy
        copy.unlink(missing_ok=True)


def _mend(copy: Path, blank: bytes) -> None:
    copy.touch()
    with copy.open("r+b") as file:
        end = file.seek(copy.stat().st_size // PAGE_BYTES * PAGE_BYTES)
        file.write(blank[end:])
        file.seek(0)
        file.write(blank[:PAGE_BYTES])
        file.seek(_PAGE_COUNT)
        file.write(bytes(4))


def _read_ledger(connection: sqlite3.Connection, found: Salvage, story: _Story) -> None:
    def rows(query: str, values: Row = ()) -> Iterator[Row]:
        with suppress(sqlite3.Error, UnicodeError, MemoryError):  # as far as it can be read
            yield from connection.execute(query, values)

    list(rows("PRAGMA writable_schema = ON"))  # or SQLite reads nothing of a truncated file
    for table, types in _CARRIED.items():
        if not found.tables.get(table):
            every = rows(f"SELECT * FROM {table}")
            found.tables[table] = [row for row in every if tuple(map(type, row)) == types]
    for way in _WAYS_TO_CALLS:
        for row in rows(f"{_CALLS} {way}"):
            _take(found, row)
    for key in list(story.open):
        for row in rows(f"{_CALLS} WHERE session = ? AND layer = ? AND id = ?", key):
            _take(found, row)
            if row[4] in (Phase.RETURNED, Phase.EMPTY, Phase.FAILED, Phase.SETTLED):
                story.open.pop(key, None)


def _take(found: Salvage, row: Row) -> None:
    session, layer, call, digest, phase, at, data, client = row
    if phase not in (Phase.HELD, Phase.RUNNING):
        return
    if tuple(map(type, row[:7])) != (str, str, str, str, str, float, str):
        return
    columns = (session, layer, call, _NO_REQUEST, digest, phase, at)
    with suppress(ValueError, TypeError, AttributeError):
        if encoding.call_from((*columns, client), data).holdable:
            found.calls.setdefault((session, layer, call), (*columns, data, None, client))


class _Story:
    """What the audit log says of the changes. It has no argument, so no hold's `scope`."""

    def __init__(self, folder: Path) -> None:
        self.open: dict[Key, tuple[str, float, dict[str, Any]]] = {}
        self.settled: set[Key] = set()
        self.sessions: dict[str, None] = {}  # in the order of their last use
        for path in audit.log_files(folder):
            with path.open("rb") as lines:
                for line in lines:
                    if any(w in line for w in (b'"hold', b'"closed"', b'"purposes"')):
                        with suppress(ValueError, KeyError, TypeError, AttributeError):
                            self._read(json.loads(line))

    def _read(self, entry: dict[str, Any]) -> None:
        if entry.get("purposes"):
            self.sessions[entry["session"]] = self.sessions.pop(entry["session"], None)
        for place in entry.get("holdable", ()):
            self._begin(entry, place, Phase.RUNNING)
        if closed := entry.get("closed"):
            for key in [key for key in self.open if f"{key[0]}/{key[2]}" in closed]:
                if self.open[key][0] == Phase.RUNNING:
                    del self.open[key]
        if entry["event"] == audit.HOLD and entry["state"] == Phase.HELD:
            self._begin(entry, entry, Phase.HELD)
        elif entry["event"] == audit.HOLD:
            self.settled.add(key := _key(entry, entry))
            self.open.pop(key, None)

    def _begin(self, entry: dict[str, Any], place: dict[str, Any], phase: Phase) -> None:
        data: dict[str, Any] = {"tool": entry["tool"], "holdable": True}
        data |= {key: place[key] for key in ("targets", "monitored") if key in place}
        wall = datetime.fromisoformat(entry["time"]).timestamp()
        self.open[_key(entry, place)] = str(phase), wall, data
        self.settled.discard(_key(entry, place))


def _key(entry: dict[str, Any], place: dict[str, Any]) -> Key:
    return entry.get("session", ""), place["layer"], entry["call"]

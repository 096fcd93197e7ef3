"""The ledger's SQLite file: its tables, its version, its key and its transactions."""

from __future__ import annotations

import fcntl
import hmac
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import shake_256
from pathlib import Path

from gatekeeper.runtime.folders import StateError, make_private

VERSION = 1
FILE = "ledger.sqlite"
BUSY_SECONDS = 4.0  # twice this stays below the client's deadline

_TABLES = f"""
CREATE TABLE secret (key BLOB NOT NULL);
CREATE TABLE conversations (
    session TEXT, layer TEXT, at REAL NOT NULL, data TEXT NOT NULL,
    PRIMARY KEY (session, layer)
);
CREATE TABLE calls (
    session TEXT, layer TEXT, id TEXT, request INTEGER NOT NULL, digest TEXT NOT NULL,
    phase TEXT NOT NULL, at REAL NOT NULL, data TEXT NOT NULL,
    answer BLOB,  -- sealed with the call's own arguments, since a message may quote them
    client INTEGER,  -- the process id of the Claude Code that made the call
    PRIMARY KEY (session, layer, id)
);
CREATE INDEX same_calls ON calls (session, layer, request, digest) WHERE phase != 'never_ran';
CREATE INDEX running_calls ON calls (session, layer) WHERE phase = 'running';
CREATE INDEX holds ON calls (at) WHERE phase = 'held';
CREATE TABLE spending (
    session TEXT, layer TEXT, id TEXT, owner TEXT, at REAL NOT NULL, until REAL NOT NULL,
    PRIMARY KEY (session, layer, id, owner)
) WITHOUT ROWID;
CREATE INDEX windows ON spending (layer, owner, at);
CREATE TABLE marks (
    session TEXT, digest TEXT, at REAL NOT NULL, PRIMARY KEY (session, digest)
) WITHOUT ROWID;
CREATE TABLE origins (
    session TEXT, layer TEXT, pool TEXT, tool TEXT, call TEXT, at REAL NOT NULL,
    digests BLOB NOT NULL, PRIMARY KEY (session, layer, pool, tool, call)
);
PRAGMA user_version = {VERSION};
"""


class Database:
    """One connection, opened on first use and shared by threads. With no folder, in memory."""

    def __init__(self, folder: Path | None) -> None:
        self.path = folder / FILE if folder else None
        self._connection: sqlite3.Connection | None = None
        self._identity: tuple[int, int] | None = None
        self._key = b""
        self._lock = threading.Lock()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """It holds the write lock from the start, so that parallel hooks cannot overspend."""
        if not self._lock.acquire(timeout=BUSY_SECONDS):
            raise StateError(self._explain(sqlite3.OperationalError("database is locked")))
        try:
            connection = self._connect()
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")
        except sqlite3.Error as error:
            self.close()
            raise StateError(self._explain(error)) from error
        finally:
            self._lock.release()

    def digest(self, text: str) -> str:
        """A keyed digest. Only for use inside a transaction, which has read the key."""
        return hmac.digest(self._key, text.encode(errors="surrogatepass"), "sha256")[:16].hex()

    def seal(self, data: bytes, secret: str) -> bytes:
        """Its own inverse: only someone who has both the key and `secret` can read the result."""
        seed = hmac.digest(self._key, b"seal\0" + secret.encode(errors="surrogatepass"), "sha256")
        stream = shake_256(seed).digest(len(data))
        return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))

    def close(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None

    def _connect(self) -> sqlite3.Connection:
        if self._connection and self._identity != self._file_identity():
            self.close()  # the file was moved or replaced
        if self._connection is None:
            connection = _open_file(self.path) if self.path else _initialise(_open(":memory:"))
            self._connection, self._identity = connection, self._file_identity()
            (self._key,) = connection.execute("SELECT key FROM secret").fetchone()
        return self._connection

    def _file_identity(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self.path) if self.path else None
        except OSError:
            return None
        return (status.st_dev, status.st_ino) if status else None

    def _explain(self, error: sqlite3.Error) -> str:
        if "locked" in str(error):
            return f"the ledger {self.path} is locked. End the program that has it open"
        if isinstance(error, sqlite3.OperationalError) and "no such" not in str(error):
            return f"the ledger {self.path} cannot be written ({error}). Check the disk"
        return (
            f"the ledger {self.path} is damaged ({error}). It may record changes whose outcome "
            "is unknown: check for those, then move the file aside"
        )


def _open(path: str | Path) -> sqlite3.Connection:
    return sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)


def _initialise(connection: sqlite3.Connection) -> sqlite3.Connection:
    connection.executescript(f"BEGIN; {_TABLES} COMMIT;")
    connection.execute("INSERT INTO secret VALUES (?)", (os.urandom(32),))
    return connection


def _open_file(path: Path) -> sqlite3.Connection:
    make_private(path.parent)
    if not path.exists():
        try:
            _create(path)
        except OSError as error:
            raise StateError(f"the ledger {path} cannot be created: {error.strerror}") from None
    connection = _open(path)
    try:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise StateError(f"the ledger {path} was written by a newer gatekeeper. Upgrade")
        connection.execute("PRAGMA synchronous = FULL")
    except BaseException:
        connection.close()
        raise
    return connection


def _create(path: Path) -> None:
    """Built under another name and moved into place, so that nobody sees half a ledger."""
    with open(path.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if path.exists():
            return
        draft = path.with_suffix(".new")
        # A journal that an earlier ledger left behind would be replayed into this one.
        for name in (str(draft), *(f"{f}-{end}" for f in (path, draft) for end in ("wal", "shm"))):
            Path(name).unlink(missing_ok=True)
        draft.touch(0o600)
        with closing(_open(draft)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            _initialise(connection)
        draft.rename(path)

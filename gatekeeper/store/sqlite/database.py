"""The ledger's SQLite file: its tables, its version, its key and its transactions."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from gatekeeper.folders import StateError, lock_file, make_private
from gatekeeper.store.marker_files import LEDGER, note_missed_prompt
from gatekeeper.store.sqlite import migration
from gatekeeper.store.sqlite.salvage import PAGE_BYTES, salvage

VERSION = 2
FILE = LEDGER
BUSY_SECONDS = 4.0  # twice this stays below the client's deadline
KEPT = "damaged-"  # how the name of a folder with a damaged ledger begins
_CUT_SHORT = "the file is empty or cut short"
_LARGEST_JOURNAL = 8 * 1024 * 1024
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_OUR_OWN_FAULTS = (sqlite3.ProgrammingError, sqlite3.IntegrityError, sqlite3.InterfaceError)

_TABLES = f"""
CREATE TABLE secret (key BLOB NOT NULL);
CREATE TABLE clock (boot TEXT, uptime REAL, wall REAL, at REAL);
CREATE TABLE conversations (
    session TEXT, layer TEXT, at REAL NOT NULL, data TEXT NOT NULL,
    PRIMARY KEY (session, layer)
);
CREATE TABLE calls (
    session TEXT, layer TEXT, id TEXT, request INTEGER NOT NULL, digest TEXT NOT NULL,
    phase TEXT NOT NULL, at REAL NOT NULL, data TEXT NOT NULL,
    answer BLOB,  -- the verdicts and codes that it was given
    client INTEGER,  -- the id of the process that made the call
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
CREATE INDEX expiries ON spending (until);
CREATE TABLE notes (
    session TEXT, key TEXT, at REAL NOT NULL, value TEXT, PRIMARY KEY (session, key)
) WITHOUT ROWID;
CREATE TABLE origins (
    session TEXT, layer TEXT, pool TEXT, tool TEXT, call TEXT, at REAL NOT NULL,
    digests BLOB NOT NULL, PRIMARY KEY (session, layer, pool, tool, call)
);
PRAGMA user_version = {VERSION};
"""


class DamagedError(StateError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"the ledger {path} is damaged ({cause}). `gatekeeper settle --recover` sets it "
            "aside and restores its holds"
        )
        self.inode = _inode(path)


class Database:
    """One connection, opened on first use and shared by threads."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self._connection: sqlite3.Connection | None = None
        self._identity: tuple[int, int] | None = None
        self.key = b""  # of the digests; a transaction has read it
        self._lock = threading.Lock()

    @contextmanager
    def transaction(
        self, *, only_reads: bool = False, syncs: bool = True
    ) -> Iterator[sqlite3.Connection]:
        """It holds the write lock from the start, so that parallel hooks cannot overspend."""
        if not self._lock.acquire(timeout=BUSY_SECONDS / 4 if only_reads else BUSY_SECONDS):
            raise self._locked()
        try:
            connection = self._connect()
            if not only_reads:
                connection.execute(f"PRAGMA synchronous = {'FULL' if syncs else 'NORMAL'}")
            connection.execute("BEGIN" if only_reads else "BEGIN IMMEDIATE")
            try:
                self._check_version(connection)
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")
        except sqlite3.Error as error:
            if isinstance(error, _OUR_OWN_FAULTS):
                raise
            raise self._give_up(error) from error
        finally:
            self._lock.release()

    def close(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None

    def rebuild(self, damage: DamagedError) -> Path | None:
        """Replace a damaged ledger by a new one with its holds. Returns where the old one went."""
        with self._lock, _exclusively(self.path):
            if _inode(self.path) != damage.inode:
                return None  # someone else was first
            self.close()
            try:
                return _create(self.path)
            except sqlite3.Error as error:
                raise StateError(f"no new ledger can be made ({error}). Check the disk") from None

    def _connect(self) -> sqlite3.Connection:
        if self._connection and self._identity != (identity := _identity(self.path)):
            if identity is None and self.path.exists():
                raise sqlite3.DatabaseError(_CUT_SHORT)
            self.close()  # the file was moved or replaced, or was never opened in full
        return self._connection or self._open_file()

    def _open_file(self) -> sqlite3.Connection:
        make_private(self.path.parent)
        with _exclusively(self.path):
            if not self.path.exists():
                _create(self.path)
            if cause := _noted_damage(self.path):
                raise DamagedError(self.path, cause)
            if (identity := _identity(self.path)) is None:
                # SQLite would take it for a new database, and delete its journal.
                raise sqlite3.DatabaseError(_CUT_SHORT)
            self._connection, self._identity = _open(self.path), None
            self._connection.execute("PRAGMA synchronous = FULL")
            if self._check_version(self._connection) == 1:
                with self._connection:
                    self._connection.execute("BEGIN IMMEDIATE")
                    migration.from_version_1(self._connection)
            self._connection.execute(f"PRAGMA journal_size_limit = {_LARGEST_JOURNAL}")
            self._read_key(self._connection)
            self._identity = identity
            return self._connection

    def _read_key(self, connection: sqlite3.Connection) -> None:
        row = connection.execute("SELECT key FROM secret").fetchone()
        if not row or not isinstance(row[0], bytes):
            raise sqlite3.DatabaseError("its key is missing")
        self.key = row[0]

    def _check_version(self, connection: sqlite3.Connection) -> int:
        """In every transaction: another installation may upgrade the file while this one runs."""
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise StateError(f"the ledger {self.path} was written by a newer gatekeeper. Upgrade")
        return int(version)

    def _give_up(self, error: sqlite3.Error) -> StateError:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
            return self._locked()
        if code not in _DAMAGE:
            self.close()
            return StateError(f"the ledger {self.path} cannot be written ({error}). Check the disk")
        _keep_journal(self.path)
        self.close()
        # Python's own error for a column that is not UTF-8 goes on to quote it.
        cause = str(error).partition(" with text ")[0]
        with suppress(OSError):
            self.path.with_suffix(".damaged").write_text(f"{_stamp(self.path)}\n{cause}")
        return DamagedError(self.path, cause)

    def _locked(self) -> StateError:
        return StateError(f"the ledger {self.path} is locked. End the program that has it open")


def was_made(folder: Path) -> bool:
    """Whether there is a ledger here, or has been."""
    lock = (folder / FILE).with_suffix(".lock")
    return (folder / FILE).exists() or (lock.exists() and lock.stat().st_size > 0)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_size >= PAGE_BYTES else None


def _inode(path: Path) -> int | None:
    return path.stat().st_ino if path.exists() else None


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


def _noted_damage(path: Path) -> str | None:
    """Damage that was seen once bars the file until it changes, as when a backup is put back."""
    with suppress(OSError, ValueError):
        stamp, _, cause = path.with_suffix(".damaged").read_text().partition("\n")
        return cause if stamp == _stamp(path) else None
    return None


def _keep_journal(path: Path) -> None:
    """On closing, SQLite deletes the journal, which has the newest changes. A second name stays."""
    journal = Path(f"{path}-wal")
    with suppress(OSError):
        if (status := journal.stat()).st_size:
            os.link(journal, f"{journal}.{status.st_ino}")


@contextmanager
def _exclusively(path: Path) -> Iterator[None]:
    """Nobody opens the ledger while it is being made or replaced."""
    try:
        descriptor = os.open(path.with_suffix(".lock"), os.O_RDONLY | os.O_CREAT, 0o600)
        try:
            lock_file(descriptor, BUSY_SECONDS)
            yield
        finally:
            os.close(descriptor)
    except OSError as error:
        raise StateError(f"the ledger {path} cannot be used ({error.strerror})") from None


def _open(path: str | Path) -> sqlite3.Connection:
    return sqlite3.connect(
        path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def _initialise(connection: sqlite3.Connection) -> None:
    connection.executescript(f"BEGIN; {_TABLES} COMMIT;")
    connection.execute("INSERT INTO secret VALUES (?)", (os.urandom(32),))


def _create(path: Path) -> Path | None:
    """Built under another name and moved into place, so that nobody sees half a ledger.

    If there was one before, this one gets its holds. Returns where its files are kept.
    """
    draft = path.with_suffix(".new")
    for end in ("", "-wal", "-shm"):
        Path(f"{draft}{end}").unlink(missing_ok=True)
    draft.touch(0o600)
    with closing(_open(draft)) as connection:
        connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        connection.execute("PRAGMA journal_mode = WAL")
        _initialise(connection)
    if was_made(path.parent):
        journals = (each for each in path.parent.glob(f"{FILE}-wal*") if each.stat().st_size)
        found = salvage(path, max(journals, key=os.path.getmtime, default=None), draft)
        with closing(_open(draft)) as connection:
            found.write_to(connection)
        for session in found.sessions:
            note_missed_prompt(str(path.parent), session)
    if Path(f"{draft}-wal").exists():
        raise StateError(f"the ledger {path} cannot be written. Check the disk")
    kept = _set_aside(path)
    os.truncate(path.with_suffix(".lock"), 1)  # for `was_made`
    draft.rename(path)
    return kept


def _set_aside(path: Path) -> Path | None:
    """A journal that stayed behind would be replayed into the new ledger."""
    path.with_suffix(".damaged").unlink(missing_ok=True)
    if not (files := sorted(path.parent.glob(f"{FILE}*"), reverse=True)):
        return None
    kept = path.with_name(f"{KEPT}{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")
    kept.mkdir(0o700)
    for each in files:
        each.rename(kept / each.name)
    return kept

"""One team's calls, in PostgreSQL. The tables make and migrate themselves."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from hashlib import sha256

from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.core.state import CallRecord, Changes
from gatekeeper.folders import StateError
from gatekeeper.store import encoding
from gatekeeper.store.protocol import KEEP_SECONDS, CallTransaction
from gatekeeper.store.team.connection import SECONDS, Connection, NoTable, Statement

# Each brings the tables from the version before. The first makes version 1.
MIGRATIONS = (
    """
    CREATE TABLE gatekeeper_calls (
        team text, session text, layer text, id text, request integer NOT NULL,
        digest text NOT NULL, phase text NOT NULL, at double precision NOT NULL, client bigint,
        data text NOT NULL, answer text,
        lease double precision,  -- when a running call becomes a hold
        was_held boolean NOT NULL DEFAULT false,
        PRIMARY KEY (team, session, layer, id)
    );
    CREATE INDEX ON gatekeeper_calls (team, at) WHERE phase IN ('running', 'held');
    CREATE INDEX ON gatekeeper_calls (team, at) WHERE NOT was_held;
    CREATE TABLE gatekeeper_spending (
        team text, session text, layer text, id text, owner text,
        at double precision NOT NULL, until double precision NOT NULL,
        PRIMARY KEY (team, session, layer, id, owner),
        FOREIGN KEY (team, session, layer, id) REFERENCES gatekeeper_calls
            ON UPDATE CASCADE ON DELETE CASCADE
    );
    CREATE INDEX ON gatekeeper_spending (team, layer, owner, at);
    CREATE INDEX ON gatekeeper_spending (team, until)
    """,
)
_BEGIN: Sequence[Statement] = (
    ("BEGIN ISOLATION LEVEL READ COMMITTED", ()),
    # A machine that falls asleep with a lock must lose it before the others give up.
    ("SET LOCAL idle_in_transaction_session_timeout = %s", [int(SECONDS * 500)]),
    ("SET LOCAL statement_timeout = %s", [int(SECONDS * 1000)]),
)
_COMMIT: Statement = ("COMMIT", ())
_VERSION_TABLE = "CREATE TABLE IF NOT EXISTS gatekeeper_version AS SELECT 0 AS version"
_STATE = "SELECT version, extract(epoch FROM clock_timestamp())::float8 FROM gatekeeper_version"
_ROW = "WHERE team = %s AND session = %s AND layer = %s AND id = %s"
_SPENT = (
    "FROM gatekeeper_spending WHERE team = %s AND layer = %s AND owner = %s AND at > %s "
    "AND NOT (session = %s AND id = %s)"
)
_PRUNE_BATCH = 2000


class PostgresStore:
    """Unless it is given a `clock`, it goes by the server's, which all members share."""

    def __init__(self, address: str, team: str, clock: Callable[[], float] | None = None) -> None:
        self.connection, self.team, self._clock = Connection(address), team, clock

    @contextmanager
    def transaction(self, about: Collection[str] = ()) -> Iterator[PostgresTransaction]:
        """It holds its locks from the start, so that parallel calls cannot overspend.

        It excludes those that are `about` one of the same things, or with none given, all others.
        """
        team = _lock(f"team {self.team}", is_shared=bool(about))
        things = [_lock(f"team {self.team} {each}") for each in sorted({*about})]
        opening = [*_BEGIN, team, *things, (_STATE, ())]
        with ExitStack() as stack:
            try:
                ((version, now),) = stack.enter_context(self.connection.exclusively(opening))
            except NoTable:
                version = 0
            if version < len(MIGRATIONS):
                self._migrate(stack, is_begun=version > 0)
                ((version, now),) = stack.enter_context(self.connection.exclusively(opening))
            if version > len(MIGRATIONS):
                raise StateError("the team's database was written by a newer gatekeeper. Upgrade")
            now = self._clock() if self._clock else now
            transaction = PostgresTransaction(self.connection, self.team, now)
            yield transaction
            self.connection.run([*transaction.pending, _COMMIT])

    def close(self) -> None:
        self.connection.close()

    def _migrate(self, stack: ExitStack, *, is_begun: bool) -> None:
        if is_begun:
            self.connection.run([_COMMIT])
            stack.close()
        opening = [*_BEGIN, _lock("tables"), (_VERSION_TABLE, ()), (_STATE, ())]
        with self.connection.exclusively(opening) as ((version, _),):
            steps: list[Statement] = [(each, ()) for each in MIGRATIONS[version:]]
            steps += [("UPDATE gatekeeper_version SET version = version + %s", [len(steps)])]
            self.connection.run([*steps, _COMMIT])


def _lock(name: str, *, is_shared: bool = False) -> Statement:
    number = int.from_bytes(sha256(f"gatekeeper {name}".encode()).digest()[:7])
    return f"SELECT pg_advisory_xact_lock{'_shared' * is_shared}(%s)", [number]


class PostgresTransaction(CallTransaction):
    """What is applied goes out together with the commit, which spares round trips."""

    def __init__(self, connection: Connection, team: str, now: float) -> None:
        self._run, self._team, self.now = connection.run, team, now
        self.pending: list[Statement] = []

    def calls(self, session: str, layer: str, ids: Collection[str]) -> list[CallRecord]:
        return self._select("session = %s AND layer = %s AND id = ANY (%s)", session, layer, [*ids])

    def running(self, session: str | None) -> list[CallRecord]:
        return [e for e in self._open if e.phase is Phase.RUNNING and session in (None, e.session)]

    def holds(self) -> list[CallRecord]:
        return [each for each in self._open if each.phase is Phase.HELD]

    def spent(self, layer: str, owner: str, since: float, session: str, call: str) -> int:
        values = (self._team, layer, owner, since, session, call)
        return int(self._run([(f"SELECT count(*) {_SPENT}", values)])[0][0])

    def require_room(self, record: CallRecord, limits: Mapping[str, int]) -> None:
        """The commit raises WindowFull unless the call still fits its windows.

        So a window, which everyone wants, is locked only while the server itself is at work.
        """
        self.pending += [_lock(f"team {self._team} {owner}") for owner in sorted(limits)]
        for owner, limit in limits.items():
            since = self.now - record.windows[owner]
            values = (limit, self._team, record.layer, owner, since, record.session, record.id)
            self.pending.append((f"SELECT 1 / (count(*) < %s)::integer {_SPENT}", values))

    def apply(self, session: str, changes: Changes) -> None:
        for before, record in changes.calls:
            if before is None:
                self._make_room(record)
            self._put(record, was_held=Phase.HELD in (before and before.phase, record.phase))

    def renew(self, record: CallRecord) -> None:
        """The call's machine is alive, and so is the call."""
        query = f"UPDATE gatekeeper_calls SET lease = %s {_ROW} AND phase = 'running'"
        self.pending.append((query, (self.now + record.lease, self._team, *record.row)))

    def prune(self) -> bool:
        """A call that was held stays, or a machine that comes back would raise its hold again."""
        old = (
            "NOT was_held AND phase != 'running' AND at < %s AND NOT EXISTS (SELECT FROM "
            "gatekeeper_spending WHERE (team, session, layer, id) = "
            "(t.team, t.session, t.layer, t.id))"
        )
        dropped = self._drop("gatekeeper_spending", "until < %s", self.now)
        return dropped + self._drop("gatekeeper_calls", old, self.now - KEEP_SECONDS) > 0

    def _drop(self, table: str, where: str, limit: float) -> int:
        rows = f"SELECT ctid FROM {table} t WHERE team = %s AND {where} LIMIT {_PRUNE_BATCH}"
        query = f"DELETE FROM {table} WHERE ctid = ANY (ARRAY({rows})) RETURNING 1"
        return len(self._run([(query, (self._team, limit))]))

    @cached_property
    def _open(self) -> list[CallRecord]:
        return self._select("phase IN ('running', 'held') ORDER BY at")

    def _select(self, where: str, *values: object) -> list[CallRecord]:
        columns = f"{', '.join(encoding.COLUMNS)}, data, answer, lease"
        query = f"SELECT {columns} FROM gatekeeper_calls WHERE team = %s AND {where}"
        found = []
        for *row, data, answer, lease in self._run([(query, (self._team, *values))]):
            try:
                found.append(record := encoding.call_from(tuple(row), data, answer))
            except (ValueError, TypeError, AttributeError):
                raise StateError("a row of the team's database cannot be read. Upgrade") from None
            if record.phase is Phase.RUNNING and lease is not None and lease <= self.now:
                record.phase = Phase.HELD
        return found

    def _make_room(self, record: CallRecord) -> None:
        """Another call with its id steps aside, to an id that `ids_of` can work out."""
        query = (
            f"UPDATE gatekeeper_calls other SET id = id || '~' || digest {_ROW} AND digest != %s "
            "AND NOT EXISTS (SELECT FROM gatekeeper_calls WHERE (team, session, layer, id) = "
            "(other.team, other.session, other.layer, other.id || '~' || other.digest))"
        )
        self.pending.append((query, (self._team, *record.row, record.digest)))

    def _put(self, record: CallRecord, *, was_held: bool) -> None:
        row = (self._team, *record.row)
        answer = encoding.dumps(record.answer) if record.answer else None
        columns = (record.request, record.digest, str(record.phase), record.at, record.client)
        lease = self.now + record.lease if record.lease else None
        was_held |= record.phase is Phase.SETTLED or record.held_at is not None
        values = (*row, *columns, encoding.call_data(record), answer, lease, was_held)
        self.pending += [
            (f"DELETE FROM gatekeeper_calls {_ROW}", row),
            (f"INSERT INTO gatekeeper_calls VALUES ({', '.join(['%s'] * len(values))})", values),
        ]
        for owner, length in record.windows.items() if record.phase is not Phase.NEVER_RAN else ():
            query = "INSERT INTO gatekeeper_spending VALUES (%s, %s, %s, %s, %s, %s, %s)"
            self.pending.append((query, (*row, owner, record.at, record.at + length)))


def ids_of(record: CallRecord) -> list[str]:
    """The ids under which a call may stand, whichever store has moved it aside."""
    own = record.id.partition("~")[0]
    return [record.id, own, f"{own}~{record.digest}"]

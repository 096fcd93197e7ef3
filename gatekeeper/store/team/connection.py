"""One connection to PostgreSQL, on which nothing takes longer than a few seconds."""

from __future__ import annotations

import os
import re
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from gatekeeper.folders import StateError, WindowFull

SECONDS = 4.0  # for a whole transaction, connecting and waiting included
_IDLE_SECONDS = 10.0  # a server has few connections to give
_SLOW_SECONDS = 30.0
_PASSWORD_IN_URL = re.compile(r"//[^@]*:[^@]*@")

Statement = tuple[str, Sequence[object]]


class NoTable(StateError):
    """The database is new, or has been replaced."""


class Connection:
    """Opened on demand, and used by one thread at a time. Its faults are StateErrors."""

    def __init__(self, address: str) -> None:
        self._options = _options_of(address)
        self._open: psycopg.Connection[Any] | None = None
        self._turn = threading.Lock()
        self._deadline = self._slow_until = 0.0

    @property
    def is_slow(self) -> bool:
        """Whether the server has lately let time run out, so that it is not worth a wait."""
        return time.monotonic() < self._slow_until

    @contextmanager
    def exclusively(self, opening: Sequence[Statement]) -> Iterator[list[Any]]:
        """Gives the rows of `opening`. A transaction that is left open ends with the connection."""
        deadline = time.monotonic() + SECONDS
        if not self._turn.acquire(timeout=SECONDS):
            raise self._late()
        self._deadline = deadline
        # The server's own timeouts are no help when it hangs, or the network does.
        watchdog = threading.Timer(deadline - time.monotonic(), self._cut)
        try:
            watchdog.start()
            yield self._begin(opening)
            self._slow_until = 0.0
        except BaseException:
            self._drop()
            raise
        finally:
            watchdog.cancel()
            self._turn.release()

    def run(self, statements: Sequence[Statement]) -> list[Any]:
        """All in one round trip. Returns the rows of the last."""
        if self._open is None:
            raise _away("the connection was closed")
        try:
            with psycopg.ClientCursor(self._open) as cursor:
                cursor.execute(";".join(cursor.mogrify(*each) for each in statements))
                while cursor.nextset():
                    pass
                return cursor.fetchall() if cursor.description else []
        except psycopg.Error as error:
            raise self._fault(error) from error

    def close_if_idle(self) -> bool:
        """Returns whether it is closed."""
        if time.monotonic() > self._deadline + _IDLE_SECONDS:
            self.close()
        return self._open is None

    def close(self) -> None:
        with self._turn:
            self._drop()

    def _begin(self, opening: Sequence[Statement]) -> list[Any]:
        if self._open:
            with suppress(StateError):  # the server may have restarted since the last use
                return self.run(opening)
            self._drop()
        self._open = self._connect()
        return self.run(opening)

    def _connect(self) -> psycopg.Connection[Any]:
        """In a thread, since libpq's timeout is for each address, and not for their look-up."""
        if (left := self._deadline - time.monotonic()) <= 0:
            raise self._late()
        made: Future[psycopg.Connection[Any]] = Future()

        def connect() -> None:
            try:
                made.set_result(psycopg.connect(**self._options, autocommit=True))
            except Exception as error:
                made.set_exception(error)

        threading.Thread(target=connect, daemon=True).start()
        try:
            return made.result(left)
        except TimeoutError:
            made.add_done_callback(lambda late: None if late.exception() else late.result().close())
            raise self._late() from None
        except psycopg.Error as error:
            raise self._fault(error) from error

    def _cut(self) -> None:
        with suppress(OSError, psycopg.Error):
            if connection := self._open:
                with socket.socket(fileno=os.dup(connection.fileno())) as own:
                    own.shutdown(socket.SHUT_RDWR)

    def _drop(self) -> None:
        connection, self._open = self._open, None
        if connection:
            connection.close()

    def _fault(self, error: psycopg.Error) -> StateError:
        if time.monotonic() >= self._deadline or isinstance(
            error, psycopg.errors.ConnectionTimeout
        ):
            return self._late()
        if isinstance(error, psycopg.errors.DivisionByZero):  # see `require_room`
            return WindowFull("the team's budget has just been spent. Call it again")
        if isinstance(error, psycopg.errors.UndefinedTable):
            return NoTable("the team's database lacks one of the gate's tables. Restore it")
        return _away(str(error).strip().partition("\n")[0].removeprefix("connection failed: "))

    def _late(self) -> StateError:
        self._slow_until = time.monotonic() + _SLOW_SECONDS
        return _away(f"no answer in {SECONDS:g} s")


def _away(cause: str) -> StateError:
    return StateError(
        f"the team's database cannot be used ({cause}). Check the server and GATEKEEPER_DATABASE"
    )


def _options_of(address: str) -> dict[str, Any]:
    """No message quotes the address, which may have a password in it after all."""
    try:
        options = conninfo_to_dict(address)
    except (psycopg.Error, UnicodeError):
        options = {}
    if _PASSWORD_IN_URL.search(address) or any("password" in key for key in options):
        raise StateError(
            "GATEKEEPER_DATABASE has a password in it, which the agent's shell can read. "
            "Move the password to ~/.pgpass"
        )
    if not options:
        raise StateError(
            "GATEKEEPER_DATABASE does not give the team's database. "
            "Set it to an address such as postgresql://USER@HOST/NAME"
        )
    return {"connect_timeout": int(SECONDS), "application_name": "gatekeeper", **options}

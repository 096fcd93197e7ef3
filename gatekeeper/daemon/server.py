"""The resident gate: a server on a private socket, for the service that it is handed."""

from __future__ import annotations

import gc
import os
import signal
import socket
import sysconfig
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from gatekeeper import version
from gatekeeper.daemon.client.gatekeeper_client import DEADLINE, SLOW_DEADLINE
from gatekeeper.daemon.client.rescue import signature
from gatekeeper.daemon.resident import remove_ended
from gatekeeper.daemon.wire import Service, read_request
from gatekeeper.folders import StateError, make_private, state_folder

IDLE_SECONDS = 30 * 60
_TICK = 1.0
_PRUNE_SECONDS = 3600
# Seconds without a request, after which the service warms up, and then prepares itself.
_PAUSE, _LULL = 0.2, 3.0
_SPARE_WORKERS = 2
# One of these changes when the package, a library that it imports late, or a plug-in does.
_INSTALLATION = (version.__file__, sysconfig.get_path("purelib"))


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


class ResidentServer:
    """Each worker waits in `accept` itself, and a new one starts whenever none is left waiting."""

    def __init__(self, service: Service, name: str, listener: socket.socket, lock: int) -> None:
        self.service, self.listener, self.lock = service, listener, lock
        self.socket_path = os.path.abspath(f"{name}.sock")
        self.socket = _identity(self.socket_path)
        self.installation = [*map(_identity, _INSTALLATION)]
        self.ending = threading.Event()
        self.counts = threading.Lock()
        self.waiting = self.busy = 0
        self.last_used = time.monotonic()

    def _is_outdated(self) -> bool:
        return self.service.is_impaired or [*map(_identity, _INSTALLATION)] != self.installation

    def _has_socket(self) -> bool:
        return _identity(self.socket_path) == self.socket

    def run(self) -> None:
        signal.signal(signal.SIGTERM, lambda *_: self.ending.set())
        with self.counts:
            self._add_worker()
        with suppress(RuntimeError):  # at the limit of threads
            threading.Thread(target=self._get_ready, daemon=True).start()
        prune_at = time.monotonic() + 60
        while not self.ending.wait(_TICK):
            self._sign_lock()
            now = time.monotonic()
            if now - self.last_used > IDLE_SECONDS or self._is_outdated() or not self._has_socket():
                break
            if now > prune_at and not self.busy:
                remove_ended(state_folder())
                prune_at = now + (_TICK if self.service.prune() else _PRUNE_SECONDS)
        self.ending.set()
        if self._has_socket():
            with suppress(OSError):
                os.unlink(self.socket_path)
        os.close(self.lock)  # the next gate may start while this one finishes its work
        deadline = time.monotonic() + SLOW_DEADLINE
        while self.busy and time.monotonic() < deadline:
            time.sleep(0.01)
        if not self.busy:
            self.service.close()

    def _get_ready(self) -> None:
        """Do what later calls would wait for, at a time when it holds up no request."""
        for quiet, step in ((_PAUSE, self.service.warm_up), (_LULL, self.service.prepare)):
            while self.busy or time.monotonic() - self.last_used < quiet:
                if self.ending.wait(quiet / 4):
                    return
            step()

    def _sign_lock(self) -> None:
        """The client that started this gate could not, if it was killed or the disk was full."""
        with suppress(OSError):
            if not os.fstat(self.lock).st_size:
                os.pwrite(self.lock, signature(os.getpid()).encode(), 0)

    def _add_worker(self) -> None:
        with suppress(RuntimeError):  # at the limit of threads or memory, clients wait their turn
            threading.Thread(target=self._work, daemon=True).start()
            self.waiting += 1

    def _work(self) -> None:
        while True:
            try:
                connection, _ = self.listener.accept()
            except OSError:  # out of descriptors, or the client has gone
                time.sleep(0.05)
                continue
            with self.counts:
                self.waiting, self.busy = self.waiting - 1, self.busy + 1
                if not self.waiting:
                    self._add_worker()
            try:
                with connection, suppress(OSError, ValueError, MemoryError):
                    self._serve(connection)
            finally:
                with self.counts:
                    self.busy, self.last_used = self.busy - 1, time.monotonic()
            with self.counts:
                if self.waiting >= _SPARE_WORKERS:
                    return
                self.waiting += 1

    def _serve(self, connection: socket.socket) -> None:
        if self._is_outdated():
            self.ending.set()
        if self.ending.is_set():
            return  # with no reply, the client starts the next gate
        connection.settimeout(DEADLINE)
        with connection.makefile("rb") as stream:
            request = read_request(stream, lambda: connection.sendall(b"+"))
        connection.sendall(self.service.answer(request) + b"\n")


def _answer_once(make_service: Callable[[], Service]) -> None:
    obstacle = None
    try:
        make_private(state_folder())
    except StateError as error:
        obstacle = error
    with open(0, "rb") as stream, open(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # a line that a plug-in prints would turn a denial into a pass
        output.write(make_service().answer(read_request(stream, obstacle=obstacle)) + b"\n")


def serve(make_service: Callable[[], Service], arguments: list[str]) -> None:
    """`arguments` are the client's. With none, answer one request on standard input instead."""
    os.umask(0o077)
    if arguments:
        name, listener, lock = arguments
        server = ResidentServer(
            make_service(), name, socket.socket(fileno=int(listener)), int(lock)
        )
        with open(0, "rb", closefd=False) as stream:
            if stream.peek():  # before any other, so that events keep their order
                server.service.answer(replace(read_request(stream), is_awaited=False))
        gc.freeze()
        server.run()
    else:
        _answer_once(make_service)

"""The resident gate. With no arguments, it answers one request on standard input instead."""

from __future__ import annotations

import gc
import json
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase

import gatekeeper
from gatekeeper.claude.events import MAX_BYTES, BadEvent
from gatekeeper.claude.replies import reply
from gatekeeper.runtime.client.gatekeeper_client import DEADLINE, PROTOCOL, SLOW_DEADLINE
from gatekeeper.runtime.folders import StateError, make_private, state_folder
from gatekeeper.runtime.gate import Gate, unread
from gatekeeper.runtime.scene import Invocation

IDLE_SECONDS = 30 * 60
_TICK = 1.0
_PRUNE_SECONDS = 3600
_SPARE_WORKERS = 2


def answer(
    gate: Gate,
    request: BufferedIOBase,
    ask_for_time: Callable[[], None],
    obstacle: Exception | None = None,
) -> bytes:
    """The reply to one request, in the format that the client's module describes."""
    header = request.read(int(request.readline(12)))
    protocol, name, policy, *variables = map(os.fsdecode, header.split(b"\0"))
    env = {key: value for key, _, value in (each.partition("=") for each in variables)}
    raw = request.read(MAX_BYTES + 1)
    while len(raw) > MAX_BYTES and request.read(65536):
        pass
    if protocol != PROTOCOL.decode():
        obstacle = BadEvent("the installed hook is of another version. Run `gatekeeper install`")
    if obstacle:
        event = unread(raw, name)
        decision = gate.failed(event, obstacle)
    else:
        event, decision = gate.receive(raw, name, Invocation(policy or None, env), ask_for_time)
    output = reply(event, decision)
    return (json.dumps(output).encode() if output else b"") + b"\n"


class Server:
    """Each worker waits in `accept` itself, and a new one starts whenever none is left waiting."""

    def __init__(self, name: str, listener: socket.socket, lock: int) -> None:
        self.gate, self.listener, self.lock = Gate(state_folder()), listener, lock
        self.socket_path = os.path.abspath(f"{name}.sock")
        self.identities = self._identities()
        self.ending = threading.Event()
        self.counts = threading.Lock()
        self.waiting = self.busy = 0
        self.last_used = time.monotonic()

    def _identities(self) -> list[tuple[int, int] | None]:
        """These change when the package is upgraded or removed, or the socket is taken away."""
        found: list[tuple[int, int] | None] = []
        for path in (gatekeeper.__file__, self.socket_path):
            try:
                status = os.stat(path)
                found.append((status.st_ino, status.st_mtime_ns))
            except OSError:
                found.append(None)
        return found

    def run(self) -> None:
        signal.signal(signal.SIGTERM, lambda *_: self.ending.set())
        self._add_worker()
        prune_at = time.monotonic() + 60
        while not self.ending.wait(_TICK):
            now = time.monotonic()
            if now - self.last_used > IDLE_SECONDS or self._identities() != self.identities:
                break
            if now > prune_at and not self.busy:
                prune_at = now + (_TICK if self.gate.prune() else _PRUNE_SECONDS)
        self.ending.set()
        if self._identities()[1] == self.identities[1]:
            os.unlink(self.socket_path)
        os.close(self.lock)  # the next gate may start while this one finishes its work
        deadline = time.monotonic() + SLOW_DEADLINE
        while self.busy and time.monotonic() < deadline:
            time.sleep(0.01)
        if not self.busy:
            self.gate.ledger.database.close()

    def _add_worker(self) -> None:
        self.waiting += 1
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        while True:
            connection, _ = self.listener.accept()
            with self.counts:
                self.waiting, self.busy = self.waiting - 1, self.busy + 1
                if not self.waiting:
                    self._add_worker()
            try:
                with connection, suppress(OSError, ValueError):
                    self._serve(connection)
            finally:
                with self.counts:
                    self.busy, self.last_used = self.busy - 1, time.monotonic()
            with self.counts:
                if self.waiting >= _SPARE_WORKERS:
                    return
                self.waiting += 1

    def _serve(self, connection: socket.socket) -> None:
        if self._identities()[0] != self.identities[0]:
            self.ending.set()
        if self.ending.is_set():
            return  # with no reply, the client starts the next gate
        connection.settimeout(DEADLINE)
        with connection.makefile("rb") as request:
            connection.sendall(answer(self.gate, request, lambda: connection.sendall(b"+")))


def _answer_once() -> None:
    obstacle = None
    try:
        make_private(state_folder())
    except StateError as error:
        obstacle = error
    with open(0, "rb") as request, open(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # a line that a plug-in prints would turn a denial into a pass
        output.write(answer(Gate(state_folder()), request, lambda: None, obstacle))


def main(arguments: list[str]) -> None:
    os.umask(0o077)
    if arguments:
        name, listener, lock = arguments
        server = Server(name, socket.socket(fileno=int(listener)), int(lock))
        gc.freeze()
        server.run()
    else:
        _answer_once()


if __name__ == "__main__":
    main(sys.argv[1:])

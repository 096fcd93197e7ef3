"""Runs a relay between this process's standard streams and a server, until one of them ends."""

from __future__ import annotations

import json
import logging
import os
import signal
import sys
from collections import deque
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from gatekeeper.hosts.proxy.relay import Outgoing, Relay
from gatekeeper.hosts.proxy.upstream import Upstream, as_json

_GRACE_SECONDS = 2  # for the answers that are owed when the client's input ends
_CHUNK = 1 << 16
_CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError)


class _Input(anyio.AsyncFile[str]):
    """The SDK's own reads in a thread, which nothing can end while the client is silent."""

    def __init__(self) -> None:
        super().__init__(sys.stdin)
        self._reading, self.is_stopped = anyio.CancelScope(), False
        self._lines: deque[bytes] = deque()
        self._rest = bytearray()

    def stop(self) -> None:
        self.is_stopped = True
        self._reading.cancel()

    async def readline(self) -> str:
        with anyio.CancelScope() as self._reading:
            while not self._lines and not self.is_stopped:
                with suppress(PermissionError):  # a file is always ready
                    await anyio.wait_readable(0)
                self._rest += (data := os.read(0, _CHUNK))
                if b"\n" in data or not data:
                    lines = bytes(self._rest).split(b"\n")
                    self._rest = bytearray(lines.pop() if data else b"")
                    self._lines += (each for each in lines if each.strip())
                if not data:
                    break
        return self._lines.popleft().decode("utf-8-sig", "replace") if self._lines else ""


class _Output(anyio.AsyncFile[str]):
    """The SDK's own goes to a thread and back twice for each message."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(1), "w", encoding="utf-8"))

    async def write(self, b: Any) -> int:
        with suppress(BrokenPipeError):  # the client has gone, so its input ends too
            print(b, end="", file=self.wrapped, flush=True)
        return len(b)

    async def flush(self) -> None:
        """`write` has done it."""


def serve(relay: Relay, upstream: Upstream) -> bool:
    """Returns whether the server lasted. Raises OSError if it cannot be started."""
    logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)  # its records quote what was sent
    with redirect_stdout(sys.stderr):  # an action might print
        return anyio.run(_Connection(relay, upstream).run)


class _Connection:
    def __init__(self, relay: Relay, upstream: Upstream) -> None:
        self.relay, self.upstream = relay, upstream
        self.server_lasts = True

    async def run(self) -> bool:
        self.input, self.output = _Input(), _Output()
        async with (
            self.upstream.connect() as (from_server, self.to_server),
            stdio_server(self.input, self.output) as (from_client, rejections),
            rejections,
            anyio.create_task_group() as tasks,
        ):
            try:
                tasks.start_soon(self._hear_server, from_server)
                tasks.start_soon(self._hear_signals)
                await self._hear_client(from_client)
                with anyio.move_on_after(_GRACE_SECONDS):
                    while self.relay.is_busy and not self.input.is_stopped:
                        await anyio.sleep(0.01)
            finally:
                self.relay.close()  # before the server is stopped, which can take seconds
                tasks.cancel_scope.cancel()
        return self.server_lasts

    async def _hear_client(self, stream: Any) -> None:
        async for each in stream:
            if isinstance(each, Exception):
                self.relay.guard.notify("gatekeeper: the client sent a line that is not JSON-RPC.")
            elif self.server_lasts:
                await self._send(self.relay.from_client(as_json(each)))

    async def _hear_server(self, stream: Any) -> None:
        with suppress(*_CLOSED):
            async for each in stream:
                if isinstance(each, Exception):
                    self.relay.guard.notify("gatekeeper: the server sent what is not JSON-RPC.")
                else:
                    await self._send(self.relay.from_server(self.upstream.incoming(as_json(each))))
        self.server_lasts = False
        await self._send(self.relay.server_closed())
        self.input.stop()

    async def _hear_signals(self) -> None:
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
            async for _ in signals:
                self.input.stop()

    async def _send(self, outgoing: Iterable[Outgoing]) -> None:
        for to_server, message in list(outgoing):
            if to_server:
                with suppress(*_CLOSED):
                    await self.to_server.send(self.upstream.outgoing(message))
            else:  # the SDK's writer fails on half a surrogate pair, which a record may hold
                await self.output.write(json.dumps(message, separators=(",", ":")) + "\n")

"""The fork server: a process that has loaded the web libraries, and copies itself for each page.

It sees no page and no address, so every copy starts clean. It has one thread, which makes
forking safe. It ends when the gate does, and ends its copies first. See `job` for the other end.
"""

from __future__ import annotations

import gc
import os
import select
import signal
import socket
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module

IDLE = 0.5  # seconds without work after which the rest of the libraries are loaded


def main() -> None:
    os.environ.clear()  # each job brings its own
    # httpx would import its own command line, with click and rich: a third of our start-up.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    for name in ("gatekeeper.web.worker", "httpcore"):
        import_module(name)
    gate = socket.socket(fileno=0)
    workers: dict[int, int] = {}  # process ids, by the descriptor whose closing ends each
    try:
        _serve(gate, workers)
    finally:
        for lifeline, pid in workers.items():
            _end(pid, lifeline)


def _serve(gate: socket.socket, workers: dict[int, int]) -> None:
    is_first = True  # `gatekeeper fetch` has one page, which should wait only for what it needs
    while True:
        is_cold = not _load_the_rest.cache_info().currsize
        timeout = IDLE if is_cold and not workers else None
        ready = select.select([gate.fileno(), *workers], [], [], timeout)[0]
        if not ready:
            _load_the_rest()
        for lifeline in workers.keys() & ready:
            _end(workers.pop(lifeline), lifeline)
        if gate.fileno() in ready:
            if not (received := socket.recv_fds(gate, 1, 2)[1]):
                return
            channel, lifeline = received
            if not is_first:
                _load_the_rest()
            workers[lifeline] = _fork(channel, [lifeline, *workers])
            is_first = False
            gate.sendall(b".")


@cache
def _load_the_rest() -> None:
    from gatekeeper.web.transport import trust_for

    import_module("trafilatura")
    trust_for({})


def _fork(channel: int, lifelines: list[int]) -> int:
    from gatekeeper.web.worker import work

    gc.freeze()  # or the copy's first collection would touch, and so copy, all the memory
    if pid := os.fork():
        os.close(channel)
        return pid
    try:
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for lifeline in lifelines:
            os.close(lifeline)
        work(socket.socket(fileno=channel))
    finally:
        os._exit(0)


def _end(pid: int, lifeline: int) -> None:
    os.kill(pid, signal.SIGKILL)
    # Chromium leads a group of its own, and ends when this group's pipe to it closes.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    os.close(lifeline)


if __name__ == "__main__":
    main()

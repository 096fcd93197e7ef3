"""The process that saves one page. `forks` starts it, and `job` is the other end."""

from __future__ import annotations

import json
import os
import resource
import signal
import socket
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from gatekeeper.web.download import Downloader
from gatekeeper.web.pipeline import save
from gatekeeper.web.types import Clearance, GiveUp, Job

MEMORY_LIMIT = 1536 * 2**20  # for each process, the browser's included
GRACE = 5  # seconds past the deadline after which the worker ends itself


class GateChannel:
    """The channel to the gate. The browser's requests use it from several threads."""

    def __init__(self, channel: socket.socket) -> None:
        self._socket = channel
        self._lines = channel.makefile("rb")
        self._lock = threading.RLock()

    def receive(self) -> Any:
        return json.loads(self._lines.readline())

    def send(self, *message: object) -> None:
        with self._lock:
            self._socket.sendall(json.dumps(message).encode() + b"\n")

    def judge(self, url: str, is_page: bool) -> Clearance:
        with self._lock:
            self.send("judge", url, is_page)
            return Clearance(*self.receive())

    def progress(self, stage: str, size: int) -> None:
        self.send("progress", stage, size)


def confine(seconds: float) -> None:
    """Bound memory, and time too in case nothing is left to end this process."""
    with suppress(ValueError, OSError):  # a lower limit is already set, or the system has none
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(int(seconds) + GRACE)


def work(channel: socket.socket) -> None:
    gate = GateChannel(channel)
    fields, env = gate.receive()
    job = Job(**fields)
    os.environ.update(env)
    tempfile.tempdir = env["TMPDIR"]
    confine(job.seconds)
    try:
        downloader = Downloader(gate.judge, env, seconds=job.seconds)
        gate.send("saved", asdict(save(job, downloader, env, gate.progress)))
    except GiveUp as reason:
        gate.send("gave_up", reason.why, reason.detail[:300])
    except MemoryError:
        gate.send("gave_up", "too_large", "")
    except Exception as error:
        gate.send("gave_up", "error", f"{type(error).__name__}: {error}"[:300])

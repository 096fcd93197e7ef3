"""Run one job in a process of its own, so that no page can slow the gate or swell its memory.

The two speak JSON Lines. The worker asks about each URL before requesting it, reports progress,
and ends with the saved page or the reason why it gave up.
"""

from __future__ import annotations

import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any

from gatekeeper.web.types import GiveUp, Heading, Job, Judge, Progress, SavedPage

MOST_AT_ONCE = 8
# With these, Playwright would use a browser elsewhere, open a window, or load other code.
_NOT_INHERITED = ("SELENIUM_REMOTE_URL", "PWDEBUG", "NODE_OPTIONS")
_ENDING = 2.0  # seconds that a process is given to end
_slots = threading.BoundedSemaphore(MOST_AT_ONCE)


class ForkServer:
    """The gate's end of `forks`, which it starts for the first page, and again if it has died."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def fork(self, channel: socket.socket, lifeline: socket.socket, seconds: float) -> None:
        """Start a worker that speaks on `channel`, and is killed when `lifeline` closes."""
        with self._lock:
            if self._running and self._running[0].poll() is not None:
                self.stop()
            self._running = self._running or self._start()
            control = self._running[1]
            try:
                control.settimeout(seconds)
                socket.send_fds(control, [b"."], [channel.fileno(), lifeline.fileno()])
                if not control.recv(1):
                    raise OSError("the process that reads pages did not start")
            except OSError:
                self.stop()
                raise

    def stop(self) -> None:
        if self._running:
            (process, control), self._running = self._running, None
            control.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_ENDING)
            process.kill()
            process.wait()

    @staticmethod
    def _start() -> tuple[subprocess.Popen[bytes], socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-E", "-P", "-m", "gatekeeper.web.forks"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        return process, ours


fork_server = ForkServer()


def run_job(
    job: Job, env: Mapping[str, str], judge: Judge, progress: Progress | None = None
) -> SavedPage:
    """Save a page within `job.seconds`. Raises `GiveUp`."""
    deadline = time.monotonic() + job.seconds
    env = {name: value for name, value in env.items() if name not in _NOT_INHERITED}
    if not _slots.acquire(timeout=job.seconds):
        raise GiveUp("too_slow")
    try:
        scratch = tempfile.TemporaryDirectory(prefix="gatekeeper-", ignore_cleanup_errors=True)
        with scratch as folder, _worker(job.seconds) as channel:
            _send(channel, [asdict(job), {**env, "TMPDIR": folder}])
            return _converse(channel, deadline, judge, progress)
    except TimeoutError:
        raise GiveUp("too_slow") from None
    except OSError as error:
        raise GiveUp("error", str(error)) from error
    finally:
        _slots.release()


@contextmanager
def _worker(seconds: float) -> Iterator[socket.socket]:
    """A channel to a new worker, whose processes are gone afterwards."""
    channel, their_channel = socket.socketpair()
    lifeline, their_lifeline = socket.socketpair()
    with channel, lifeline:
        with their_channel, their_lifeline:
            fork_server.fork(their_channel, their_lifeline, seconds)
        try:
            yield channel
        finally:
            with suppress(OSError):
                lifeline.settimeout(_ENDING)
                lifeline.shutdown(socket.SHUT_WR)
                lifeline.recv(1)  # until the fork server has ended the worker


def _converse(
    channel: socket.socket, deadline: float, judge: Judge, progress: Progress | None
) -> SavedPage:
    with channel.makefile("rb") as lines:
        while (left := deadline - time.monotonic()) > 0:
            channel.settimeout(left)
            line = lines.readline()
            if not line.endswith(b"\n"):
                raise GiveUp("error", "the process that reads the page ended early")
            match json.loads(line):
                case ["judge", url, is_page]:
                    _send(channel, judge(url, is_page))
                case ["progress", stage, size] if progress:
                    progress(stage, size)
                case ["gave_up", why, detail]:
                    raise GiveUp(why, detail)
                case ["saved", page]:
                    page["outline"] = [Heading(*heading) for heading in page["outline"]]
                    page["notes"] = tuple(page["notes"])
                    return SavedPage(**page)
    raise TimeoutError


def _send(channel: socket.socket, message: Any) -> None:
    channel.sendall(json.dumps(message).encode() + b"\n")

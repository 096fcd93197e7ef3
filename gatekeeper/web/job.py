"""Run one job in a child process, so that no page can slow the gate or swell its memory.

The two speak JSON Lines. The child asks about each URL before requesting it, reports progress,
and ends with the saved page or the reason why it gave up.
"""

from __future__ import annotations

import json
import os
import signal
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
_slots = threading.BoundedSemaphore(MOST_AT_ONCE)


def run_job(
    job: Job, env: Mapping[str, str], judge: Judge, progress: Progress | None = None
) -> SavedPage:
    """Save a page within `job.seconds`. Raises `GiveUp`."""
    deadline = time.monotonic() + job.seconds
    if not _slots.acquire(timeout=job.seconds):
        raise GiveUp("too_slow")
    try:
        with _worker(env) as channel:
            _send(channel, asdict(job))
            return _converse(channel, deadline, judge, progress)
    except TimeoutError:
        raise GiveUp("too_slow") from None
    except OSError as error:
        raise GiveUp("error", str(error)) from error
    finally:
        _slots.release()


@contextmanager
def _worker(env: Mapping[str, str]) -> Iterator[socket.socket]:
    """A channel to a new child. Its processes and temporary files are gone afterwards."""
    env = {name: value for name, value in env.items() if name not in _NOT_INHERITED}
    ours, theirs = socket.socketpair()
    scratch = tempfile.TemporaryDirectory(prefix="gatekeeper-", ignore_cleanup_errors=True)
    with ours, theirs, scratch as folder:
        child = subprocess.Popen(
            [sys.executable, "-E", "-P", "-m", "gatekeeper.web.worker"],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**env, "TMPDIR": folder},
            start_new_session=True,
        )
        theirs.close()
        try:
            yield ours
        finally:
            # Chromium leads a group of its own, and ends when this group's pipe to it closes.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()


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

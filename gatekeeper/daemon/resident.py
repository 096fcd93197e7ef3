"""Finds and ends this user's resident gates."""

from __future__ import annotations

import fcntl
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from gatekeeper.daemon.client.rescue import holder

_GRACE = 5.0  # seconds
_KEEP_SECONDS = 86400


def running_gates(folder: Path) -> dict[Path, int]:
    """Each gate's lock file and process id."""
    holders = {lock: holder(str(lock)) for lock in sorted(folder.glob("gate-*.lock"))}
    return {lock: process for lock, process in holders.items() if process}


def stop_gates(folder: Path) -> int:
    """Returns how many there were."""
    gates = running_gates(folder)
    for lock, process in gates.items():
        with suppress(ProcessLookupError):
            _stop(lock, process)
    return len(gates)


def remove_ended(folder: Path) -> None:
    """Each container has a gate of a new name, and leaves that gate's files behind."""
    for path in folder.glob("gate-*.lock"):
        with suppress(OSError), path.open() as lock:
            if time.time() - path.stat().st_mtime > _KEEP_SECONDS:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for suffix in (".sock", ".err", ".lock"):
                    path.with_suffix(suffix).unlink(missing_ok=True)


def _stop(lock: Path, process: int) -> None:
    os.kill(process, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE
    while holder(str(lock)) == process:
        if time.monotonic() > deadline:
            os.kill(process, signal.SIGKILL)
            break
        time.sleep(0.01)
    for _ in range(20):  # it lets go of the lock just before it ends
        os.kill(process, 0)
        time.sleep(0.01)

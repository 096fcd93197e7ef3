"""The ledger's clock, which counts the time that passes and ignores what the wall clock is set to.

Within one boot it follows the time since boot, sleep included. Across a reboot only the wall clock
can say how long the machine was off, so that is believed within bounds.
"""

from __future__ import annotations

import sqlite3
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

LONGEST_SHUTDOWN = 7 * 86400  # well below the time for which rows are kept
_REFRESH_SECONDS = 3600
_SMALLEST_JUMP = 5.0
# macOS has no CLOCK_BOOTTIME, but there CLOCK_MONOTONIC goes on during sleep.
_SINCE_BOOT = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


class ClockSample(NamedTuple):
    """The machine's clocks and the ledger's, at one moment."""

    boot: str
    uptime: float
    wall: float
    at: float  # the ledger's time


def following(last: ClockSample, boot: str, uptime: float, wall: float) -> ClockSample:
    if boot == last.boot and uptime >= last.uptime:
        passed = uptime - last.uptime
    else:
        passed = min(max(wall - last.wall, 0), LONGEST_SHUTDOWN)
    return ClockSample(boot, uptime, wall, last.at + passed)


def read(connection: sqlite3.Connection) -> tuple[ClockSample, bool]:
    """The time, inside a transaction, and whether it was written down: hourly, or after a jump."""
    boot, uptime, wall = _boot(), time.clock_gettime(_SINCE_BOOT), time.time()
    now = ClockSample(boot, uptime, wall, wall)
    if row := connection.execute("SELECT boot, uptime, wall, at FROM clock").fetchone():
        last = ClockSample(*row)
        now = following(last, boot, uptime, wall)
        is_recent = boot == last.boot and 0 <= uptime - last.uptime < _REFRESH_SECONDS
        if is_recent and abs((wall - last.wall) - (now.at - last.at)) < _SMALLEST_JUMP:
            return now, False
        connection.execute("DELETE FROM clock")
    connection.execute("INSERT INTO clock VALUES (?, ?, ?, ?)", now)
    return now, True


@cache
def _boot() -> str:
    """Where the system does not tell, a reboot shows only in a shorter uptime."""
    try:
        if sys.platform == "darwin":
            command = ["/usr/sbin/sysctl", "-n", "kern.bootsessionuuid"]
            return subprocess.run(command, capture_output=True, text=True).stdout.strip()
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return ""

"""Runs at the start of each process of a `faults.Copy`, and obeys files in the scratch home.

shift: seconds to add to the wall clock and to the time since boot
kill-at, stop-at: the point at which the gate is killed, or stopped, once
"""

import os
import signal
import sys
import time
from pathlib import Path

HOME = Path(os.environ["HOME"])


def shifted(clock):
    def read(*which):
        file = HOME / "shift"
        return clock(*which) + (float(file.read_text()) if file.exists() else 0)

    return read


def reach(point):
    for name, number in (("kill-at", signal.SIGKILL), ("stop-at", signal.SIGSTOP)):
        if (HOME / name).exists() and (HOME / name).read_text() == point:
            (HOME / name).unlink()
            os.kill(os.getpid(), number)


def watch(owner, method, before, after):
    original = getattr(owner, method)

    def watched(*args, **options):
        reach(before)
        result = original(*args, **options)
        reach(after)
        return result

    setattr(owner, method, watched)


time.time = shifted(time.time)
time.clock_gettime = shifted(time.clock_gettime)

if "gatekeeper.hosts.service" in sys.orig_argv:
    from gatekeeper import gate
    from gatekeeper.store import ledger
    from gatekeeper.store.sqlite import database

    reach("start")
    watch(gate.Gate, "handle", "before the decision", "before the reply")
    watch(ledger.Ledger, "apply", "inside the transaction", "before the commit")
    watch(gate.Gate, "_logged", "before the audit line", "after the audit line")
    watch(database, "_initialise", "making the ledger", "before the ledger is in place")

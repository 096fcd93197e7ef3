"""Where the hook client of the first release looks for the gate, until it is replaced.

This answers that client, and replaces the user's copy of it with today's.
"""

from __future__ import annotations

import os
import shlex
import sys
from contextlib import suppress

from gatekeeper.folders import data_folder
from gatekeeper.hosts import service
from gatekeeper.hosts.launcher import LAUNCHER, copy_client

if __name__ == "__main__":
    with suppress(OSError):
        launcher = os.fsdecode((data_folder() / LAUNCHER).read_bytes())
        if launcher.startswith(f"[ -x {shlex.quote(sys.executable)} ]"):  # old, and this one's
            copy_client(data_folder())
    service.main()

"""The compiled formats of secrets. Compiling takes seconds, so the tests do it once."""

from __future__ import annotations

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

from gatekeeper.facts import secret_formats
from support import ROOT

FOLDER = ROOT / ".pytest_cache/formats"


def load() -> None:
    """For every gate in this process. The first worker compiles them, and the others wait."""
    os.environ["KF_RULE_CACHE_DIR"] = str(FOLDER)
    FOLDER.parent.mkdir(exist_ok=True)
    with FOLDER.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        secret_formats.load(None)


def share_with(state: Path, *, create: bool = False) -> None:
    """For the gates that use this state folder, if it is there and ours."""
    with suppress(OSError):
        if create:
            state.mkdir(0o700, parents=True, exist_ok=True)
        if state.stat().st_uid == os.geteuid():
            shutil.copytree(FOLDER, state / "secret-formats")  # the library follows no link

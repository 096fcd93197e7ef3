"""Checks that Claude Code is new enough."""

from __future__ import annotations

import re
import shutil
import subprocess
from contextlib import suppress

from gatekeeper.hosts.diagnosis.findings import ERROR, OK, WARNING, Diagnosis

ON_FAILURE_SINCE = (2, 1, 295)
_PATIENCE = 20  # seconds


def check_claude() -> Diagnosis:
    needed = ".".join(map(str, ON_FAILURE_SINCE))
    path = shutil.which("claude")
    if not path or not (version := _version(path)):
        text = f"`{path} --version` gives no version." if path else "There is no `claude` on PATH."
        return Diagnosis(WARNING, "claude_unknown", text, f"See that yours is {needed} or later.")
    if tuple(map(int, version.split("."))) < ON_FAILURE_SINCE:
        text = f"Claude Code {version} ignores `onFailure`, so a call runs if its hook crashes."
        return Diagnosis(
            ERROR, "claude_too_old", text, f"Run `claude update`, to {needed} or later."
        )
    return Diagnosis(OK, "claude", f"Claude Code is {version}.")


def _version(path: str) -> str | None:
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(
            [path, "--version"], input=b"", capture_output=True, timeout=_PATIENCE
        )
        if found := re.search(rb"\d{1,9}\.\d{1,9}\.\d{1,9}", done.stdout):
            return found[0].decode()
    return None

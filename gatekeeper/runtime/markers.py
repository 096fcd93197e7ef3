"""Empty files by which the gate tells the hooks something that they must know without it."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from gatekeeper.runtime.client.gatekeeper_rescue import (
    CHECKED,
    MISSED,
    marker_name,
    note_missed_prompt,
)

QUIET = "quiet"
_KEEP_SECONDS = 7 * 86400


class Markers:
    """With no folder, as in a dry run, they are kept in memory."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._checked: set[str] = set()

    def set_checked(self, tool: str) -> None:
        """The client withholds this tool's result if the gate is not there to check it."""
        if self.folder is None:
            self._checked.add(tool)
        elif not self.is_checked(tool):
            (self.folder / CHECKED).mkdir(exist_ok=True)
            (self.folder / CHECKED / marker_name(tool)).touch()

    def is_checked(self, tool: str) -> bool:
        if self.folder is None:
            return tool in self._checked
        return os.path.exists(f"{self.folder}/{CHECKED}/{marker_name(tool)}")

    def set_quiet(self, session: str, quiet: bool) -> None:
        """While a conversation is quiet, the hooks that follow a call do not start Python."""
        if self.folder is None or not session or marker_name(session) != session:
            return
        if quiet:
            with suppress(OSError):  # without the marker the hooks are only slower
                (self.folder / QUIET).mkdir(exist_ok=True)
                (self.folder / QUIET / session).touch()
        else:
            with suppress(FileNotFoundError, NotADirectoryError):
                os.unlink(f"{self.folder}/{QUIET}/{session}")

    def set_missed(self, session: str) -> None:
        """A prompt of this conversation could not be read or recorded."""
        if self.folder:
            note_missed_prompt(str(self.folder), session)

    def is_missed(self, session: str) -> bool:
        path = f"{self.folder}/{MISSED}/{marker_name(session)}"
        return bool(self.folder and session) and os.path.exists(path)

    def clear_missed(self, session: str) -> None:
        if self.is_missed(session):
            with suppress(FileNotFoundError):
                os.unlink(f"{self.folder}/{MISSED}/{marker_name(session)}")

    def prune(self) -> None:
        with suppress(OSError):
            for path in (self.folder / QUIET).iterdir() if self.folder else ():
                if time.time() - path.stat().st_mtime > _KEEP_SECONDS:
                    path.unlink()

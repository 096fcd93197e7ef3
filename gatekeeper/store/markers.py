"""Empty files by which the gate tells the hooks something that they must know without it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.folders import StateError, remove_old
from gatekeeper.store.marker_files import (
    CHECKED,
    FOLLOWED,
    MISSED,
    ONCE,
    QUIET,
    TOLD,
    UNCLOSED,
    is_checked,
    marker_name,
    note_missed_prompt,
    note_unclosed,
    unclosed_name,
)

_KEEP_SECONDS = 7 * 86400
# Of two markers for one call, the first of these counts.
_ENDINGS = (Signal.LOST, Signal.ERROR, Signal.RESULT, Signal.SKIPPED)


class Markers:
    """With no folder, as in a dry run, or no way to write there, they are kept in memory."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._checked: set[str] = set()
        self._missed: set[str] = set()
        self._unclosed: set[str] = set()

    def prepare(self) -> None:
        """A full disk still takes an empty file, but no new folder."""
        for kind in (MISSED, UNCLOSED) if self.folder else ():
            with suppress(OSError):
                os.mkdir(f"{self.folder}/{kind}", 0o700)

    def set_checked(self, tool: str) -> None:
        """The client withholds this tool's result if the gate is not there to check it."""
        if self.folder is None:
            self._checked.add(tool)
        elif not self.is_checked(tool):
            with self._writing():
                (self.folder / CHECKED).mkdir(exist_ok=True)
                (self.folder / CHECKED / marker_name(tool)).touch()

    def is_checked(self, tool: str) -> bool:
        return is_checked(str(self.folder), tool) if self.folder else tool in self._checked

    def set_quiet(self, session: str) -> None:
        if self.folder and session and marker_name(session) == session:
            with suppress(OSError):  # without the marker the hooks are only slower
                (self.folder / QUIET).mkdir(exist_ok=True)
                (self.folder / QUIET / session).touch()

    def clear_quiet(self, session: str) -> bool:
        """Returns whether it was quiet."""
        if self.folder is None or not session or marker_name(session) != session:
            return False
        if was_quiet := os.path.exists(path := f"{self.folder}/{QUIET}/{session}"):
            with self._writing(), suppress(FileNotFoundError):
                os.unlink(path)
        return was_quiet

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = f"{self.folder} cannot be written ({error.strerror})"
            raise StateError(f"{cause}. Check the disk") from None

    def set_missed(self, session: str) -> None:
        """A prompt of this conversation could not be read or recorded."""
        if self.folder and not note_missed_prompt(str(self.folder), session):
            self._missed.add(session)

    def is_missed(self, session: str) -> bool:
        path = f"{self.folder}/{MISSED}/{marker_name(session)}"
        return bool(self.folder and session) and (session in self._missed or os.path.exists(path))

    def clear_missed(self, session: str) -> None:
        if self.is_missed(session):
            self._missed.discard(session)
            with suppress(FileNotFoundError):
                os.unlink(f"{self.folder}/{MISSED}/{marker_name(session)}")

    def set_unclosed(self, session: str, call: str, ending: Signal) -> None:
        """A call has ended, and the ledger could not be told."""
        if self.folder and not note_unclosed(str(self.folder), session, call, ending):
            self._unclosed.add(unclosed_name(session, call, ending))

    def unclosed(self) -> set[str]:
        """The names of those markers, for `ending_in` and `clear_unclosed`."""
        names = self._unclosed.copy()
        with suppress(OSError):
            names.update(os.listdir(f"{self.folder}/{UNCLOSED}") if self.folder else ())
        return names

    def clear_unclosed(self, names: set[str]) -> None:
        self._unclosed -= names
        for name in names:
            with suppress(OSError):
                os.unlink(f"{self.folder}/{UNCLOSED}/{name}")

    def prune(self) -> None:
        """These go by their age: each belongs to a conversation that has long been silent."""
        for kind in (QUIET, TOLD, FOLLOWED, ONCE):
            remove_old(self.folder, f"{kind}/*", _KEEP_SECONDS)


def ending_in(names: set[str], session: str, call: str) -> Signal | None:
    return next((each for each in _ENDINGS if unclosed_name(session, call, each) in names), None)

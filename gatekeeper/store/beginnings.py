"""When each conversation began, and at which commit. A small file each, read only when needed."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from math import inf
from pathlib import Path
from typing import NamedTuple

from gatekeeper.folders import StateError, make_private, remove_old, replace_file

_FOLDER = "began-1"  # the number is the format's version
_DAY = 86400
_KEEP_SECONDS = 30 * _DAY
_MOST_IN_MEMORY = 1000


class Beginning(NamedTuple):
    at: float
    commit: str | None  # that the project had checked out


class Beginnings:
    """With no folder, or one that cannot be written, they last as long as the process."""

    def __init__(self, state: Path | None) -> None:
        self.folder = state and state / _FOLDER
        self._known: dict[str, Beginning] = {}
        self._pruned_at = -inf

    def get(self, session: str, now: Callable[[], Beginning]) -> Beginning:
        """A conversation that has not been seen before begins `now`."""
        if (found := self._known.get(session)) is None:
            if len(self._known) >= _MOST_IN_MEMORY:
                self._known = {}
            found = self._known[session] = self._read(session) or self._write(session, now())
        return found

    def _file(self, session: str) -> Path | None:
        return self.folder and self.folder / sha256(ascii(session).encode()).hexdigest()[:32]

    def _read(self, session: str) -> Beginning | None:
        with suppress(OSError, ValueError, TypeError):
            if file := self._file(session):
                at, commit = json.loads(file.read_bytes())
                return Beginning(float(at), commit and str(commit))
        return None

    def _write(self, session: str, beginning: Beginning) -> Beginning:
        with suppress(OSError, StateError):
            if file := self._file(session):
                make_private(file.parent.parent)
                make_private(file.parent)
                replace_file(file, json.dumps(beginning).encode(), 0o600)
                if abs(beginning.at - self._pruned_at) > _DAY:  # it looks at every file
                    self._pruned_at = beginning.at
                    remove_old(self.folder, "*", _KEEP_SECONDS)
        return beginning

"""Finds the project's protected files, and keeps their secret values in memory.

The work for one call is bounded, whatever the size of the repository. The first look lists the
folders nearest to the root. Later ones check time stamps: of every protected file, of the nearest
folders, and of a few others in turn. A file that a call or its result names is always looked at.
"""

from __future__ import annotations

import os
import re
import stat
import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from gatekeeper.core.secrets.known import KnownSecret, KnownSecrets
from gatekeeper.core.secrets.settings import SecretSettings

MOST_BYTES = 1 << 20  # of one file
_MOST_FILES, _MOST_FOLDERS, _MOST_ENTRIES, _MOST_IN_A_FOLDER = 200, 1000, 5000, 500
_ALWAYS_CHECKED, _CHECKED_IN_TURN = 24, 8  # folders
_SETTLED = 20_000_000  # ns; a stamp that is younger may not change with the next edit
_NOT_OWN = re.compile(
    r"\.(?:git|hg|tox|gradle|next|terraform|\w*cache)|\.?venv|node_modules|site-packages|vendor"
    r"|__pycache__|target|Pods"
)

Stamp = tuple[int, ...] | None


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    is_settled = abs(time.time_ns() - status.st_ctime_ns) > _SETTLED
    return status.st_ino, status.st_size, status.st_ctime_ns, 0 if is_settled else time.time_ns()


def read_text(path: str) -> str:
    """The start of a regular file, as its editor shows it. Nothing for any other path."""
    with suppress(OSError, ValueError):
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            data = file.read(MOST_BYTES) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else b""
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        return data.decode(encoding, "replace").replace("\r\n", "\n")
    return ""


class ProjectSecrets:
    """The secrets of one project under one set of policies. With no `root`, nothing is listed."""

    def __init__(self, root: str | None, settings: SecretSettings) -> None:
        self._root, self.settings = root, settings
        self._lock = threading.Lock()
        self._folders: dict[str, Stamp] = {}  # the nearest to the root first
        self._turns: deque[str] = deque()
        self._verdicts: dict[str, bool] = {}
        self._files: dict[str, tuple[Stamp, list[KnownSecret]]] = {}
        self._secrets: list[KnownSecret] = []
        self._known = KnownSecrets()

    @property
    def files(self) -> list[str]:
        with self._lock:
            return list(self._files)

    def is_in(self, files: list[str], spelling: bytes) -> bool:
        """Whether this is one of those files' values, in some encoding."""
        with self._lock:
            own = [each for path in files for each in self._files.get(path, (None, []))[1]]
        return any(KnownSecrets(own).find(spelling))

    def mention(self, paths: Iterable[str]) -> None:
        with self._lock:
            for path in paths:
                self._consider(path)

    def current(self, named: Iterable[str] = ()) -> KnownSecrets:
        """`named` are the paths that the call or its result mentions."""
        with self._lock:
            if self._root:
                self._list(self._changed_folders() if self._folders else [self._root])
                self._consider(f"{self._root}/.env")
            for path in named:
                self._consider(path)
            if [path for path in list(self._files) if self._reread(path)]:
                secrets = [each for _, found in self._files.values() for each in found]
                if secrets != self._secrets:
                    self._secrets, self._known = secrets, KnownSecrets(secrets)
            return self._known

    def _changed_folders(self) -> list[str]:
        self._turns.rotate(_CHECKED_IN_TURN)
        due = {*islice(self._folders, _ALWAYS_CHECKED), *islice(self._turns, _CHECKED_IN_TURN)}
        return [folder for folder in due if _stamp(folder) != self._folders[folder]]

    def _list(self, folders: list[str]) -> None:
        queue, allowance = deque(folders), _MOST_ENTRIES
        while queue and allowance > 0:
            if (folder := queue.popleft()) not in self._folders:
                if len(self._folders) >= _MOST_FOLDERS:
                    break
                self._turns.append(folder)
            self._folders[folder] = _stamp(folder)
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in islice(entries, _MOST_IN_A_FOLDER):
                    allowance -= 1
                    if not entry.is_dir(follow_symlinks=False):
                        self._consider(entry.path)
                    elif not (_NOT_OWN.fullmatch(entry.name) or entry.path in self._folders):
                        queue.append(entry.path)

    def _consider(self, path: str) -> None:
        if (verdict := self._verdicts.get(path)) is None:
            if len(self._verdicts) > 4 * _MOST_ENTRIES:
                self._verdicts.clear()
            verdict = self._verdicts[path] = self.settings.protects(path)
        if verdict and path not in self._files and os.path.isfile(path):
            if len(self._files) >= _MOST_FILES:  # the nearest to the root stay
                del self._files[next(reversed(self._files))]
            self._files[path] = (None, [])

    def _reread(self, path: str) -> bool:
        """Whether the file has changed. One that is moved away keeps its values secret."""
        stamp = _stamp(path)
        if stamp is None or stamp == self._files[path][0]:
            return False
        from gatekeeper.core.secrets.contents import secrets_in

        text = read_text(path)
        found = [] if "\0" in text else secrets_in(os.path.basename(path), text)
        self._files[path] = (stamp, found)
        return True

"""Reads files and remembers what it saw, so that any later edit is noticed at once.

It compares contents, not time stamps: the files are small, and two edits can share a stamp.
"""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable
from typing import Any

from gatekeeper.policy.document import MAX_BYTES


class Files:
    def __init__(self) -> None:
        self._seen: dict[tuple[Callable[[str], Any], str], Any] = {}

    def read(self, path: str) -> bytes:
        """A regular file's bytes, cut just past the size limit. Raises OSError."""
        data: bytes = self._remember(_read, path)
        return data

    def names(self, folder: str) -> list[str]:
        """A folder's entries, sorted. Raises OSError."""
        names: list[str] = self._remember(_names, folder)
        return names

    def dangles(self, path: str) -> bool:
        """Whether a path that is missing is so because a link on the way leads nowhere."""
        return self._remember(_dangling, path) is not None

    @property
    def contents(self) -> dict[str, bytes]:
        return {path: seen for (_, path), seen in self._seen.items() if isinstance(seen, bytes)}

    @property
    def folders(self) -> list[str]:
        return [path for (_, path), seen in self._seen.items() if isinstance(seen, list)]

    def suppose(self, path: str, data: bytes) -> None:
        """Read on as if this file had been written."""
        folder, name = os.path.split(path)
        self._seen[_names, folder] = sorted({*self.names(folder), name})
        self._seen[_read, path] = data

    def unchanged(self) -> bool:
        return all(_attempt(look, path) == seen for (look, path), seen in self._seen.items())

    def _remember(self, look: Callable[[str], Any], path: str) -> Any:
        if (look, path) not in self._seen:
            self._seen[look, path] = _attempt(look, path)
        if isinstance(seen := self._seen[look, path], int):
            raise OSError(seen, os.strerror(seen), path)
        return seen


def _attempt(look: Callable[[str], Any], path: str) -> Any:
    """What `look` finds, or the number of its error."""
    try:
        return look(path)
    except OSError as error:
        return error.errno or errno.EIO
    except ValueError:
        return errno.EINVAL


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EISDIR if stat.S_ISDIR(status.st_mode) else errno.EINVAL, "")
        return os.read(descriptor, min(status.st_size, MAX_BYTES) + 1)
    finally:
        os.close(descriptor)


def _dangling(path: str) -> str | None:
    while path not in ("", "/") and not os.path.lexists(path):
        path = os.path.dirname(path)
    return None if os.path.exists(path or ".") else path


def _names(folder: str) -> list[str]:
    return sorted(os.listdir(folder))
